#include "sim/lockstep/redis_server.hpp"

#include <algorithm>

#include <absl/strings/str_split.h>

#include "sim/lockstep/redis_link.hpp"

namespace lastseat::sim::lockstep {

RedisServer::RedisServer(Context& context)
    : context_(context),
      group_(context.tracer, "Redis", context.folder.path() / "redis.log", {.time = true}) {
  context.set_clock(group_);
  socket_path_ = context.installation.start_redis(group_, context.folder.path());
  own_ = Socket::to_path(socket_path_);
  command({"PING"});
}

std::shared_ptr<Link> RedisServer::link(Endpoint& endpoint, Socket client) {
  std::erase_if(links_, [](const auto& link) { return link.expired(); });
  auto link = std::make_shared<RedisLink>(context_, endpoint, std::move(client), *this);
  links_.push_back(link);
  return link;
}

void RedisServer::fire_timers() {
  context_.set_clock(group_);
  if (group_.fire_timers()) run();
}

void RedisServer::run() {
  group_.settle();
  for (const auto& known : links_) {
    if (const auto link = known.lock()) link->pass_news();
  }
}

RespFrame RedisServer::command(const std::vector<std::string>& words) {
  context_.set_clock(group_);
  own_.send(resp_command(words));
  for (bool moved = true; moved;) {
    group_.settle();
    moved = own_.exchange();
    if (std::optional<RespFrame> reply = take_frame(own_.input)) return std::move(*reply);
  }
  throw traces::BadInput("the throwaway Redis does not answer", group_.end_of_log());
}

std::vector<std::vector<std::string>> RedisServer::dump(const std::string& database,
                                                        const std::vector<std::string>& keys) {
  std::vector<std::vector<std::string>> commands = {{"SELECT", database}};
  command(commands.front());
  for (const std::string& key : keys) {
    const std::string left = command({"PTTL", key}).words.at(0);
    commands.push_back({"DEL", key});
    if (left == "-2") continue;
    commands.push_back(
        {"RESTORE", key, left == "-1" ? "0" : left, command({"DUMP", key}).words.at(0)});
  }
  return commands;
}

void RedisServer::restore() {
  if (!saved_) {
    saved_.emplace();
    for (int number = 0; !command({"SELECT", std::to_string(number)}).is_error(); ++number) {
      const std::vector<std::string> keys = command({"KEYS", "*"}).words;
      if (!keys.empty())
        std::ranges::move(dump(std::to_string(number), keys), std::back_inserter(*saved_));
    }
  }
  // Flushing would answer a blocked reader of a stream with an error.
  const std::vector<std::string> fields =
      absl::StrSplit(command({"CLIENT", "LIST"}).words.at(0), absl::ByAnyChar(" \n"));
  std::string id;
  for (const std::string& field : fields) {
    if (field.starts_with("id=")) id = field.substr(3);
    if (field.starts_with("cmd=xread")) command({"CLIENT", "UNBLOCK", id});
  }
  command({"FLUSHALL"});
  for (const std::vector<std::string>& words : *saved_) command(words);
  run();
}

}  // namespace lastseat::sim::lockstep

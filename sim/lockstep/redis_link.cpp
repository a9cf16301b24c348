#include "sim/lockstep/redis_link.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include "traces/support/utf8.hpp"

namespace lastseat::sim::lockstep {
namespace {

using Words = std::vector<std::string>;

bool verb_is(const Words& command, std::initializer_list<std::string_view> verbs) {
  return std::ranges::count(verbs, command.front()) != 0;
}

bool has_word(const Words& command, const char* word) {
  return std::ranges::any_of(command,
                             [&](auto& each) { return absl::EqualsIgnoreCase(each, word); });
}

bool only_sets_up(const Words& command) {
  return verb_is(command, {"AUTH", "CLIENT", "COMMAND", "CONFIG", "ECHO", "HELLO", "INFO", "MULTI",
                           "PING", "QUIT", "SCRIPT", "SELECT", "UNWATCH"}) ||
         command.front().ends_with("SUBSCRIBE");
}

bool blocks(const Words& command) {
  return verb_is(command, {"BLPOP", "BRPOP", "BLMOVE", "BLMPOP", "BRPOPLPUSH", "BZPOPMIN",
                           "BZPOPMAX", "BZMPOP"}) ||
         (command.front().starts_with("XREAD") && has_word(command, "BLOCK"));
}

bool writes_first_key(const Words& command) {
  return command.size() > 1 &&
         verb_is(command,
                 {"SET",   "SETNX",  "SETEX",  "PSETEX",  "DEL",  "UNLINK", "INCR",    "INCRBY",
                  "DECR",  "DECRBY", "EXPIRE", "PEXPIRE", "HSET", "HSETNX", "HINCRBY", "HDEL",
                  "LPUSH", "RPUSH",  "SADD",   "SREM",    "ZADD", "ZREM",   "XADD"});
}

std::string sha1_of(std::string_view script) {
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

Kind kind_of(const Words& command, const RespFrame& answer) {
  if (answer.words != Words{"OK"} && answer.words != Words{"1"}) return Kind::redis_command;
  if (verb_is(command, {"SETNX"}) || (verb_is(command, {"SET"}) && has_word(command, "NX")))
    return Kind::key_claimed;
  if (verb_is(command, {"SET", "SETEX", "PSETEX"})) return Kind::key_written;
  const bool deletes_one = verb_is(command, {"DEL", "UNLINK"}) && command.size() == 2;
  return deletes_one ? Kind::key_deleted : Kind::redis_command;
}

std::string in_brief(const Words& words) {
  return traces::shortened(traces::valid_utf8(fmt::format("{}", fmt::join(words, " "))), 120);
}

}  // namespace

RedisLink::RedisLink(Context& context, Endpoint& endpoint, Socket socket, RedisServer& server)
    : Link(context, endpoint, std::move(socket), "Redis"),
      server_(server),
      upstream_(Socket::to_path(server.socket_path_)) {}

std::optional<Call> RedisLink::take_call() {
  std::optional<RespFrame> frame = take_frame(client.input);
  if (!frame) return std::nullopt;
  if (frame->words.empty()) throw std::invalid_argument("an empty command");
  Words& words = commands_.emplace_back(std::move(*frame)).words;
  absl::AsciiStrToUpper(&words.front());
  bool silent = only_sets_up(words) || (queueing_ && !verb_is(words, {"EXEC"}));
  queueing_ = verb_is(words, {"MULTI"}) || (queueing_ && !verb_is(words, {"EXEC", "DISCARD"}));

  // Only a fresh client sends a script's text, so both ways of running one are told as one.
  if (verb_is(words, {"SCRIPT"}) && words.size() == 3) server_.scripts_.insert(sha1_of(words[2]));
  if (verb_is(words, {"EVAL", "EVALSHA"}) && words.size() > 2) {
    if (words[0] == "EVAL") words[1] = *server_.scripts_.insert(sha1_of(words[1])).first;
    silent = silent || !server_.scripts_.contains(words[1]);
    words[0] = "EVAL";
    words[1].resize(8);
  }
  using Manner = Call::Manner;
  const Manner manner = silent          ? Manner::silent
                        : blocks(words) ? Manner::blocking
                                        : Manner::scheduled;
  return Call{manner, impl::text_hash(words[0] == "EVAL" ? words[1] : words[0]),
              words.size() > 1 ? words[1] : ""};
}

void RedisLink::serve() {
  enum Loss : std::uint32_t { none, restart, failover, out_of_memory, read_only };
  const Words command = commands_.front().words;
  if (verb_is(command, {"SELECT"})) database_ = command.back();
  const std::uint32_t loss =
      may_fail() ? context_.fault_at(current().name, Fault::redis_loss,
                                     writes_first_key(command) ? read_only : restart, 50)
                 : none;
  if (loss >= out_of_memory) {
    lose(loss == read_only ? "a failover leaves Redis read-only" : "Redis is out of memory");
    const std::string error =
        loss == read_only ? "READONLY this is now a replica" : "OOM out of memory";
    return finish({fmt::format("-{}\r\n", error), {error}});
  }
  const std::vector<Words> undo =
      loss == failover ? server_.dump(database_, {command[1]}) : std::vector<Words>();
  context_.set_clock(server_.group_);
  upstream_.send(commands_.front().bytes);
  awaited_ = true;
  // A command is told before those that it wakes, whichever connection is the older.
  server_.group_.settle();
  pass_news();
  server_.run();
  if (loss == restart) {
    lose("Redis restarts empty");
    server_.command({"FLUSHALL"});
  } else if (loss == failover) {
    lose("a failover loses the write that Redis has just acknowledged");
    for (const Words& words : undo) server_.command(words);
  }
}

void RedisLink::lose(std::string_view how) {
  context_.record_fault(Fault::redis_loss, {Role::redis}, how, current().work->task, 0s);
}

void RedisLink::pass_news() {
  if (!upstream_.open()) return;
  while (upstream_.exchange() && upstream_.open()) server_.group_.settle();
  while (const std::optional<RespFrame> frame = take_frame(upstream_.input))
    std::exchange(awaited_, false) ? finish(*frame) : push(frame->bytes);
  if (!upstream_.open()) drop();
}

void RedisLink::finish(const RespFrame& answer) {
  const Words command = std::move(commands_.front().words);
  commands_.pop_front();
  Call& call = current();
  if (call.manner == Call::Manner::blocking && answer.words != Words{"nil"}) {
    call.work = endpoint_.begin_background(call.label);
    call.name = call.work->name[call.label];
  }
  if (std::optional<Event> told = event(kind_of(command, answer))) {
    // A job's work may go on under another name, so only a claim and its own release are paired.
    if (told->kind == Kind::key_claimed) call.work->redis_locks.insert(command[1]);
    const bool unpaired =
        told->kind == Kind::key_deleted && !call.work->redis_locks.contains(command[1]);
    if (unpaired || (call.work->uncertain && told->kind != Kind::redis_command))
      told->kind = Kind::key_written;
    told->text = traces::keep(command.front());
    told->key = command.size() > 1 ? impl::text_hash(command[1]) : 0;
    told->content = traces::hash_of(call.label, answer.is_error(), answer.words == Words{"nil"});
    if (context_.describing) {
      told->detail = std::make_shared<traces::Detail>(
          traces::Detail{fmt::format("{} -> {}", in_brief(command), in_brief(answer.words))});
    }
    context_.record(std::move(*told));
  }
  reply(answer.bytes, writes_first_key(command) || verb_is(command, {"EVAL", "EXEC"}) ||
                          (blocks(command) && call.work));
}

void RedisLink::hang_up() {
  upstream_.close();
  server_.group_.settle();
}

}  // namespace lastseat::sim::lockstep

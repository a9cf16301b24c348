#include "impl/adapters/live_redis.hpp"

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <hiredis/hiredis.h>

#include "impl/adapters/outage.hpp"
#include "impl/adapters/worker.hpp"
#include "impl/http/http_client.hpp"
#include "impl/ports/patience.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace {

using RedisWords = std::vector<std::string>;

constexpr const char* remove_if_equal_script =
    "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

RedisWords words_of(const RedisCommand& command) {
  using Verb = RedisCommand::Verb;
  const std::string ttl =
      std::to_string(command.ttl.value_or(Duration{}) / std::chrono::milliseconds(1));
  switch (command.verb) {
    case Verb::get: return {"GET", command.key};
    case Verb::remove: return {"DEL", command.key};
    case Verb::remove_if_equal:
      return {"EVAL", remove_if_equal_script, "1", command.key, command.value};
    case Verb::expire: return {"PEXPIRE", command.key, ttl};
    case Verb::time_to_live: return {"PTTL", command.key};
    case Verb::increment: return {"INCRBY", command.key, std::to_string(command.amount)};
    case Verb::set:
    case Verb::set_if_absent: break;
  }
  RedisWords words{"SET", command.key, command.value};
  if (command.verb == Verb::set_if_absent) words.emplace_back("NX");
  if (command.ttl) words.insert(words.end(), {"PX", ttl});
  return words;
}

RedisReply reply_of(const redisReply& reply) {
  switch (reply.type) {
    case REDIS_REPLY_INTEGER: return {.number = reply.integer};
    case REDIS_REPLY_STATUS: return {.number = 1};
    case REDIS_REPLY_STRING: return {.text = std::string(reply.str, reply.len)};
    case REDIS_REPLY_ERROR: return {.error = std::string(reply.str, reply.len)};
    default: return {};
  }
}

class LiveRedis final : public Redis {
 public:
  LiveRedis(EventLoop& loop, Url url) : url_(std::move(url)), worker_(loop) {
    if (url_.path.size() > 1 && !parse_digits(url_.path.substr(1))) {
      throw std::invalid_argument("the Redis URL's path must be a database's number");
    }
    outage_.up();  // The server starts without Redis, so the first failure must be logged.
  }

  Task<RedisReply> send(RedisCommand command, Site /*site*/) override {
    const auto deadline = std::chrono::steady_clock::now() + redis_patience;
    RedisReply reply;
    co_await worker_.run([&] {
      // Behind a silent server, each command in the queue would otherwise wait its own time-out.
      if (std::chrono::steady_clock::now() > deadline) throw outage_.down("no answer in time");
      if (!context_ || has_hung_up(context_->fd)) connect();
      reply = call(words_of(command));
      judge(command.verb, reply.error);
    });
    co_return reply;
  }

 private:
  void judge(RedisCommand::Verb verb, const std::string& error) {
    if (error.starts_with("ERR") || error.starts_with("WRONGTYPE")) {
      // An error in the command itself goes to the caller, and is no outage.
      if (std::exchange(last_error_, error) != error) log_line("error: Redis answers " + error);
    } else if (!error.empty()) {
      refused_ = verb;
      // Reconnect in case of a failover, unless Redis is only out of memory.
      if (error.starts_with("OOM")) throw outage_.down(error);
      fail(error);
    } else if (refused_.value_or(verb) == verb) {
      // A Redis that refuses writes still answers reads, so those do not show that it is back.
      refused_.reset();
      outage_.up();
    }
  }

  [[noreturn]] void fail(const std::string& cause) {
    context_.reset();
    throw outage_.down(cause);
  }

  void connect() {
    const timeval patience{redis_patience.count(), 0};
    context_.reset(redisConnectWithTimeout(url_.host.c_str(), url_.port, patience));
    if (!context_) fail("out of memory");
    if (context_->err != 0 || redisSetTimeout(context_.get(), patience) != REDIS_OK) {
      fail(url_.authority() + ": " + context_->errstr);
    }
    const auto prepare = [this](const RedisWords& words) {
      const RedisReply reply = call(words);
      if (!reply.error.empty()) fail(reply.error);
    };
    if (!url_.password.empty()) {
      prepare(url_.user.empty() ? RedisWords{"AUTH", url_.password}
                                : RedisWords{"AUTH", url_.user, url_.password});
    }
    if (url_.path.size() > 1) prepare({"SELECT", url_.path.substr(1)});
  }

  RedisReply call(const RedisWords& words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const std::string& word : words) {
      starts.push_back(word.data());
      sizes.push_back(word.size());
    }
    const std::unique_ptr<void, decltype(&freeReplyObject)> reply(
        redisCommandArgv(context_.get(), static_cast<int>(words.size()), starts.data(),
                         sizes.data()),
        freeReplyObject);
    if (!reply) fail(context_->errstr);
    return reply_of(*static_cast<const redisReply*>(reply.get()));
  }

  const Url url_;
  OutageLog outage_{"Redis"};
  std::unique_ptr<redisContext, decltype(&redisFree)> context_{nullptr, redisFree};
  std::optional<RedisCommand::Verb> refused_;
  std::string last_error_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<Redis> open_redis(EventLoop& loop, const Url& url) {
  return std::make_unique<LiveRedis>(loop, url);
}

}  // namespace lastseat::impl::live

// Needs LASTSEAT_REDIS_URL, of a throwaway server on loopback: the test empties it.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <hiredis/hiredis.h>
#include <rapidcheck.h>

#include "sim/linked/redis/store.hpp"

namespace lastseat::impl {
namespace {

using namespace std::chrono_literals;
using Verb = RedisCommand::Verb;

std::vector<std::string> words_of(const RedisCommand& command) {
  const std::string ttl = std::to_string(command.ttl.value_or(0ms) / 1ms);
  switch (command.verb) {
    case Verb::get: return {"GET", command.key};
    case Verb::remove: return {"DEL", command.key};
    case Verb::expire: return {"PEXPIRE", command.key, ttl};
    case Verb::time_to_live: return {"PTTL", command.key};
    case Verb::increment: return {"INCRBY", command.key, std::to_string(command.amount)};
    case Verb::remove_if_equal:
      return {"EVAL",
              "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0",
              "1", command.key, command.value};
    default: break;
  }
  std::vector<std::string> words = {"SET", command.key, command.value};
  if (command.verb == Verb::set_if_absent) words.emplace_back("NX");
  if (command.ttl) words.insert(words.end(), {"PX", ttl});
  return words;
}

RedisReply ask(redisContext& server, const std::vector<std::string>& words) {
  std::vector<const char*> texts(words.size());
  std::ranges::transform(words, texts.begin(), &std::string::c_str);
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply*>(
          redisCommandArgv(&server, static_cast<int>(texts.size()), texts.data(), nullptr)),
      freeReplyObject);
  if (!reply) throw std::runtime_error(server.errstr);
  if (reply->type == REDIS_REPLY_ERROR) return {.error = reply->str};
  if (reply->type == REDIS_REPLY_STRING) return {.text = reply->str};
  return {.number = reply->type == REDIS_REPLY_STATUS ? 1 : reply->integer};
}

// A time to live is either hours or over before the next command, so that no answer is a race.
rc::Gen<RedisCommand> random_commands() {
  using Ttl = std::optional<Duration>;
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  return rc::gen::build<RedisCommand>(
      rc::gen::set(&RedisCommand::verb,
                   rc::gen::element(Verb::get, Verb::set, Verb::set_if_absent, Verb::remove,
                                    Verb::remove_if_equal, Verb::expire, Verb::time_to_live,
                                    Verb::increment)),
      rc::gen::set(&RedisCommand::key, rc::gen::element<std::string>("a", "b")),
      rc::gen::set(&RedisCommand::value,
                   rc::gen::element<std::string>("x", "", "0", "-3", "+1", "07", " 1", "-0",
                                                 std::to_string(most))),
      rc::gen::set(&RedisCommand::ttl, rc::gen::element<Ttl>(Ttl(), Ttl(), 1h, 2h, 1ms, 0ms, -1ms)),
      rc::gen::set(&RedisCommand::amount, rc::gen::element<std::int64_t>(1, -1, 0, most, -most)));
}

TEST(RealRedis, AgreesWithTheSimulatorOnEveryReply) {
  const char* found = std::getenv("LASTSEAT_REDIS_URL");
  ASSERT_NE(found, nullptr) << "run this through ./dev live";
  const std::string url = found;
  const std::unique_ptr<redisContext, decltype(&redisFree)> server(
      redisConnect("127.0.0.1", std::stoi(url.substr(url.rfind(':') + 1))), redisFree);
  EXPECT_TRUE(rc::check([&] {
    ask(*server, {"FLUSHALL"});
    sim::redis::Store store;
    Instant now;
    for (const RedisCommand& command :
         *rc::gen::container<std::vector<RedisCommand>>(random_commands())) {
      for (const std::string& word : words_of(command)) RC_LOG() << word << ' ';
      RC_LOG() << '\n';
      const RedisReply real = ask(*server, words_of(command));
      const RedisReply simulated = store.apply(command, now);
      const bool counts_down = command.verb == Verb::time_to_live && real.number > 0;
      const bool close = counts_down && std::abs(real.number - simulated.number) < 60'000;
      RC_ASSERT(close || real == simulated);
      if (command.ttl != 1ms) continue;
      std::this_thread::sleep_for(3ms);
      now += 3ms;
    }
  }));
}

}  // namespace
}  // namespace lastseat::impl

#include <optional>
#include <string>
#include <vector>

#include "tests/impl/contract/backends.hpp"

namespace lastseat::impl::contract {
namespace {

using Verb = RedisCommand::Verb;

class RedisPort : public Contract {
 protected:
  struct Step {
    RedisCommand command;
    RedisReply reply;
    Duration then_wait{};
  };

  // Every step is on one fresh key.
  static void expect(const std::vector<Step>& steps) {
    run([&](Ports ports) { return take_steps(ports, steps); });
  }

 private:
  static Task<void> take_steps(Ports ports, const std::vector<Step>& steps) {
    const std::string key = "a key\r\n" + ports.runtime.token();
    for (const Step& step : steps) {
      RedisCommand command = step.command;
      command.key = key;
      const RedisReply reply = co_await ports.redis.send(std::move(command));
      EXPECT_EQ(reply, step.reply)
          << "step " << &step - steps.data() << ": " << reply.number << reply.error;
      co_await ports.runtime.sleep(step.then_wait);
    }
  }
};

TEST_P(RedisPort, ALockIsReleasedOnlyWithItsOwnToken) {
  expect({{{Verb::set_if_absent, "", "mine", 1min}, {1}},
          {{Verb::set_if_absent, "", "yours", 1min}, {0}},
          {{Verb::remove_if_equal, "", "yours"}, {0}},
          {{Verb::get}, {.text = "mine"}},
          {{Verb::remove_if_equal, "", "mine"}, {1}},
          {{Verb::get}, {}}});
}

TEST_P(RedisPort, ALockThatLapsesGoesToTheNextTaker) {
  expect({{{Verb::set_if_absent, "", "mine", 20ms}, {1}, 40ms},
          {{Verb::set_if_absent, "", "yours", 1min}, {1}},
          {{Verb::remove_if_equal, "", "mine"}, {0}},
          {{Verb::remove}, {1}},
          {{Verb::remove}, {0}}});
}

TEST_P(RedisPort, SetClearsAnExpiryAndIncrementKeepsIt) {
  expect({{{Verb::time_to_live}, {-2}},
          {{Verb::expire, "", "", 1min}, {0}},
          {{Verb::set, "", "1", 1min}, {1}},
          {{Verb::set, "", "5"}, {1}},
          {{Verb::time_to_live}, {-1}},
          {{Verb::expire, "", "", 1s}, {1}},
          {{.verb = Verb::increment, .amount = 2}, {7}, 1100ms},
          {{.verb = Verb::increment, .amount = -1}, {-1}}});
}

TEST_P(RedisPort, AnyBytesAreKeptAndRefusalsComeInRedisOwnWords) {
  const std::string bytes("a\0\xff\r\n b", 7);
  expect({{{Verb::set, "", bytes}, {1}},
          {{Verb::get}, {.text = bytes}},
          {{.verb = Verb::increment, .amount = 1},
           {.error = "ERR value is not an integer or out of range"}},
          {{Verb::set, "", "", 0ms}, {.error = "ERR invalid expire time in 'set' command"}}});
}

INSTANTIATE_TEST_SUITE_P(On, RedisPort, testing::Values(simulated(), real()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lastseat::impl::contract

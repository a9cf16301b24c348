#include <optional>
#include <string>

#include "tests/impl/contract/backends.hpp"

namespace lastseat::impl::contract {
namespace {

class RuntimePort : public Contract {};

constexpr LocalKey door{"door", 1};

Task<void> pass_through(Runtime& runtime, std::string& log, char name) {
  const MutexGuard guard = co_await runtime.lock(door);
  log += name;
  co_await runtime.sleep(2ms);
  log += name;
}

TEST_P(RuntimePort, AMutexAdmitsOneAtATimeInOrderOfArrival) {
  run([](Ports ports) -> Task<void> {
    std::string log;
    MutexGuard first = co_await ports.runtime.lock(door);
    for (char name = 'a'; name <= 'c'; ++name) {
      ports.runtime.spawn("visitor", pass_through(ports.runtime, log, name));
      co_await ports.runtime.sleep(5ms);
    }
    constexpr LocalKey next_door{"door", 2};
    const MutexGuard unrelated = co_await ports.runtime.lock(next_door);
    EXPECT_EQ(log, "");
    first.unlock();
    co_await until(ports.runtime, [&] { return log.size() == 6; });
    EXPECT_EQ(log, "aabbcc");
  });
}

TEST_P(RuntimePort, MemoryKeepsACellUntilItIsForgotten) {
  run([](Ports ports) -> Task<void> {
    ports.runtime.remember(door, 7);
    EXPECT_EQ(ports.runtime.recall(door), 7);
    ports.runtime.remember(door, std::nullopt);
    EXPECT_EQ(ports.runtime.recall(door), std::nullopt);
    EXPECT_NE(ports.runtime.token(), ports.runtime.token());
    co_return;
  });
}

Task<void> failing_round(int& rounds) {
  ++rounds;
  throw Unavailable("not now");
  co_return;
}

Task<void> await_three_rounds(Ports ports, int& rounds) {
  ports.runtime.every("job", 5ms, [&rounds] { return failing_round(rounds); });
  co_await until(ports.runtime, [&] { return rounds >= 3; });
}

TEST_P(RuntimePort, AJobOutlivesARoundThatFails) {
  int rounds = 0;
  run([&](Ports ports) { return await_three_rounds(ports, rounds); });
  EXPECT_GE(rounds, 3);
}

INSTANTIATE_TEST_SUITE_P(On, RuntimePort, testing::Values(simulated(), sqlite()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lastseat::impl::contract

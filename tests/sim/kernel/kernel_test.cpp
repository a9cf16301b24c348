#include "sim/kernel/kernel.hpp"

#include <memory>
#include <set>
#include <stdexcept>
#include <string>

#include <boost/asio/post.hpp>
#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <gmock/gmock.h>

#include "sim/kernel/assertion.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;
using traces::TimeMode;

struct Answers : Chooser {
  std::uint32_t choose(const Question& question) override {
    EXPECT_TRUE(asked.insert(question.name.hash).second) << "a question was asked twice";
    return take_oldest ? question.options - 1 : 0;
  }

  bool take_oldest = false;
  std::set<std::uint64_t> asked;
};

struct Rig {
  explicit Rig(TimeMode mode) : kernel(mode, answers) {}

  Task<void> note_after(Duration delay, char letter) {
    co_await kernel.sleep(delay);
    log += letter;
  }
  void start(Process& in, Duration delay, char letter) {
    kernel.spawn(in, Name()[letter], 0, note_after(delay, letter));
  }
  void post(Duration latency, char letter) {
    kernel.send(Name()[letter], 0, latency, [this, letter] { log += letter; });
  }
  const std::string& run() {
    while (kernel.step()) {
    }
    return log;
  }

  Answers answers;
  std::string log;
  Process process;
  Process other;
  Kernel kernel;
};

TEST(Kernel, RunsTheEarliestEventFirstAndKeepsTheOrderOfTies) {
  Rig rig(TimeMode::timed);
  rig.post(3ms, 'a');
  rig.post(1ms, 'b');
  rig.post(1ms, 'c');
  rig.start(rig.process, 2ms, 'd');
  EXPECT_EQ(rig.run(), "bcda");
  EXPECT_EQ(rig.kernel.now(), 3ms);
  EXPECT_TRUE(rig.answers.asked.empty());
}

TEST(Kernel, LetsTheChooserOrderMessagesWhenUntimedAndMovesTheClockLast) {
  for (const bool take_oldest : {false, true}) {
    Rig rig(TimeMode::untimed);
    rig.answers.take_oldest = take_oldest;
    rig.start(rig.process, 1us, 't');
    for (const char letter : {'a', 'b', 'c'}) rig.post(1h, letter);
    EXPECT_EQ(rig.run(), take_oldest ? "abct" : "cbat");
    EXPECT_EQ(rig.kernel.now(), 1us);
  }
}

TEST(Kernel, ACancelledTimerNeitherFiresNorMovesTheClock) {
  Rig rig(TimeMode::timed);
  const EventQueue::Handle timer =
      rig.kernel.event_queue().add(Name(), 0, 1h, [&rig] { rig.log += 'x'; });
  rig.kernel.event_queue().cancel(timer);
  rig.post(1ms, 'a');
  rig.kernel.event_queue().cancel(timer);
  EXPECT_EQ(rig.run(), "a");
  EXPECT_EQ(rig.kernel.now(), 1ms);
}

TEST(Kernel, AFrozenProcessRunsNothingUntilItThaws) {
  Rig rig(TimeMode::timed);
  rig.start(rig.process, 1ms, 'a');
  rig.start(rig.other, 2ms, 'b');
  rig.kernel.step();
  rig.kernel.freeze(rig.process);
  EXPECT_EQ(rig.run(), "b");
  rig.kernel.thaw(rig.process);
  EXPECT_EQ(rig.run(), "ba");
}

Task<void> hold_forever(Kernel& kernel, std::shared_ptr<int> /*kept*/) {
  co_await kernel.suspend();
}

TEST(Kernel, KillingAProcessUnwindsItsFibersAndSparesOthers) {
  Rig rig(TimeMode::timed);
  const auto resource = std::make_shared<int>();
  rig.kernel.spawn(rig.process, Name(), 0, hold_forever(rig.kernel, resource));
  rig.start(rig.process, 1ms, 'a');
  rig.start(rig.other, 2ms, 'b');
  rig.kernel.step();
  rig.kernel.kill(rig.process);
  EXPECT_EQ(rig.run(), "b");
  EXPECT_EQ(resource.use_count(), 1);
}

TEST(Kernel, ShuttingDownFreesSuspendedFibers) {
  const auto resource = std::make_shared<int>();
  {
    Rig rig(TimeMode::timed);
    rig.kernel.spawn(rig.process, Name(), 0, hold_forever(rig.kernel, resource));
    rig.run();
    EXPECT_EQ(resource.use_count(), 2);
  }
  EXPECT_EQ(resource.use_count(), 1);
}

Task<void> yield_then_throw(Kernel& kernel) {
  co_await boost::asio::post(co_await boost::asio::this_coro::executor, boost::asio::use_awaitable);
  co_await kernel.sleep(1ms);
  throw std::domain_error("broken");
}

TEST(Kernel, AnExceptionThatNobodyHandlesEndsTheRun) {
  Rig rig(TimeMode::timed);
  rig.kernel.spawn(rig.process, Name(), 0, yield_then_throw(rig.kernel));
  EXPECT_THROW(rig.run(), std::domain_error);
}

TEST(Kernel, StatesDifferByWhatFibersKnowButNotByTheOrderOfTheirBirth) {
  const auto hash_of = [](std::string_view letters, std::uint64_t given) {
    Rig rig(TimeMode::untimed);
    for (const char letter : letters) {
      rig.kernel.spawn(rig.process, Name()[letter], given, rig.note_after(1s, letter));
    }
    rig.kernel.step();
    return rig.kernel.state_hash();
  };
  EXPECT_EQ(hash_of("ab", 0), hash_of("ba", 0));
  EXPECT_NE(hash_of("ab", 0), hash_of("ab", 1));
  EXPECT_NE(hash_of("ab", 0), hash_of("ac", 0));
}

TEST(Assertion, ExitsWithCode4AndTheSeedThoughTheServiceCatchesEverything) {
  const auto break_an_invariant = [] {
    seed_in_progress = 17;
    try {
      LASTSEAT_ASSERT(seed_in_progress == 18);
    } catch (...) {
      std::_Exit(0);
    }
  };
  EXPECT_EXIT(break_an_invariant(), testing::ExitedWithCode(4),
              "internal error at seed 17: .*assertion failed: seed_in_progress == 18");
}

}  // namespace
}  // namespace lastseat::sim

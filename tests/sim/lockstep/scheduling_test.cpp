#include <gtest/gtest.h>

#include "sim/lockstep/attribution.hpp"
#include "sim/lockstep/timer_rounds.hpp"

namespace lastseat::sim::lockstep {
namespace {

using namespace std::chrono_literals;

class Attributing : public testing::Test {
 protected:
  std::shared_ptr<Work> request(Name::Word word) {
    return attribution.begin_request(Name() / word, true);
  }

  // The one call of a step.
  Call call_after(const std::shared_ptr<Work>& woken, std::uint64_t label = 1,
                  std::shared_ptr<Work> owner = nullptr) {
    Call call{Call::Manner::scheduled, label};
    const Attribution::Made made{&call, std::move(owner)};
    attribution.assign({&made, 1}, woken);
    return call;
  }

  Attribution attribution{Name() / "machine"};
};

TEST_F(Attributing, ACallIsTheWokenRequestsAndIsNamedByItsOccurrence) {
  const auto first = request("first");
  const Call once = call_after(first);
  const auto second = request("second");
  EXPECT_EQ(call_after(second).work, second);
  const Call twice = call_after(first);
  EXPECT_EQ(twice.work, first);
  EXPECT_EQ(once.name, first->name[1][0]);
  EXPECT_EQ(twice.name, first->name[1][1]);
  EXPECT_FALSE(first->uncertain || second->uncertain);
}

TEST_F(Attributing, ACallInATransactionIsItsOwners) {
  const auto owner = request("owner");
  EXPECT_EQ(call_after(request("other"), 1, owner).work, owner);
}

TEST_F(Attributing, ARequestThatWaitedForThePoolGetsTheNextCallWithADoubt) {
  const auto served = request("served");
  call_after(served);
  const auto waiting = request("waiting");
  served->answered = true;
  EXPECT_EQ(call_after(served).work, waiting);
  EXPECT_TRUE(waiting->uncertain);
}

TEST_F(Attributing, AKnownJobsCallIsNotGivenToAWaitingRequest) {
  EXPECT_FALSE(call_after(nullptr, 9).work->is_request);
  const auto waiting = request("waiting");
  EXPECT_FALSE(call_after(nullptr, 9).work->is_request);
  EXPECT_EQ(call_after(nullptr, 2).work, waiting);
}

TEST(TimerRounds, ATimerIsNeverEarlyAndAtMostAQuarterLateWhileSomeoneWaits) {
  for (impl::Duration wait = 1us; wait < 48h; wait += wait / 7 + 1us) {
    EXPECT_GE(next_round(wait, false), wait);
    EXPECT_GE(next_round(wait, true), wait);
    EXPECT_LE(next_round(wait, true), wait + wait / 4 + 1024us);
  }
}

}  // namespace
}  // namespace lastseat::sim::lockstep

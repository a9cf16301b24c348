// What a sweep says of parts that break the simulation's own rules.
#include <atomic>
#include <chrono>
#include <cstdlib>

#include <gmock/gmock.h>
#include <unistd.h>

#include "impl/holds/atomic_hold.hpp"
#include "properties/sweep/outcome.hpp"
#include "tests/properties/sweep/scenarios.hpp"

namespace lastseat::properties {
namespace {

using impl::Context;
using impl::Hold;
using impl::Seat;
using impl::Task;
using impl::Transaction;
using testing::HasSubstr;

struct ReadsTheRealClock : impl::AtomicHold {
  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    const std::int64_t now = std::chrono::steady_clock::now().time_since_epoch().count();
    co_await tx.run("SELECT id FROM seats WHERE version < $1", now);
    co_return co_await AtomicHold::take(context, tx, hold, seat);
  }
};

struct UsesUnsupportedSql : impl::AtomicHold {
  Task<bool> take(Context, Transaction& tx, const Hold&, const Seat&) const override {
    co_await tx.run("LISTEN seats");
    co_return false;
  }
};

// Misbehaves on losing a race, so only some seeds show it.
template <void (*Misbehave)()>
struct SoreLoser : impl::AtomicHold {
  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    const bool taken = co_await AtomicHold::take(context, tx, hold, seat);
    if (!taken) Misbehave();
    co_return taken;
  }
};

std::atomic<bool> keep_spinning = true;

void spin() {
  while (keep_spinning) continue;
  while (true) pause();
}

void throw_up() { throw std::logic_error("lost"); }

void run_out_of_memory() { throw std::bad_alloc(); }

void abort_now() { std::abort(); }

template <class Part>
sim::Scenario scenario_holding_with(const std::string& name) {
  [[maybe_unused]] static const bool added = (impl::add_part<Part>(name, "For a test"), true);
  return scenario_with("default", {"design.hold=" + name});
}

std::uint64_t first_seed_with_a_loser() {
  const auto scenario = scenario_holding_with<SoreLoser<throw_up>>("throws");
  return sweep(scenario, {.seeds = {1, 200}}).failures.at(0).seed;
}

TEST(UnrulyParts, OneThatReadsTheRealClockIsCaughtAtTheFirstDifferingEvent) {
  const SweepResult result = sweep(scenario_holding_with<ReadsTheRealClock>("real-clock"), {});
  ASSERT_EQ(result.failures.size(), 1);
  EXPECT_EQ(result.failures[0].seed, 1);
  EXPECT_EQ(result.failures[0].failure.property, "deterministic");
  EXPECT_THAT(result.failures[0].failure.message, HasSubstr("unruly_parts_test.cpp:"));
  EXPECT_THAT(result.failures[0].failure.message, HasSubstr("reads seats"));
}

TEST(UnrulyParts, UnsupportedSqlIsAnErrorAndNotAVerdict) {
  EXPECT_THROW(sweep(scenario_holding_with<UsesUnsupportedSql>("listens"), {}),
               impl::UnsupportedSql);
}

TEST(UnrulyParts, RunningOutOfMemoryIsAnErrorAndNotAVerdict) {
  EXPECT_THROW(sweep(scenario_holding_with<SoreLoser<run_out_of_memory>>("starves"), {}),
               std::bad_alloc);
}

TEST(UnrulyParts, WhenOneAbortsTheSweepStillNamesTheLowestSeed) {
  const std::uint64_t seed = first_seed_with_a_loser();
  const sim::Scenario scenario = scenario_holding_with<SoreLoser<abort_now>>("aborts");
  const SweepOptions options{.properties = {"money-once"}, .jobs = 3};
  const SweepResult result = sweep(scenario, options);
  EXPECT_THAT(outcome_of(scenario, options, result).judged, testing::Contains("no-service-error"));
  ASSERT_EQ(result.failures.size(), 1);
  EXPECT_EQ(result.failures[0].seed, seed);
  EXPECT_EQ(result.failures[0].failure.property, "no-service-error");
  EXPECT_THAT(result.failures[0].failure.message, HasSubstr("crashed"));
}

TEST(UnrulyParts, WhenOneSpinsTheSweepStillNamesTheSeed) {
  const std::uint64_t seed = first_seed_with_a_loser();
  const SweepResult result = sweep(scenario_holding_with<SoreLoser<spin>>("spins"),
                                   {.jobs = 1, .spin_limit = std::chrono::milliseconds(500)});
  keep_spinning = false;
  ASSERT_EQ(result.failures.size(), 1);
  EXPECT_EQ(result.failures[0].seed, seed);
  EXPECT_THAT(result.failures[0].failure.message, HasSubstr("spins"));
}

}  // namespace
}  // namespace lastseat::properties

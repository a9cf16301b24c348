#include "properties/check/check.hpp"

#include <deque>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "model/search/outcome.hpp"
#include "properties/check/judge_referee.hpp"
#include "properties/search/replay.hpp"
#include "sim/choosers/random_chooser.hpp"
#include "sim/scenarios/load.hpp"
#include "sim/world/simulator.hpp"

namespace lastseat::properties {
namespace {

using exhaustive::SearchResult;

struct SmallSale {
  std::string scenario;
  std::string faults;
  std::uint32_t buyers;
  exhaustive::Budget budget;

  sim::Scenario load() const {
    sim::Scenario loaded = sim::load_scenario(scenario);
    loaded.faults.enabled = sim::parse_faults(faults);
    loaded.check = {buyers, 1, budget.faults, budget.detours};
    return loaded;
  }
};

void PrintTo(const SmallSale& sale, std::ostream* out) {
  *out << sale.scenario << ", " << sale.buyers << " buyers, " << in_words(sale.budget) << " of "
       << sale.faults;
}

SearchResult explore(const SmallSale& sale, exhaustive::SearchOptions options,
                     std::size_t jobs = 1) {
  const sim::Scenario scenario = within_bounds(sale.load());
  std::deque<JudgeReferee> judges;
  std::vector<exhaustive::Referee*> referees(jobs);
  for (auto& referee : referees)
    referee = &judges.emplace_back(terms_of(scenario), std::vector<std::string>());
  options.bounds = sale.budget;
  options.keep_going = true;
  return exhaustive::search(scenario, referees, options);
}

std::set<std::string> broken_in(const SearchResult& result) {
  std::set<std::string> broken;
  for (const auto& found : result.counterexamples) broken.insert(found.failure.property);
  return broken;
}

// A random untimed run that keeps within a budget.
class BoundedWalk : public sim::Chooser, public traces::EventSink {
 public:
  BoundedWalk(std::uint64_t seed, exhaustive::Budget bounds) : random_(seed), bounds_(bounds) {}

  std::uint32_t choose(const sim::Question& question) override {
    exhaustive::Budget after = spent_;
    after.spend(question.topic.nature);
    const std::uint32_t value =
        bounds_.covers(after) ? random_.draw(question, 2 * question.odds / 3 + 15) : 0;
    if (value != 0) spent_ = after;
    return value;
  }
  bool observe(const traces::Event& event) override {
    outcome.observe(event);
    return true;
  }

  exhaustive::SeenOutcome outcome;

 private:
  sim::RandomChooser random_;
  exhaustive::Budget bounds_;
  exhaustive::Budget spent_;
};

class ReducedSearch : public testing::TestWithParam<SmallSale> {};

TEST_P(ReducedSearch, LosesNoStateOutcomeOrViolation) {
  const SearchResult reduced = explore(GetParam(), {}, 2);
  const SearchResult whole = explore(GetParam(), {.reduction = exhaustive::Reduction::none});
  const SearchResult sleepy = explore(GetParam(), {.reduction = exhaustive::Reduction::sleep_sets});
  ASSERT_EQ(reduced.end, SearchResult::End::complete);
  ASSERT_EQ(whole.end, SearchResult::End::complete);
  EXPECT_EQ(sleepy.counts.states, whole.counts.states);
  EXPECT_EQ(reduced.outcomes, whole.outcomes);
  EXPECT_EQ(broken_in(reduced), broken_in(whole));

  sim::Simulator simulator(within_bounds(GetParam().load()));
  std::set<std::uint64_t> seen;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    BoundedWalk walk(seed, GetParam().budget);
    simulator.run(walk, walk, {.mode = traces::TimeMode::untimed});
    EXPECT_TRUE(reduced.outcomes.contains(walk.outcome.hash())) << "seed " << seed;
    seen.insert(walk.outcome.hash());
  }
  EXPECT_GT(seen.size(), 1U);
}

INSTANTIATE_TEST_SUITE_P(
    SmallSales, ReducedSearch,
    testing::Values(SmallSale{"default", "none", 2, {0, 1}}, SmallSale{"default", "all", 1, {1, 0}},
                    SmallSale{"redis", "redis-loss", 2, {1, 0}},
                    SmallSale{"synchronized", "none", 2, {0, 0}},
                    SmallSale{"read-then-write", "none", 2, {0, 0}},
                    SmallSale{"late-payment-confirms", "late-payment", 2, {1, 0}},
                    SmallSale{"claim-then-work", "crash", 1, {1, 0}}));

TEST(StateHashing, LosesNoOutcomeOrViolation) {
  for (const SmallSale& sale :
       {SmallSale{"default", "none", 2, {0, 0}},
        SmallSale{"webhook-not-idempotent", "duplicate-webhook", 1, {1, 0}}}) {
    const SearchResult merged = explore(sale, {});
    const SearchResult unmerged = explore(sale, {.merge = false});
    EXPECT_EQ(merged.outcomes, unmerged.outcomes);
    EXPECT_EQ(broken_in(merged), broken_in(unmerged));
  }
}

TEST(Check, FindsTheFewestFaultsThatBreakADesignAndItsTraceReplays) {
  const sim::Scenario scenario =
      SmallSale{"late-payment-confirms", "late-payment", 2, {2, 0}}.load();
  const CheckResult result = check(scenario, {.properties = {"no-double-sale"}});
  ASSERT_EQ(result.end, CheckResult::End::failure);
  EXPECT_EQ(result.finished, (std::vector<exhaustive::Budget>{{0, 0}}));
  const Finding finding = capture(scenario, result.counterexamples.at(0), {});
  ASSERT_TRUE(finding.trace);
  EXPECT_EQ(finding.trace->mode, traces::TimeMode::untimed);
  EXPECT_EQ(fault_count(*finding.trace), 1U);
  const auto replayed = replay(*finding.trace, scenario_of(*finding.trace, "trace"), {});
  EXPECT_EQ(replayed.failures.at(0).property, "no-double-sale");
}

TEST(Check, ASearchThatIsCutShortIsInconclusiveAndSaysWhatItFinished) {
  const sim::Scenario scenario = SmallSale{"default", "all", 2, {3, 2}}.load();
  const CheckOptions options{
      .on_progress = [](const exhaustive::Budget& budget, const auto& /*counts*/) {
        return budget == exhaustive::Budget();
      }};
  const CheckResult result = check(scenario, options);
  EXPECT_EQ(result.end, CheckResult::End::interrupted);
  EXPECT_FALSE(result.finished.empty());
  EXPECT_EQ(outcome_of(scenario, options, result).verdict(), Verdict::inconclusive);
}

TEST(Check, StopsAtItsMemoryLimit) {
  const sim::Scenario scenario = SmallSale{"default", "all", 2, {3, 2}}.load();
  const CheckOptions options{.memory_bytes = 1000};
  const CheckResult result = check(scenario, options);
  EXPECT_EQ(result.end, CheckResult::End::memory);
  EXPECT_EQ(outcome_of(scenario, options, result).verdict(), Verdict::inconclusive);
}

}  // namespace
}  // namespace lastseat::properties

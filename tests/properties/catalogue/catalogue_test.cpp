#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "properties/sweep/sweep.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

using testing::HasSubstr;

// A pass costs all of its seeds, so these are only enough to catch a plain regression. The long
// sweeps are in docs/designs.md.
#ifdef __OPTIMIZE__
constexpr std::uint64_t buyers_in_a_passing_sweep = 400;
#else
constexpr std::uint64_t buyers_in_a_passing_sweep = 40;
#endif

SweepResult sweep_of(const sim::Scenario& scenario, std::uint64_t first, std::uint64_t count,
                     std::vector<std::string> properties = {}) {
  return sweep(scenario, {.seeds = {first, count}, .properties = std::move(properties), .jobs = 1});
}

void expect_to_hold(const sim::Scenario& scenario, std::uint64_t first,
                    const std::vector<std::string>& properties) {
  const std::uint64_t count =
      std::max<std::uint64_t>(1, buyers_in_a_passing_sweep / scenario.buyers.count);
  const SweepResult result = sweep_of(scenario, first, count, properties);
  for (const FailingSeed& failing : result.failures) {
    ADD_FAILURE() << "seed " << failing.seed << " breaks " << failing.failure.property << ": "
                  << failing.failure.message;
  }
  EXPECT_GT(result.totals.coverage.holds, 0U) << "nothing was held, so nothing was shown";
}

class Catalogue : public testing::TestWithParam<std::string> {};

TEST_P(Catalogue, GivesItsVerdict) {
  const sim::Scenario scenario = sim::load_scenario(GetParam());
  ASSERT_EQ(scenario.expect.empty(), scenario.mend.empty());
  if (scenario.expect.empty()) return expect_to_hold(scenario, 1, {});

  sim::Scenario mended = scenario;
  for (const std::string& setting : scenario.mend) sim::set_key(mended, setting);
  for (const std::string& property : scenario.expect) {
    const SweepResult result = sweep_of(scenario, 1, 1000, {property});
    ASSERT_FALSE(result.failures.empty()) << property << " was not broken in 1,000 seeds";
    EXPECT_EQ(result.failures.front().failure.property, property);
    // The mend starts with the very seed that broke the flawed design.
    expect_to_hold(mended, result.failures.front().seed, {property});
  }
}

INSTANTIATE_TEST_SUITE_P(Design, Catalogue, testing::ValuesIn(sim::builtin_scenarios()),
                         [](const testing::TestParamInfo<std::string>& row) {
                           std::string name = row.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(HotSeat, EveryStrategyGivesOneWinnerAndNoError) {
  for (const std::string strategy : {"atomic", "for-update", "version", "redis", "synchronized"}) {
    sim::Scenario scenario = sim::load_scenario("hot-seat");
    sim::set_key(scenario, "design.hold=" + strategy);
    if (strategy == "synchronized") sim::set_key(scenario, "cluster.instances=1");
    const SweepResult result = sweep_of(scenario, 1, 1);
    EXPECT_TRUE(result.failures.empty()) << strategy;
    EXPECT_THAT(result.totals.coverage.hold_replies,
                testing::ElementsAre(testing::Pair(201, 1), testing::Pair(409, 999)))
        << strategy;
  }
}

// An entry runs from its heading to the next one.
std::map<std::string, std::string> entries_of_the_designs_page() {
  std::map<std::string, std::string> entries;
  std::ifstream page("docs/designs.md");
  std::string* entry = nullptr;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with('#'))
      entry = line.starts_with("### ") ? &entries[line.substr(4)] : nullptr;
    if (entry != nullptr) *entry += line + "\n";
  }
  return entries;
}

TEST(DesignsPage, HasAnEntryForEachScenarioWithItsVerdictMendAndCommand) {
  std::map<std::string, std::string> entries = entries_of_the_designs_page();
  for (const std::string& name : sim::builtin_scenarios()) {
    SCOPED_TRACE(name);
    const sim::Scenario scenario = sim::load_scenario(name);
    const std::string entry = entries[name];
    entries.erase(name);
    const std::string command_with_flag = "`lastseat run " + name + " --property ";
    if (scenario.expect.empty()) {
      EXPECT_THAT(entry, HasSubstr(scenario.faults.enabled.all() ? "**Sound.**" : "**Holds**"));
      EXPECT_THAT(entry, HasSubstr("`lastseat run " + name + "`"));
    }
    for (const std::string& property : scenario.expect) {
      EXPECT_THAT(entry, HasSubstr("**Breaks `" + property + "`.**"));
      EXPECT_THAT(entry, HasSubstr(command_with_flag + property + "`"));
    }
    for (const std::string& setting : scenario.mend) {
      EXPECT_THAT(entry, HasSubstr("--set " + setting));
    }
  }
  EXPECT_THAT(entries, testing::IsEmpty()) << "these entries have no scenario";
}

}  // namespace
}  // namespace lastseat::properties

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "impl/ports/sql.hpp"
#include "properties/sweep/replay.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/properties/generators/check_cases.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::properties {
namespace {

std::filesystem::path failed_cases() {
  return std::filesystem::path(testing::TempDir()) / "lastseat-cases";
}

// Crowds and `hot-seat` differ from these only in their buyers, which the generators replace.
std::vector<std::string> sound_designs() {
  std::vector<std::string> names;
  std::vector<impl::Design> designs;
  for (const std::string& name : sim::builtin_scenarios()) {
    const sim::Scenario scenario = sim::load_scenario(name);
    if (!scenario.expect.empty() || std::ranges::count(designs, scenario.design) > 0) continue;
    names.push_back(name);
    designs.push_back(scenario.design);
  }
  return names;
}

class SoundDesign : public testing::TestWithParam<std::string> {
 protected:
  // Each design gets other cases, so that together they cover more.
  static CaseOptions options(int cases) {
    return {impl::text_hash(GetParam()), cases, failed_cases()};
  }
};

TEST_P(SoundDesign, SurvivesGeneratedSales) {
  const CaseResult result = check_cases(sales_of(sim::load_scenario(GetParam())), options(12));
  EXPECT_TRUE(result.passed) << result.report;
  EXPECT_GT(result.coverage.tickets, 0U);
}

TEST_P(SoundDesign, AnswersCommandsAsTheSpecificationDoes) {
  const CaseResult result = check_cases(commands_for(sim::load_scenario(GetParam())), options(12));
  EXPECT_TRUE(result.passed) << result.report;
  EXPECT_GT(result.coverage.holds, 0U);
}

INSTANTIATE_TEST_SUITE_P(Generated, SoundDesign, testing::ValuesIn(sound_designs()),
                         [](const testing::TestParamInfo<std::string>& design) {
                           std::string name = design.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(GeneratedCases, AnyMixtureOfSoundPartsSurvives) {
  const CaseResult result = check_cases(sales_of_sound_parts(), {1, 80, failed_cases()});
  EXPECT_TRUE(result.passed) << result.report;
  EXPECT_GT(result.coverage.tickets, 0U);
}

// Gives the property that the case's trace breaks when it is read back and run again.
std::string replayed_failure(const rc::Gen<TestCase>& cases) {
  const CaseResult result = check_cases(cases, {1, 200, failed_cases()});
  if (result.passed || !result.finding) return "no failure: " + result.report;
  const std::filesystem::path& path = result.finding->path;
  EXPECT_THAT(result.report, testing::HasSubstr("lastseat replay " + path.string()));
  const traces::Trace trace = traces::read_trace(path);
  std::filesystem::remove(path);
  const Replay again = replay(trace, scenario_of(trace, path.string()));
  EXPECT_FALSE(again.divergence);
  return again.failures.empty() ? "" : again.failures.front().property;
}

TEST(GeneratedCases, AFailingSaleLeavesATraceThatReplays) {
  EXPECT_EQ(replayed_failure(sales_of(sim::load_scenario("webhook-not-idempotent"))),
            "ticket-once");
}

// With no faults this design loses nothing, but it refuses a seat whose hold has just expired.
TEST(GeneratedCases, ACommandThatIsAnsweredWronglyLeavesATraceThatReplays) {
  EXPECT_EQ(replayed_failure(commands_for(sim::load_scenario("sweeper-only"))), "refines-model");
}

}  // namespace
}  // namespace lastseat::properties

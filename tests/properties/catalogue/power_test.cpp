#include <algorithm>
#include <cctype>
#include <cstdint>
#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "properties/sweep/sweep.hpp"
#include "tests/properties/catalogue/flawed_designs.hpp"

namespace lastseat::properties {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage): GoogleTest looks for it.
void PrintTo(const FlawedDesign& design, std::ostream* out) { *out << design.name; }

namespace {

class PlainSweep : public testing::TestWithParam<FlawedDesign> {};

TEST_P(PlainSweep, FindsTheFlawedPart) {
  const FlawedDesign& design = GetParam();
  const SweepResult result =
      sweep(design.scenario, {.seeds = {1, 2000}, .properties = design.properties, .jobs = 1});
  ASSERT_FALSE(result.failures.empty());
  const SweepResult mended = sweep(
      design.mended,
      {.seeds = {result.failures.front().seed, 1}, .properties = design.properties, .jobs = 1});
  EXPECT_TRUE(mended.failures.empty()) << "that seed fails with a sound part too";
}

INSTANTIATE_TEST_SUITE_P(Design, PlainSweep, testing::ValuesIn(flawed_designs()),
                         [](const testing::TestParamInfo<FlawedDesign>& row) {
                           std::string name = row.param.name;
                           std::ranges::replace_if(
                               name, [](char each) { return std::isalnum(each) == 0; }, '_');
                           return name;
                         });

TEST(DefaultSweep, GivesPaymentsTheirShareWithoutGrowingCostly) {
  constexpr std::uint64_t runs = 600;
  const Totals totals =
      sweep(sim::load_scenario("default"), {.seeds = {1, runs}, .jobs = 1}).totals;
  ASSERT_EQ(totals.runs, runs);
  const Coverage::Counts& fired = totals.coverage.faults_fired;
  const std::uint64_t webhook_faults =
      fired.at("duplicate-webhook") + fired.at("reordered-webhook") + fired.at("lost-webhook");
  // The bounds leave room for the luck of so few seeds.
  EXPECT_GT(totals.coverage.tickets, 2 * runs);
  EXPECT_GT(5 * webhook_faults, 2 * fired.at("network"));
  EXPECT_LT(totals.statements, 400 * runs);
}

}  // namespace
}  // namespace lastseat::properties

#include "cli/commands/live_options.hpp"

#include <gtest/gtest.h>

namespace lastseat::cli {
namespace {

TEST(LiveScenario, AShopsOwnFileStillGetsACrowd) {
  const sim::Scenario any_stock = live_scenario_from({}, "docs/examples/lockstep/django/shop.toml");
  EXPECT_EQ(any_stock.sale.seats, 60);
  EXPECT_EQ(any_stock.buyers.count, 150);

  const sim::Scenario fixed_stock = live_scenario_from({}, "tests/live/shops/trusting.toml");
  EXPECT_EQ(fixed_stock.sale.seats, 2);
  EXPECT_EQ(fixed_stock.buyers.count, 16);

  EXPECT_EQ(live_scenario_from({}, "redis-unfenced").buyers.count, 12);
}

}  // namespace
}  // namespace lastseat::cli

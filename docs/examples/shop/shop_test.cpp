#include "cli/gtest.hpp"

TEST(Shop, SurvivesFaults) {
  EXPECT_TRUE(lastseat::passes({"run", "shop.toml", "--seeds", "1000"}));
  EXPECT_TRUE(lastseat::passes({"check", "shop.toml", "--set", "check.max_faults=0"}));
}

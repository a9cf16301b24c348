#include "cli/gtest.hpp"

TEST(Shop, SurvivesFaults) {
  EXPECT_TRUE(lastseat::passes({"run", "shop.toml", "--seeds", "1000"}));
}

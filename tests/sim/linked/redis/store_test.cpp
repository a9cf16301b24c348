#include "sim/linked/redis/store.hpp"

#include <gtest/gtest.h>

namespace lastseat::sim::redis {
namespace {

using namespace std::chrono_literals;
using Verb = impl::RedisCommand::Verb;

constexpr impl::Instant start{1000s};

TEST(RedisStore, ALockIsFreeAgainOnlyAfterItsLastMillisecond) {
  Store store;
  const impl::RedisCommand claim{Verb::set_if_absent, "lock", "mine", 5s};
  EXPECT_EQ(store.apply(claim, start).number, 1);
  EXPECT_EQ(store.apply(claim, start + 5s).number, 0);
  EXPECT_EQ(store.apply(claim, start + 5001ms).number, 1);
}

TEST(RedisStore, CompareAndDeleteLeavesAnotherOwnersKey) {
  Store store;
  store.apply({Verb::set, "lock", "theirs"}, start);
  EXPECT_EQ(store.apply({Verb::remove_if_equal, "lock", "mine"}, start).number, 0);
  EXPECT_EQ(store.apply({Verb::remove_if_equal, "lock", "theirs"}, start).number, 1);
  EXPECT_EQ(store.apply({Verb::time_to_live, "lock"}, start).number, -2);
}

TEST(RedisStore, IncrementKeepsAnExpiryAndSetClearsIt) {
  Store store;
  store.apply({Verb::set, "count", "4", 5s}, start);
  EXPECT_EQ(store.apply({.verb = Verb::increment, .key = "count", .amount = -5}, start).number, -1);
  EXPECT_EQ(store.apply({Verb::time_to_live, "count"}, start + 1s).number, 4000);
  store.apply({Verb::set, "count", "007"}, start);
  EXPECT_EQ(store.apply({Verb::time_to_live, "count"}, start).number, -1);
  EXPECT_NE(store.apply({.verb = Verb::increment, .key = "count", .amount = 1}, start).error, "");
}

}  // namespace
}  // namespace lastseat::sim::redis

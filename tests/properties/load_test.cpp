#include "properties/load.hpp"

#include <gmock/gmock.h>

#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

using traces::Role;

Load load_of(const History& history) {
  Judge judge(history.terms, {}, Judge::Stop::at_the_end);
  for (const Event& event : history.events) judge.observe(event);
  Coverage coverage;
  judge.add_coverage_to(coverage);
  return coverage.load;
}

Event ask_as(History& history, Role role, std::uint32_t buyer) {
  return history.ask({.actor = {role, buyer},
                      .route = Route::hold,
                      .buyer = buyer,
                      .key = buyer,
                      .seats = {buyer}});
}

TEST(Histogram, PercentilesAreRoundedUpToTwoDigits) {
  Histogram times;
  EXPECT_EQ(times.percentile(50), 0us);
  times.add(99us, 50);
  times.add(1201us, 49);
  times.add(9'900'001us);
  EXPECT_EQ(times.percentile(50), 99us);
  EXPECT_EQ(times.percentile(51), 1300us);
  EXPECT_EQ(times.percentile(99), 1300us);
  EXPECT_EQ(times.percentile(100), 10s);
}

TEST(Histogram, SumsAreTheSameInAnyOrder) {
  Histogram whole;
  Histogram odd;
  Histogram even;
  for (int step = 0; step < 300; ++step) {
    whole.add(step * step * 7us);
    (step % 2 == 0 ? even : odd).add(step * step * 7us);
  }
  Histogram other_way = even;
  other_way.add(odd);
  odd.add(even);
  EXPECT_EQ(odd, whole);
  EXPECT_EQ(other_way, whole);
}

TEST(Load, OnlyTimelyAnswersCountAsGoodputAndIdleSecondsDoNot) {
  History history;
  Event shed = ask_as(history, Role::buyer, 1);
  shed.text = "overloaded";
  history.answer(shed, 503);
  history.answer(ask_as(history, Role::buyer, 1), 429);
  const Event unanswered = ask_as(history, Role::buyer, 1);
  history.wait(30s);
  history.answer(unanswered, 0);
  const Event lost = ask_as(history, Role::buyer, 2);
  history.wait(4ms);
  history.answer(lost, 409);
  history.answer(ask_as(history, Role::last_buyer, 3), 409);

  const Load load = load_of(history);
  EXPECT_EQ(load.offered_per_second(), 2);
  EXPECT_EQ(load.goodput_per_second(), 0.5);
  EXPECT_EQ(load.shed, 1U);
  EXPECT_EQ(load.limited, 1U);
  EXPECT_EQ(load.retries, 2U);
  EXPECT_THAT(load.hold_latency.buckets(),
              ElementsAre(Histogram::Bucket(4ms, 1), Histogram::Bucket(30s, 1)));
}

TEST(Load, ALockWaitLastsUntilItsOwnStatementEnds) {
  History history;
  history.add({.kind = Kind::lock_wait, .call = 1});
  history.wait(2ms);
  history.add({.kind = Kind::statement, .call = 2});
  history.wait(3ms);
  history.add({.kind = Kind::statement, .call = 1});
  EXPECT_THAT(load_of(history).lock_waits.buckets(), ElementsAre(Histogram::Bucket(5ms, 1)));
}

TEST(Load, TheBotsShareCountsTicketsAndNotHolds) {
  History history;
  history.pay_for(history.grant(ask_as(history, Role::bot, 1)));
  history.grant(ask_as(history, Role::bot, 2));
  history.pay_for(history.grant(ask_as(history, Role::buyer, 3)));
  EXPECT_EQ(load_of(history).bot_tickets, 1U);
}

}  // namespace
}  // namespace lastseat::properties

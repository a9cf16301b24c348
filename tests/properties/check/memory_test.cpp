// What the search takes on trust from the judge: which events may swap, and which histories merge.
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "properties/judge.hpp"

namespace lastseat::properties {
namespace {

using namespace std::chrono_literals;
using traces::Kind;
using traces::Route;
using Events = std::vector<traces::Event>;

struct Heard {
  Heard(const std::string& property, const std::vector<Events>& parts)
      : judge({.seats = 2, .price = 5000, .hold_for = 10min, .map_lag = 5s}, {&property, 1},
              Judge::Stop::at_the_end) {
    for (const Events& events : parts) {
      for (const traces::Event& event : events) judge.observe(event);
    }
  }

  bool broken() const { return !judge.failures().empty(); }

  Judge judge;
};

// The order of the two events decides the verdict, so the judge must say that they conflict.
void expect_ordered(const std::string& property, const Events& before, const traces::Event& one,
                    const traces::Event& other, const Events& after = {}) {
  const Heard forwards(property, {before, {one, other}, after});
  ASSERT_NE(forwards.broken(), Heard(property, {before, {other, one}, after}).broken());
  bool conflict = false;
  for (const model::Use& mine : forwards.judge.uses_of(one)) {
    for (const model::Use& theirs : forwards.judge.uses_of(other))
      conflict |= mine.thing == theirs.thing && (mine.written || theirs.written);
  }
  EXPECT_TRUE(conflict);
}

// The same future gets different verdicts after the two pasts, so their hashes must differ.
void expect_told_apart(const std::string& property, const Events& one, const Events& other,
                       const Events& future) {
  ASSERT_NE(Heard(property, {one, future}).broken(), Heard(property, {other, future}).broken());
  EXPECT_NE(Heard(property, {one}).judge.state_hash(), Heard(property, {other}).judge.state_hash());
}

traces::Event request(Kind kind, std::uint64_t task, Route route, std::int64_t booking = 0,
                      int status = 0) {
  traces::Event event{.kind = kind};
  event.task = task;
  event.route = route;
  event.booking = booking;
  event.status = status;
  return event;
}

traces::Event on_key(Kind kind, std::uint64_t task) {
  traces::Event event = request(kind, task, {});
  event.key = 7;
  return event;
}

traces::Event fault_of(traces::Fault fault) { return {.kind = Kind::fault, .fault = fault}; }

traces::Event grant(traces::Time deadline) {
  traces::Event event = request(Kind::answered, 1, Route::hold, 1, 201);
  event.seats = {1};
  event.deadline = deadline;
  return event;
}

traces::Event at(traces::Time time, traces::Event event) {
  event.time = time;
  return event;
}

traces::Event saying(traces::Standing standing, traces::Event event) {
  event.standing = standing;
  return event;
}

TEST(JudgesOrder, ALossInRedisConflictsWithACommandOnAnyKey) {
  expect_ordered("own-lock-only", {on_key(Kind::key_claimed, 1)}, on_key(Kind::key_deleted, 2),
                 fault_of(traces::Fault::redis_loss));
}

TEST(JudgesOrder, AnOverloadedAnswerConflictsWithWhatCouldExplainIt) {
  const Events asked = {request(Kind::asked, 1, Route::hold)};
  traces::Event overloaded = request(Kind::answered, 1, Route::hold, 0, 503);
  overloaded.text = "overloaded";
  expect_ordered("clean-conflict", asked, overloaded, request(Kind::webhook_sent, 2, {}));
  expect_ordered("clean-conflict", asked, overloaded, request(Kind::shed, 1, {}));
}

TEST(JudgesOrder, ARefusedWebhookConflictsWithAFaultAndWithItsTwin) {
  const traces::Event refused = request(Kind::webhook_answered, 1, {}, 1, 500);
  const Events end = {{.kind = Kind::drained}};
  expect_ordered("webhooks-acknowledged", {}, refused, fault_of(traces::Fault::crash), end);
  expect_ordered("webhooks-acknowledged", {}, refused,
                 request(Kind::webhook_answered, 2, {}, 1, 200), end);
}

TEST(JudgesOrder, ACallToTheProviderConflictsWithTheLossOfItsTasksLocks) {
  traces::Event locks = on_key(Kind::statement, 1);
  locks.locking = true;
  expect_ordered("short-locks", {locks}, on_key(Kind::abandoned, 1),
                 on_key(Kind::provider_called, 1));
}

TEST(JudgesHash, ASaleIsRememberedWhileACancellationMayStillBeRefused) {
  const traces::Event look = request(Kind::answered, 2, Route::booking, 1, 200);
  const traces::Event cancel = request(Kind::asked, 3, Route::cancel_event);
  expect_told_apart(
      "sale-stands", {grant(10min), saying(traces::Standing::sold, look), cancel},
      {grant(10min), saying(traces::Standing::held, look), cancel},
      {request(Kind::answered, 3, Route::cancel_event, 0, 403),
       request(Kind::asked, 2, Route::booking, 1), saying(traces::Standing::released, look)});
}

TEST(JudgesHash, ADeadlineIsRememberedAfterItHasPassed) {
  const traces::Event later = at(1h, request(Kind::asked, 2, Route::booking, 1));
  traces::Event word = at(1h, request(Kind::answered, 2, Route::booking, 1, 200));
  word.deadline = 10min;
  expect_told_apart("hold-lasts", {grant(10min), later}, {grant(20min), later},
                    {saying(traces::Standing::held, word)});
}

TEST(JudgesHash, WhenASeatWasTakenIsRememberedWhileItsReleaseMayStillBeRefused) {
  const traces::Event release = at(10s, request(Kind::asked, 2, Route::release, 1));
  traces::Event map = at(10s, request(Kind::answered, 3, Route::seat_map, 0, 200));
  map.seats = {1, 2};
  expect_told_apart("fresh-map", {grant(10min), release}, {at(9s, grant(10min)), release},
                    {at(10s, request(Kind::answered, 2, Route::release, 1, 429)),
                     at(10s, request(Kind::asked, 3, Route::seat_map)), map});
}

}  // namespace
}  // namespace lastseat::properties

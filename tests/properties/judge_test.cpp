#include "properties/judge.hpp"

#include <map>
#include <random>
#include <set>
#include <stdexcept>

#include "properties/monitor.hpp"
#include "tests/properties/history.hpp"

namespace lastseat::properties {
namespace {

using testing::Pair;

class TheJudge : public testing::Test, public History {
 protected:
  static void feed(Judge& judge, const History& history) {
    for (const Event& event : history.events) judge.observe(event);
  }

  static std::uint64_t hash_after(const History& history) {
    Judge judge(history.terms, {}, Judge::Stop::at_the_end);
    feed(judge, history);
    return judge.state_hash();
  }

  static std::set<std::string> broken_by(const History& history) {
    Judge judge(history.terms, {}, Judge::Stop::at_the_end);
    feed(judge, history);
    std::set<std::string> names;
    for (const traces::Failure& failure : judge.failures()) names.insert(failure.property);
    return names;
  }
};

TEST_F(TheJudge, JudgesEachEventByItself) {
  terms.second_event = true;
  const auto buy_at_second = [&](std::uint32_t buyer) {
    const std::size_t first = events.size();
    buy(buyer, 1);
    for (Event& event : std::span(events).subspan(first)) event.second_event = true;
  };
  buy(1, 1);
  buy_at_second(2);
  EXPECT_THAT(broken_by(*this), testing::IsEmpty());

  buy_at_second(3);
  const std::vector<std::string> only = {"no-double-sale"};
  Judge judge(terms, only, Judge::Stop::at_the_end);
  feed(judge, *this);
  ASSERT_EQ(judge.failures().size(), 1U);
  EXPECT_EQ(judge.failures()[0].message,
            "at the second event, A1 was sold to buyer 2 and to buyer 3");
  for (const std::size_t index : judge.failures()[0].evidence)
    EXPECT_TRUE(events.at(index).second_event);
}

TEST_F(TheJudge, PassesAnOrdinarySaleAndSaysWhatItCovered) {
  terms.seats = 2;
  const Event late = hold(1, {1});
  refuse(2, {1});
  start_paying(late);
  fault(Fault::late_payment);
  wait(11min);
  const Event ticket = buy(3, 1);
  for (int delivery = 0; delivery < 2; ++delivery) {
    add({.kind = Kind::webhook_answered,
         .status = 200,
         .booking = ticket.booking,
         .text = "payment_intent.succeeded"});
  }
  charge(late);
  refund(late);
  add({.kind = Kind::counted, .text = "retry"});
  last_call();
  refuse(4, {1});
  buy(5, 2);
  drain();

  Judge judge(terms, {}, Judge::Stop::at_first_failure);
  feed(judge, *this);
  Coverage coverage;
  judge.add_coverage_to(coverage);
  EXPECT_TRUE(judge.failures().empty());
  EXPECT_EQ(coverage.tickets, 1U);
  EXPECT_EQ(coverage.holds, 2U);
  EXPECT_THAT(coverage.hold_replies, ElementsAre(Pair(201, 2), Pair(409, 1)));
  EXPECT_THAT(coverage.faults_fired, ElementsAre(Pair("late-payment", 1)));
  EXPECT_THAT(coverage.reached,
              ElementsAre(Pair("duplicate-webhook-ignored", 1), Pair("expired-hold-taken-over", 1),
                          Pair("late-payment-refunded", 1), Pair("retry", 1)));
  EXPECT_TRUE(coverage.exercised.contains("money-settled"));
  EXPECT_FALSE(coverage.exercised.contains("fair-queue"));
}

TEST_F(TheJudge, StopsAtTheFirstFailureAndForgetsItOnReset) {
  hold(1, {1});
  hold(2, {1});
  Judge judge(terms, {}, Judge::Stop::at_first_failure);
  const std::uint64_t fresh = judge.state_hash();
  for (int run = 0; run < 2; ++run) {
    for (const Event& event : events) EXPECT_EQ(judge.observe(event), &event != &events.back());
    EXPECT_EQ(judge.failures().front().property, "no-double-hold");
    judge.reset();
    EXPECT_TRUE(judge.failures().empty());
    EXPECT_EQ(judge.state_hash(), fresh);
  }
}

TEST_F(TheJudge, RefusesAnUnknownProperty) {
  const std::string name = "no-double-sail";
  EXPECT_THROW(Judge(terms, {&name, 1}, Judge::Stop::at_the_end), std::invalid_argument);
}

TEST_F(TheJudge, SpeaksOfSeatsAndBuyersByTheirOwnNames) {
  hold(1, {2});
  hold(2, {2});
  Judge judge(terms, {}, Judge::Stop::at_first_failure);
  judge.use_names({.own_seats = {"Box 1", "Box 2"}, .own_buyers = {"u17", "u4"}});
  feed(judge, *this);
  EXPECT_EQ(judge.failures().front().message,
            "Box 2 was held for buyer u17 and for buyer u4 at once");
}

class NoThirteen final : public StatelessMonitor {
 public:
  model::Kinds watches(const traces::Terms& /*terms*/) const override { return {Kind::answered}; }
  void observe(const Event& event, Hearing& hearing) override {
    if (event.status == 201 && event.seats == History::Seats{13}) hearing.fail("unlucky");
  }
};

TEST_F(TheJudge, HearsAPropertyThatAUserAdds) {
  const Property property = property_of<NoThirteen>({"no-thirteen", "Nobody sits in A13."});
  add_property(property);
  EXPECT_THROW(add_property(property), std::invalid_argument);
  EXPECT_EQ(all_properties().back().name, "no-thirteen");
  hold(1, {13});
  EXPECT_EQ(verdict("no-thirteen"), "unlucky");
}

TEST_F(TheJudge, HashesAlikeWhatDiffersOnlyInOrderOrInFinishedBusiness) {
  const Event first = hold(1, {1});
  const Event second = hold(2, {2});
  History other = copy();
  other.events = {events[2], events[3], events[0], events[1]};
  other.refuse(3, {1});
  other.view(second, Standing::held);
  other.add({.kind = Kind::left, .buyer = 3});
  EXPECT_EQ(hash_after(other), hash_after(*this));
  ask_about(first, Route::release);
  EXPECT_NE(hash_after(other), hash_after(*this));
}

TEST_F(TheJudge, MindsTheOrderOfAnswersButNotOfStatements) {
  const model::Kinds kinds = Judge(terms, {}, Judge::Stop::at_the_end).order_sensitive_kinds();
  EXPECT_TRUE(kinds.contains(Kind::answered));
  EXPECT_FALSE(kinds.contains(Kind::statement));
}

// Shuffles a few buyers' events, each buyer's kept in order, and drops some from the end. Whenever
// two prefixes hash alike, the rest of either must get the same verdicts after both.
TEST_F(TheJudge, HistoriesThatHashAlikeHaveTheSameFuture) {
  terms = {
      .seats = 2, .price = 5000, .hold_for = 10min, .limit = 1, .room_size = 2, .room_lease = 5min};
  std::vector<std::vector<Event>> threads;
  const auto finish_thread = [&] { threads.push_back(std::exchange(events, {})); };
  const auto visit = [&](std::uint32_t buyer, Standing standing) {
    answer(ask({.route = Route::queue, .buyer = buyer, .deadline = 5min}), 200, standing);
  };
  visit(1, Standing::admitted);
  release(hold(1, {1}));
  finish_thread();
  const Event ticket = buy(2, 1);
  view(ticket, Standing::held);
  finish_thread();
  visit(3, Standing::waiting);
  visit(3, Standing::waiting);
  refuse(3, {1});
  finish_thread();

  std::mt19937 random(1);
  std::map<std::pair<std::uint64_t, std::vector<std::size_t>>, History> first_with_hash;
  int merges = 0;
  for (int round = 0; round < 300; ++round) {
    History whole = copy();
    History* twin = nullptr;
    std::vector<std::size_t> taken(threads.size());
    const std::size_t cut = 3 + random() % 8;
    while (whole.events.size() < 20) {
      const std::size_t pick = random() % threads.size();
      if (taken[pick] == threads[pick].size()) continue;
      whole.events.push_back(threads[pick][taken[pick]++]);
      if (whole.events.size() != cut) continue;
      const auto [entry, fresh] = first_with_hash.try_emplace({hash_after(whole), taken}, whole);
      if (!fresh) twin = &entry->second;
    }
    if (twin == nullptr) continue;
    ++merges;
    History spliced = *twin;
    spliced.events.insert(spliced.events.end(), whole.events.begin() + std::ssize(twin->events),
                          whole.events.end());
    ASSERT_EQ(broken_by(spliced), broken_by(whole));
  }
  EXPECT_GT(merges, 50);
}

}  // namespace
}  // namespace lastseat::properties

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <gtest/gtest.h>

#include "sim/choosers/random_chooser.hpp"
#include "sim/linked/simulator.hpp"

namespace lastseat::sim {
namespace {

using traces::Event;
using traces::Fault;
using traces::Kind;
using traces::Role;

struct History : traces::EventSink {
  bool observe(const Event& event) override {
    events.push_back(event);
    return true;
  }
  auto first(const std::function<bool(const Event&)>& matches) const {
    return std::ranges::find_if(events, matches);
  }
  std::ptrdiff_t count(Kind kind) const { return std::ranges::count(events, kind, &Event::kind); }

  std::vector<Event> events;
};

// Answers as `rule` does, and fails the test if a name is asked twice.
struct ByRule : Chooser {
  explicit ByRule(std::function<std::uint32_t(const Question&)> answer) : rule(std::move(answer)) {}
  std::uint32_t choose(const Question& question) override {
    EXPECT_TRUE(asked.insert(question.name.hash).second) << question.topic.name << " asked twice";
    return rule(question);
  }

  std::function<std::uint32_t(const Question&)> rule;
  std::set<std::uint64_t> asked;
};

Scenario sale_of(std::uint32_t buyers, std::uint32_t seats) {
  Scenario scenario;
  scenario.buyers.count = buyers;
  scenario.sale.seats = seats;
  return scenario;
}

History run_by(const Scenario& scenario, std::function<std::uint32_t(const Question&)> rule,
               const RunOptions& options = {}) {
  ByRule chooser(std::move(rule));
  History history;
  Simulator(scenario).run(chooser, history, options);
  return history;
}

std::uint32_t all_zero(const Question& /*question*/) { return 0; }

// One buyer, whose first COMMIT meets a fault in this form.
History with_fault_at_commit(std::string_view fault, std::uint32_t form) {
  const Scenario scenario = sale_of(1, 1);
  const History plain = run_by(scenario, all_zero);
  const Name commit{plain.first([](const Event& event) { return event.text == "COMMIT"; })->call};
  const Name place = commit[impl::text_hash(fault)];
  return run_by(scenario,
                [&](const Question& question) { return question.name == place ? form : 0; });
}

std::vector<int> hold_replies_of(const History& history) {
  std::vector<int> statuses;
  for (const Event& event : history.events) {
    if (event.kind == Kind::answered && event.route == traces::Route::hold &&
        event.actor.role == Role::buyer) {
      statuses.push_back(event.status);
    }
  }
  return statuses;
}

TEST(World, WithEveryChoiceAtZeroOneRivalBuysAndTheLastBuyersTakeTheRest) {
  for (const auto mode : {traces::TimeMode::timed, traces::TimeMode::untimed}) {
    const History history = run_by(sale_of(2, 3), all_zero, {.mode = mode});
    std::vector<int> replies = hold_replies_of(history);
    std::ranges::sort(replies);
    EXPECT_EQ(replies, (std::vector{201, 409}));
    EXPECT_EQ(history.count(Kind::charged), 3);
    EXPECT_EQ(history.count(Kind::fault), 0);
    EXPECT_EQ(history.events.back().kind, Kind::drained);
  }
}

TEST(World, ASecondEventSellsOutTooAndHasItsOwnMailAndMoney) {
  Scenario scenario = sale_of(2, 3);
  scenario.sale.second_event = true;
  const History history = run_by(scenario, all_zero);
  std::map<Kind, std::array<int, 2>> counts;
  for (const Event& event : history.events) {
    if (event.actor.role == Role::instance || event.actor.role == Role::provider)
      ++counts[event.kind][event.second_event ? 1 : 0];
  }
  EXPECT_EQ(counts[Kind::charged], (std::array{3, 3}));
  EXPECT_EQ(counts[Kind::ticket_issued], (std::array{3, 3}));
  EXPECT_EQ(history.count(Kind::drained), 1);
}

TEST(World, InATrickleEachBuyerComesAlone) {
  const History history = run_by(
      sale_of(3, 3), [](const Question& question) { return question.topic.name == "trickle"; });
  std::vector<Duration> arrivals;
  for (const Event& event : history.events) {
    if (event.kind == Kind::asked && event.route == traces::Route::hold &&
        event.actor.role == Role::buyer) {
      arrivals.push_back(event.time);
    }
  }
  EXPECT_EQ(arrivals, (std::vector<Duration>{0s, 75s, 150s}));
}

TEST(World, ACrashAfterCommitLosesTheReplyButNotTheHold) {
  const History history = with_fault_at_commit("crash", 1);
  EXPECT_EQ(hold_replies_of(history), (std::vector{502, 201}));
  EXPECT_EQ(history.count(Kind::restarted), 1);
  EXPECT_NE(history.first(
                [](const Event& event) { return event.text == "crash-between-commit-and-reply"; }),
            history.events.end());
}

TEST(World, AResetBeforeCommitRollsBackAndOneAfterItDoesNot) {
  const auto booking_after = [](std::uint32_t form) {
    const History history = with_fault_at_commit("network", form);
    EXPECT_EQ(hold_replies_of(history), (std::vector{503, 201}));
    return history.first([](const Event& event) { return event.status == 201; })->booking;
  };
  EXPECT_EQ(booking_after(3), 2);  // The first booking's number was spent.
  EXPECT_EQ(booking_after(4), 1);
}

TEST(World, AFrozenInstanceAnswersOnlyAfterItsBuyerHasGivenUp) {
  const History history = with_fault_at_commit("pause", 1);
  EXPECT_EQ(hold_replies_of(history), (std::vector{0, 201}));
}

TEST(World, ABuyerIsAskedTheSameQuestionsWhoeverElseIsCast) {
  const auto plans_with = [](std::vector<std::uint32_t> cast) {
    std::set<std::uint64_t> plans;
    run_by(sale_of(3, 1),
           [&](const Question& question) {
             if (question.topic.name == "arrival") plans.insert(question.name.hash);
             return 0U;
           },
           {.cast = std::move(cast)});
    return plans;
  };
  const std::set<std::uint64_t> alone = plans_with({3});
  ASSERT_EQ(alone.size(), 1U);
  EXPECT_TRUE(plans_with({2, 3}).contains(*alone.begin()));
  EXPECT_FALSE(plans_with({1, 2}).contains(*alone.begin()));
}

TEST(World, EveryFaultFiresOnlyBeforeTheCalmAndNoQuestionIsAskedTwice) {
  Simulator simulator(sale_of(8, 4));
  std::set<Fault> fired;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    RandomChooser random(seed);
    ByRule chooser([&](const Question& question) { return random.choose(question); });
    History history;
    simulator.run(chooser, history,
                  {.mode = seed % 4 == 0 ? traces::TimeMode::untimed : traces::TimeMode::timed});
    ASSERT_EQ(history.events.back().kind, Kind::drained) << "seed " << seed;
    bool calm = false;
    for (const Event& event : history.events) {
      calm = calm || event.kind == Kind::faults_stopped;
      if (event.kind != Kind::fault) continue;
      EXPECT_FALSE(calm) << "seed " << seed;
      fired.insert(event.fault);
    }
  }
  for (auto fault = Fault::duplicate_webhook; fault <= Fault::redis_loss;
       fault = static_cast<Fault>(static_cast<int>(fault) + 1)) {
    EXPECT_TRUE(fired.contains(fault)) << name_of(fault);
  }
}

TEST(World, AFaultThatIsOffIsNeverAskedAbout) {
  Scenario scenario = sale_of(4, 2);
  scenario.faults.enabled = FaultSet().set(static_cast<std::size_t>(Fault::pause));
  std::set<std::string_view> topics;
  run_by(scenario, [&](const Question& question) {
    if (question.topic.nature == Nature::fault) topics.insert(question.topic.name);
    return 0U;
  });
  EXPECT_EQ(topics, std::set<std::string_view>{"pause"});
}

TEST(World, NeitherEarlierRunsNorRecordingChangeADigest) {
  const auto digest_of = [](Simulator& simulator, std::uint64_t seed, bool describe) {
    RandomChooser chooser(seed);
    History history;
    return simulator.run(chooser, history, {.describe = describe}).digest;
  };
  Simulator used(sale_of(8, 4));
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Simulator fresh(sale_of(8, 4));
    EXPECT_EQ(digest_of(used, seed, false), digest_of(fresh, seed, true)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace lastseat::sim

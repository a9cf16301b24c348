#include "model/spec/breadth_first.hpp"

#include <stdexcept>

#include <gmock/gmock.h>

#include "tests/model/spin.hpp"

namespace lastseat::model {
namespace {

using testing::ElementsAre;

// Explores with one command's outcome changed by `tamper(before, command, after)`.
template <class Tamper>
Counterexample counterexample_with(const Rules& rules, Tamper tamper) {
  const Specification specification(rules);
  ExplorationOptions options;
  options.apply = [&](const Sale& sale, Command command) {
    std::optional<Sale> next = specification.apply(sale, command);
    tamper(sale, command, next);
    return next;
  };
  return explore(specification, options).counterexample.value_or(Counterexample{});
}

// Lets one step succeed whether or not there is stock for it.
auto heedless(Step step) {
  return [=](const Sale& sale, Command command, std::optional<Sale>& next) {
    const std::optional<Life> life = after(sale.orders[command.order].life, command.step);
    if (next || command.step != step || !life) return;
    next = sale;
    next->orders[command.order].life = *life;
    if (step == Step::hold) next->orders[command.order].stock = command.stock;
  };
}

TEST(BreadthFirst, OneOrderForOneSeatHasTenStates) {
  // Unplaced; held and unpaid, paying or paid; sold; and ended with any of five kinds of funds.
  const Exploration exploration = explore(Specification({.buyers = 1}));
  EXPECT_TRUE(exploration.complete);
  EXPECT_EQ(exploration.states, 10U);
  EXPECT_EQ(exploration.resting_states, 4U);
  EXPECT_FALSE(exploration.counterexample);
}

TEST(BreadthFirst, SpinCountsTheSameStatesForSeats) {
  const Rules rules{.buyers = 1,
                    .orders_each = 2,
                    .seats = 4,
                    .max_group = 3,
                    .limit = 3,
                    .cancellation = true,
                    .ticket_refunds = true};
  const Exploration exploration = explore(Specification(rules));
  EXPECT_TRUE(exploration.complete);
  EXPECT_EQ(exploration.states, Spin(rules, "-O0").count_states(16));
}

TEST(BreadthFirst, SpinCountsTheSameStatesForCountedStock) {
  const Rules rules{.buyers = 3, .seats = 3, .max_group = 2, .counted = true, .cancellation = true};
  const Exploration exploration = explore(Specification(rules));
  EXPECT_TRUE(exploration.complete);
  EXPECT_EQ(exploration.states, Spin(rules, "-O0").count_states(16));
}

TEST(BreadthFirst, FindsTheShortestWayToHonourLateMoneyForATakenSeat) {
  const Specification specification({});
  const Counterexample found = counterexample_with({}, heedless(Step::honour));
  std::vector<std::string> story;
  story.reserve(found.commands.size());
  for (const Command command : found.commands) story.push_back(specification.describe(command));
  EXPECT_EQ(found.property, "no-double-hold");
  EXPECT_THAT(story,
              ElementsAre("buyer 1 holds A1", "buyer 1 starts to pay", "buyer 1 runs out of time",
                          "buyer 1 is charged", "buyer 2 holds A1", "buyer 1 gets tickets"));
}

TEST(BreadthFirst, FindsAHoldThatIgnoresTheStockOrTheLimit) {
  EXPECT_EQ(counterexample_with({.counted = true}, heedless(Step::hold)).property, "no-oversell");
  const Rules limited{.buyers = 1, .seats = 2, .max_group = 2, .limit = 1};
  EXPECT_EQ(counterexample_with(limited, heedless(Step::hold)).property, "buyer-limit");
}

TEST(BreadthFirst, FindsMoneyThatIsNeverRefunded) {
  const auto never_refund = [](const Sale&, Command command, std::optional<Sale>& next) {
    if (command.step == Step::refund) next.reset();
  };
  EXPECT_EQ(counterexample_with({}, never_refund).property, "money-settled");
}

TEST(BreadthFirst, FindsTicketsGivenForNothing) {
  const auto take_nothing = [](const Sale&, Command command, std::optional<Sale>& next) {
    if (next && command.step == Step::charge) next->orders[command.order].balance = 0;
  };
  EXPECT_EQ(counterexample_with({}, take_nothing).property, "paid-before-ticket");
}

TEST(BreadthFirst, FindsASeatThatExpiryForgets) {
  const auto keep_seat = [](const Sale& sale, Command command, std::optional<Sale>& next) {
    if (next && command.step == Step::expire) next->taken = sale.taken;
  };
  const Counterexample found = counterexample_with({}, keep_seat);
  EXPECT_EQ(found.property, "no-stranded-seat");
  EXPECT_EQ(found.commands.size(), 2U);
}

TEST(BreadthFirst, ASearchThatIsStoppedIsNotComplete) {
  const Exploration exploration =
      explore(Specification({.buyers = 4, .seats = 4}),
              {.go_on = [](const Exploration& so_far) { return so_far.states < 1000; }});
  EXPECT_FALSE(exploration.complete);
  EXPECT_GE(exploration.states, 1000U);
}

TEST(BreadthFirst, RefusesBoundsThatItsStatesCannotHold) {
  EXPECT_THROW(Specification({.seats = 17}), std::invalid_argument);
  EXPECT_THROW(Specification({.buyers = 13}), std::invalid_argument);
  EXPECT_THROW(explore(Specification({.buyers = 12, .seats = 16})), std::invalid_argument);
}

}  // namespace
}  // namespace lastseat::model

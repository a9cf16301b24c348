#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include "model/spec/lifecycle.hpp"

namespace lastseat::model {

// A bit for each seat. Of counted stock, only how many bits are set matters.
using Stock = std::uint16_t;

inline constexpr std::uint32_t most_seats = 16;
inline constexpr std::uint32_t most_orders = 12;
// Of counted stock: as many as all orders together could ask for.
inline constexpr std::uint32_t most_units = most_seats * most_orders;

constexpr int size_of(Stock stock) { return std::popcount(stock); }

// The terms and the size of a sale.
struct Rules {
  std::uint32_t buyers = 2;
  std::uint32_t orders_each = 1;
  std::uint32_t seats = 1;
  std::uint32_t max_group = 1;  // Adjacent seats, or units.
  std::uint32_t limit = 0;
  bool counted = false;
  bool cancellation = false;
  bool ticket_refunds = false;

  std::uint32_t orders() const { return buyers * orders_each; }
  std::uint32_t buyer_of(std::uint32_t order) const { return order / orders_each; }
};

struct Sale {
  struct Order {
    Life life;
    std::int8_t balance = 0;  // The buyer's money that the seller has, in tickets' worth.
    Stock stock = 0;          // What it asked for, less any tickets refunded singly.
  };

  std::array<Order, most_orders> orders;
  std::uint16_t taken = 0;  // The seats that are not for sale, or the number of such units.
  bool cancelled = false;
};

struct Command {
  Step step = Step::hold;
  std::uint32_t order = 0;
  Stock stock = 0;  // What to hold, or which tickets to revoke.
};

// The sequential specification: one sale, one step at a time, with nothing going wrong.
class Specification {
 public:
  // Throws std::invalid_argument if a Sale cannot hold a sale of this size.
  explicit Specification(const Rules& rules);

  const Rules& rules() const { return rules_; }

  // The sale after the command, or nothing if the command is refused.
  std::optional<Sale> apply(const Sale& sale, Command command) const;

  // Calls `visit` with each command that the state of its order allows, for `apply` to rule on.
  template <class Visit>
  void for_each_command(const Sale& sale, Visit visit) const {
    if (!sale.cancelled) visit(Command{Step::cancel_event});
    for (std::uint32_t index = 0; index < rules_.orders(); ++index) {
      const Sale::Order& order = sale.orders[index];
      if (order.life.phase == Phase::unplaced) {
        for_each_group([&](Stock group) { visit(Command{Step::hold, index, group}); });
      } else if (order.life.phase == Phase::sold) {
        visit(Command{Step::revoke, index, order.stock});
        for_each_part(order.stock, [&](Stock part) { visit(Command{Step::revoke, index, part}); });
      } else {
        for (const Step step : {Step::expire, Step::release, Step::pay, Step::decline, Step::charge,
                                Step::honour, Step::turn_down, Step::refund}) {
          if (after(order.life, step)) visit(Command{step, index});
        }
      }
    }
  }

  std::string describe(Command command) const;

 private:
  template <class Visit>
  void for_each_group(Visit visit) const {
    for (std::uint32_t size = 1; size <= rules_.max_group && size <= rules_.seats; ++size) {
      const std::uint32_t last = rules_.counted ? 0 : rules_.seats - size;
      for (std::uint32_t first = 0; first <= last; ++first) {
        visit(static_cast<Stock>(((1U << size) - 1) << first));
      }
    }
  }

  // Each single ticket of a group. Units are all alike, so the highest stands for any.
  template <class Visit>
  void for_each_part(Stock group, Visit visit) const {
    if (std::has_single_bit(group)) return;
    for (Stock rest = group; rest != 0;) {
      const Stock ticket = std::bit_floor(rest);
      visit(ticket);
      rest = rules_.counted ? 0 : rest ^ ticket;
    }
  }

  bool take(Sale& sale, std::uint32_t order, Stock stock) const;
  void give_back(Sale& sale, Stock stock) const;

  Rules rules_;
};

}  // namespace lastseat::model

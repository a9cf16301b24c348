#include "model/spec/specification.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include <fmt/core.h>

#include "model/facts/names.hpp"

namespace lastseat::model {

Specification::Specification(const Rules& rules) : rules_(rules) {
  const std::uint32_t most = rules.counted ? most_units : most_seats;
  if (rules.seats < 1 || rules.seats > most) {
    throw std::invalid_argument(fmt::format("the specification takes 1 to {} {}, not {}", most,
                                            rules.counted ? "units" : "seats", rules.seats));
  }
  if (std::min(rules.max_group, rules.seats) > most_seats) {
    throw std::invalid_argument(
        fmt::format("the specification takes groups of up to {}", most_seats));
  }
  const std::uint64_t orders = std::uint64_t{rules.buyers} * rules.orders_each;
  if (orders < 1 || orders > most_orders) {
    throw std::invalid_argument(
        fmt::format("the specification takes 1 to {} orders in all, not {}", most_orders, orders));
  }
}

std::optional<Sale> Specification::apply(const Sale& sale, Command command) const {
  Sale next = sale;
  if (command.step == Step::cancel_event) {
    next.cancelled = true;
    return rules_.cancellation ? std::optional(next) : std::nullopt;
  }
  Sale::Order& order = next.orders[command.order];
  const std::optional<Life> life = after(order.life, command.step);
  if (!life) return std::nullopt;

  switch (command.step) {
    case Step::hold: order.stock = command.stock; break;
    case Step::charge: order.balance = static_cast<std::int8_t>(size_of(order.stock)); break;
    case Step::refund: order.balance = 0; break;
    case Step::honour:
      if (sale.cancelled) return std::nullopt;
      break;
    case Step::revoke:
      if (!rules_.ticket_refunds && !sale.cancelled) return std::nullopt;
      if (command.stock == order.stock) break;
      // Part of an order is refunded on the spot, and the rest stays sold.
      if (!rules_.ticket_refunds) return std::nullopt;
      order.stock ^= command.stock;
      order.balance = static_cast<std::int8_t>(order.balance - size_of(command.stock));
      give_back(next, command.stock);
      return next;
    default: break;
  }

  if (occupies_stock(*life) && !occupies_stock(order.life)) {
    if (!take(next, command.order, order.stock)) return std::nullopt;
  } else if (occupies_stock(order.life) && !occupies_stock(*life)) {
    give_back(next, order.stock);
  }
  order.life = *life;
  return next;
}

bool Specification::take(Sale& sale, std::uint32_t order, Stock stock) const {
  if (sale.cancelled) return false;
  if (rules_.limit > 0) {
    int units = size_of(stock);
    const std::uint32_t first = rules_.buyer_of(order) * rules_.orders_each;
    for (std::uint32_t own = first; own < first + rules_.orders_each; ++own) {
      if (occupies_stock(sale.orders[own].life)) units += size_of(sale.orders[own].stock);
    }
    if (static_cast<std::uint32_t>(units) > rules_.limit) return false;
  }
  if (rules_.counted) {
    sale.taken = static_cast<std::uint16_t>(sale.taken + size_of(stock));
    return sale.taken <= rules_.seats;
  }
  if ((sale.taken & stock) != 0) return false;
  sale.taken |= stock;
  return true;
}

void Specification::give_back(Sale& sale, Stock stock) const {
  sale.taken = static_cast<std::uint16_t>(rules_.counted ? sale.taken - size_of(stock)
                                                         : sale.taken & ~stock);
}

std::string Specification::describe(Command command) const {
  const Names names;
  std::string who = names.buyer(rules_.buyer_of(command.order) + 1);
  if (rules_.orders_each > 1)
    who += fmt::format(" (order {})", command.order % rules_.orders_each + 1);
  std::vector<std::uint32_t> seats;
  for (std::uint32_t seat = 0; seat < rules_.seats && !rules_.counted; ++seat) {
    if ((command.stock >> seat & 1) != 0) seats.push_back(seat + 1);
  }
  const std::string stock = names.stock(seats, size_of(command.stock));
  switch (command.step) {
    case Step::hold: return who + " holds " + stock;
    case Step::expire: return who + " runs out of time";
    case Step::release: return who + " gives up the hold";
    case Step::pay: return who + " starts to pay";
    case Step::decline: return who + " is declined";
    case Step::charge: return who + " is charged";
    case Step::honour: return who + " gets tickets";
    case Step::turn_down: return who + " has paid too late";
    case Step::revoke: return "the organiser takes " + stock + " back from " + who;
    case Step::refund: return who + " is refunded";
    case Step::cancel_event: break;
  }
  return "the organiser cancels the event";
}

}  // namespace lastseat::model

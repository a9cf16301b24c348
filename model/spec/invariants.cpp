#include "model/spec/invariants.hpp"

#include <algorithm>

namespace lastseat::model {

bool applies(std::string_view invariant, const Rules& rules) {
  if (invariant == "no-double-sale" || invariant == "no-double-hold") {
    return !rules.counted && rules.orders() > 1;
  }
  // A bound is tested only if buyers can ask for more than it allows.
  const std::uint32_t wanted_each = rules.orders_each * std::min(rules.max_group, rules.seats);
  if (invariant == "no-oversell") {
    const std::uint32_t allowed =
        rules.limit > 0 ? std::min(wanted_each, rules.limit) : wanted_each;
    return rules.counted && rules.buyers * allowed > rules.seats;
  }
  return invariant != "buyer-limit" ||
         (rules.limit > 0 && std::min(wanted_each, rules.seats) > rules.limit);
}

std::string_view broken_invariant(const Sale& sale, const Rules& rules, bool at_rest) {
  Stock occupied = 0;
  Stock sold = 0;
  std::uint32_t units = 0;
  std::uint32_t buyers_units = 0;
  for (std::uint32_t index = 0; index < rules.orders(); ++index) {
    const Sale::Order& order = sale.orders[index];
    const bool is_sold = order.life.phase == Phase::sold;
    if (rules.limit > 0 && index % rules.orders_each == 0) buyers_units = 0;
    if (is_sold && order.balance != size_of(order.stock)) return "paid-before-ticket";
    if (at_rest && order.balance != (is_sold && !sale.cancelled ? size_of(order.stock) : 0)) {
      return "money-settled";
    }
    if (!occupies_stock(order.life)) continue;
    if (!rules.counted && (occupied & order.stock) != 0) {
      return is_sold && (sold & order.stock) != 0 ? "no-double-sale" : "no-double-hold";
    }
    occupied |= order.stock;
    if (is_sold) sold |= order.stock;
    units += size_of(order.stock);
    buyers_units += size_of(order.stock);
    if (rules.limit > 0 && buyers_units > rules.limit) return "buyer-limit";
  }
  if (rules.counted && units > rules.seats) return "no-oversell";
  if (at_rest && sale.taken != (rules.counted ? units : sold)) return "no-stranded-seat";
  return {};
}

}  // namespace lastseat::model

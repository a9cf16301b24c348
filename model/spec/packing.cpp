#include "model/spec/packing.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include <fmt/core.h>

namespace lastseat::model {
namespace {

constexpr std::uint32_t phase_bits = 2;
constexpr std::uint32_t funds_bits = 3;

std::uint32_t take_bits(std::uint32_t& bits, std::uint32_t count) {
  const std::uint32_t field = bits & ((1U << count) - 1);
  bits >>= count;
  return field;
}

}  // namespace

Packing::Packing(const Rules& rules)
    : orders_(rules.orders()),
      stock_bits_(rules.counted ? std::min(rules.max_group, rules.seats) : rules.seats),
      balance_bits_(std::bit_width(std::min(rules.max_group, rules.seats))),
      order_bits_(phase_bits + funds_bits + balance_bits_ + stock_bits_) {
  const std::uint32_t taken_bits = rules.counted ? std::bit_width(rules.seats) : rules.seats;
  if (1 + taken_bits + orders_ * order_bits_ > 128) {
    throw std::invalid_argument(fmt::format(
        "{} orders for {} seats are too many to search; lower either", orders_, rules.seats));
  }
}

PackedSale Packing::pack(const Sale& sale) const {
  PackedSale packed = std::uint32_t{sale.taken} << 1 | (sale.cancelled ? 1U : 0U);
  for (std::uint32_t index = 0; index < orders_; ++index) {
    const Sale::Order& order = sale.orders[index];
    std::uint32_t bits = order.stock;
    bits = bits << balance_bits_ | static_cast<std::uint8_t>(order.balance);
    bits = bits << funds_bits | static_cast<std::uint32_t>(order.life.funds);
    bits = bits << phase_bits | static_cast<std::uint32_t>(order.life.phase);
    packed = packed << order_bits_ | bits;
  }
  return packed;
}

Sale Packing::unpack(PackedSale packed) const {
  Sale sale;
  for (std::uint32_t index = orders_; index-- > 0; packed >>= order_bits_) {
    auto bits = static_cast<std::uint32_t>(packed);
    Sale::Order& order = sale.orders[index];
    order.life.phase = static_cast<Phase>(take_bits(bits, phase_bits));
    order.life.funds = static_cast<Funds>(take_bits(bits, funds_bits));
    order.balance = static_cast<std::int8_t>(take_bits(bits, balance_bits_));
    order.stock = static_cast<Stock>(take_bits(bits, stock_bits_));
  }
  sale.cancelled = (packed & 1) != 0;
  sale.taken = static_cast<std::uint16_t>(packed >> 1);
  return sale;
}

}  // namespace lastseat::model

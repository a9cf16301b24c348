#include "impl/wire/charge_limits.hpp"

#include <cstdint>
#include <map>

#include <fmt/core.h>

#include "impl/wire/bad_message.hpp"

namespace lastseat::impl::live {

namespace {

// These currencies are written with digits that Stripe cannot charge.
std::int64_t charge_step(std::string_view currency) {
  static const std::map<std::string_view, std::int64_t> steps{
      {"bhd", 10}, {"jod", 10}, {"kwd", 10}, {"omr", 10}, {"tnd", 10}, {"isk", 100}};
  const auto found = steps.find(currency);
  return found == steps.end() ? 1 : found->second;
}

}  // namespace

Money smallest_charge(std::string_view currency) {
  static const std::map<std::string_view, std::int64_t> unusual{
      {"aed", 200},    {"czk", 1500}, {"dkk", 250}, {"gbp", 30},  {"hkd", 400},
      {"huf", 17'500}, {"mxn", 1000}, {"myr", 200}, {"nok", 300}, {"pln", 200},
      {"ron", 200},    {"sek", 300},  {"thb", 1000}};
  const auto found = unusual.find(currency);
  return Money{found == unusual.end() ? 50 : found->second};
}

void check_price(Money price, std::string_view currency) {
  if (const Money least = smallest_charge(currency); price < least) {
    throw BadMessage(
        400, "bad_price",
        fmt::format("\"price\" must be at least {}, the least that Stripe charges in {}",
                    number(least), currency));
  }
  if (const std::int64_t step = charge_step(currency); number(price) % step != 0) {
    throw BadMessage(400, "bad_price",
                     fmt::format("\"price\" must be a multiple of {} for Stripe to charge it in {}",
                                 step, currency));
  }
}

}  // namespace lastseat::impl::live

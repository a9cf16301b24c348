#include "impl/routes/validation.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <utf8.h>

namespace lastseat::impl {

namespace {

constexpr std::size_t longest_name = 255;
constexpr std::size_t longest_seat_code = 64;
constexpr std::int64_t largest_group = 100;
constexpr std::int64_t largest_count = 1'000'000'000;
constexpr std::size_t most_seats = 1'000'000;
constexpr std::int64_t highest_price = 99'999'999;
constexpr Duration longest_term = std::chrono::days(366);

// The database would refuse bytes that are not UTF-8.
bool is_plain_text(std::string_view text, std::size_t longest = longest_name) {
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  return text.size() <= longest && std::ranges::none_of(text, is_control) && utf8::is_valid(text);
}

std::string_view seat_codes_error(const std::vector<std::string>& codes) {
  for (const std::string& code : codes) {
    if (code.empty() || !is_plain_text(code, longest_seat_code)) return "bad_seat_code";
  }
  if (codes.size() < 2) return {};
  std::vector<std::string_view> sorted(codes.begin(), codes.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end() ? "" : "repeated_seat";
}

std::string_view hold_error(const HoldRequest& hold) {
  if (hold.quantity < 0) return "bad_quantity";
  if (hold.seat_codes.empty() == (hold.quantity == 0)) return "seats_or_quantity_required";
  if (std::max<std::int64_t>(std::ssize(hold.seat_codes), hold.quantity) > largest_group) {
    return "too_many_seats";
  }
  return seat_codes_error(hold.seat_codes);
}

template <class... Bodies>
bool is_one_of(const Request& request) {
  return (std::holds_alternative<Bodies>(request.body) || ...);
}

}  // namespace

std::string_view validation_error(const NewEvent& event) {
  const auto within = [](auto value, auto least, auto most) {
    return value >= least && value <= most;
  };
  if (!within(number(event.event), 0, largest_count)) return "bad_event_id";
  if (!within(event.capacity, 0, largest_count)) return "bad_capacity";
  if (event.seat_codes.empty() == (event.capacity == 0)) return "seats_or_capacity_required";
  if (event.seat_codes.size() > most_seats) return "too_many_seats";
  if (!within(number(event.price), 1, highest_price)) return "bad_price";
  if (!within(event.hold_for, Duration(1), longest_term)) return "bad_hold_for";
  if (!within(event.limit, 0, largest_count)) return "bad_limit";
  if (!within(event.map_lag, Duration(0), longest_term)) return "bad_map_lag";
  if (!within(event.room_size, 0, largest_count)) return "bad_room_size";
  if (!within(event.room_lease, Duration(1), longest_term)) return "bad_room_lease";
  return seat_codes_error(event.seat_codes);
}

std::string_view validation_error(const Request& request) {
  if (const auto* event = std::get_if<NewEvent>(&request.body)) return validation_error(*event);
  if (const auto* webhook = std::get_if<Webhook>(&request.body))
    return webhook->forged ? "bad_signature" : "";
  if (is_one_of<SeatMapRequest, CancelEventRequest, RefundTicketRequest>(request)) {
    return {};
  }
  if (request.user.empty()) return "user_required";
  if (!is_plain_text(request.user)) return "bad_user";
  if (!is_plain_text(request.idempotency_key)) return "bad_idempotency_key";
  if (const auto* hold = std::get_if<HoldRequest>(&request.body)) return hold_error(*hold);
  if (const auto* payment = std::get_if<PaymentRequest>(&request.body)) {
    if (!is_plain_text(payment->payment_method)) return "bad_payment_method";
  }
  return {};
}

}  // namespace lastseat::impl

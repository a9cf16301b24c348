#include "model/facts/names.hpp"

#include "traces/support/text.hpp"

namespace lastseat::model {
namespace {

std::string own_name(const std::vector<std::string>& names, std::int64_t number) {
  const bool listed = number >= 1 && static_cast<std::size_t>(number) <= names.size();
  return listed ? names[static_cast<std::size_t>(number - 1)] : std::to_string(number);
}

}  // namespace

std::string Names::seat(std::uint32_t number) const {
  return own_seats.empty() ? traces::seat_name(number) : own_name(own_seats, number);
}

std::string Names::seats(std::span<const std::uint32_t> numbers) const {
  std::string text;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) text += i + 1 == numbers.size() ? " and " : ", ";
    text += seat(numbers[i]);
  }
  return text;
}

std::string Names::buyer(std::uint32_t number) const {
  if (number == traces::stranger && own_buyers.empty()) return "a stranger";
  return number == 0 ? "an unknown buyer" : "buyer " + own_name(own_buyers, number);
}

std::string Names::booking(std::int64_t id) const {
  return "booking " + own_name(own_bookings, id);
}

std::string Names::ticket(std::int64_t id) const { return "ticket " + own_name(own_tickets, id); }

std::string Names::stock(std::span<const std::uint32_t> numbers, std::int64_t units) const {
  return numbers.empty() ? count_text(units, "unit") : seats(numbers);
}

std::string Names::request(const traces::Event& event) const {
  using enum traces::Route;
  const std::string whose = buyer(event.buyer) + "'s request";
  switch (event.route) {
    case hold: return whose + " to hold " + stock(event.seats, event.quantity);
    case booking: return whose + " to see " + this->booking(event.booking);
    case release: return whose + " to release " + this->booking(event.booking);
    case pay: return whose + " to pay for " + this->booking(event.booking);
    case come_back: return buyer(event.buyer) + "'s return to " + this->booking(event.booking);
    case seat_map: return whose + " for the seat map";
    case queue: return whose + " to the waiting room";
    case cancel_event: return "the organiser's request to cancel the event";
    case refund_ticket: return "the organiser's request to refund " + ticket(event.ticket);
    case none: break;
  }
  return "a request";
}

std::string count_text(std::int64_t count, std::string_view noun) {
  return traces::count_of(static_cast<std::uint64_t>(count), noun);
}

}  // namespace lastseat::model

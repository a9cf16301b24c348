#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "traces/history/history.hpp"
#include "traces/history/line_kinds.hpp"
#include "traces/history/timestamp.hpp"
#include "traces/names.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

boost::json::array seat_names(const std::vector<std::uint32_t>& seats) {
  boost::json::array names;
  for (const std::uint32_t seat : seats) names.emplace_back(seat_name(seat));
  return names;
}

boost::json::object sale_line(const Terms& terms) {
  // Rounded up, so that no promise becomes stricter than it was.
  const auto ms = [](Time span) {
    return std::chrono::ceil<std::chrono::milliseconds>(span).count();
  };
  boost::json::object line{{"kind", "sale"},
                           {"schema_version", history_format_version},
                           {"price", terms.price},
                           {"hold_for_ms", ms(terms.hold_for)},
                           {"limit", terms.limit},
                           {"release_on_decline", terms.release_on_decline},
                           {"map_lag_ms", ms(terms.map_lag)},
                           {"room_size", terms.room_size},
                           {"room_lease_ms", ms(terms.room_lease)},
                           {"buyers_pay", terms.buyers_pay}};
  if (!terms.currency.empty()) line["currency"] = valid_utf8(terms.currency);
  if (terms.no_holds) line["no_holds"] = true;
  if (terms.no_deadlines) line["no_deadlines"] = true;
  if (terms.implied_tickets) line["implied_tickets"] = true;
  if (terms.counted) {
    line["capacity"] = terms.seats;
  } else {
    std::vector<std::uint32_t> seats(terms.seats);
    std::iota(seats.begin(), seats.end(), 1);
    line["seats"] = seat_names(seats);
  }
  return line;
}

boost::json::object event_line(const Event& event, const LineKind& kind, Time opening) {
  boost::json::object line{{"time", iso_timestamp(opening + event.time)}, {"kind", kind.name}};
  const auto number = [&](std::string_view key, std::int64_t value, bool always = false) {
    if (value != 0 || always || std::ranges::count(kind.needs, key) > 0) line[key] = value;
  };
  const auto id = [&](std::string_view key, std::uint64_t value) {
    if (value != 0 || std::ranges::count(kind.needs, key) > 0) line[key] = hex(value);
  };
  if (event.kind == Kind::fault) line["fault"] = name_of(event.fault);
  if (event.route != Route::none) line["route"] = stored_name(event.route);
  if (event.origin != Origin::own) line["origin"] = stored_name(event.origin);
  number("status", event.status, event.kind == Kind::webhook_answered);
  if (event.standing != Standing::unsaid) line["standing"] = stored_name(event.standing);
  number("buyer", event.buyer);
  // The provider may take money for a booking that nobody knows, which must still be judged.
  number("booking", event.booking, kind.role == Role::provider && event.origin == Origin::own);
  number("ticket", event.ticket);
  if (!event.seats.empty()) line["seats"] = seat_names(event.seats);
  number("quantity", event.quantity);
  number("amount", event.amount);
  number("place", event.place);
  if (event.deadline != Time{} || event.status == 201) {
    line[event.kind == Kind::fault ? "until" : "expires"] = iso_timestamp(opening + event.deadline);
  }
  if (!event.text.empty())
    line[std::ranges::count(kind.may_have, "currency") > 0 ? "currency" : "text"] =
        valid_utf8(event.text);
  // On a fault's line, "request" means that the fault hit the buyer's link to the service.
  if (event.kind != Kind::fault || event.actor.role == Role::world) id("request", event.task);
  id("key", event.key);
  id("payment", event.payment);
  id("refund", event.refund);
  return line;
}

}  // namespace

std::string to_json_lines(const Terms& terms, std::span<const Event> events,
                          std::chrono::sys_time<Time> opening) {
  std::string text = boost::json::serialize(sale_line(terms)) + '\n';
  std::size_t sequence = 0;
  for (const Event& event : events) {
    const auto* kind = std::ranges::find_if(line_kinds, [&](const LineKind& candidate) {
      return candidate.kind == event.kind && candidate.route == Route::none;
    });
    if (kind == line_kinds.end() || (event.second_event && concerns_one_sale(event.kind))) continue;
    boost::json::object line = event_line(event, *kind, opening.time_since_epoch());
    line["sequence"] = ++sequence;
    text += boost::json::serialize(line) + '\n';
  }
  return text;
}

}  // namespace lastseat::traces

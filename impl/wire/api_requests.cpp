#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>

#include "impl/ports/time_text.hpp"
#include "impl/wire/api.hpp"
#include "impl/wire/charge_limits.hpp"
#include "impl/wire/json_fields.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace json = boost::json;
using namespace std::chrono_literals;

namespace {

using RequestBody = decltype(Request::body);

constexpr std::int64_t most_units = 1'000'000;
constexpr Duration longest_term = 30 * 24h;

std::string checked_name(std::string_view text, std::string_view what) {
  if (!is_name(text)) {
    throw BadMessage(std::string(what) + " must be 1 to 255 bytes of UTF-8 text, on one line");
  }
  return std::string(text);
}

std::vector<std::string> seat_codes_of(const JsonFields& fields) {
  std::vector<std::string> codes;
  for (const json::value& code : fields.list("seatCodes")) {
    if (!code.is_string()) throw BadMessage("\"seatCodes\" must be a list of strings");
    codes.push_back(checked_name(code.get_string(), "a seat's code"));
  }
  if (codes.empty()) throw BadMessage("\"seatCodes\" is empty");
  std::vector<std::string_view> sorted(codes.begin(), codes.end());
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw BadMessage("\"seatCodes\" has " + std::string(*twice) + " twice");
  }
  return codes;
}

RequestBody decode_hold(std::int64_t /*id*/, std::string_view body) {
  const json::object object = parse_json_object(body);
  const JsonFields fields(object);
  HoldRequest hold{.event = EventId{fields.integer("eventId", 1)}};
  if (std::ranges::count(
          std::array{fields.has("seatCode"), fields.has("seatCodes"), fields.has("quantity")},
          true) != 1) {
    throw BadMessage(R"(give one of "seatCode", "seatCodes" and "quantity")");
  }
  if (fields.has("seatCode")) {
    hold.seat_codes.push_back(checked_name(fields.text("seatCode"), "a seat's code"));
  } else if (fields.has("seatCodes")) {
    hold.seat_codes = seat_codes_of(fields);
  } else {
    hold.quantity = fields.integer("quantity", 1, most_units);
  }
  return hold;
}

RequestBody decode_pay(std::int64_t id, std::string_view body) {
  PaymentRequest pay{.booking = BookingId{id}};
  if (body.empty()) return pay;
  const json::object object = parse_json_object(body);
  if (const JsonFields fields(object); fields.has("paymentMethod")) {
    pay.payment_method = checked_name(fields.text("paymentMethod"), "\"paymentMethod\"");
  }
  return pay;
}

Duration term_of(const JsonFields& fields, std::string_view name, Duration least = 1ms) {
  std::string cause;
  try {
    const json::string* text = fields.at(name).if_string();
    const Duration span = text != nullptr ? parse_span(*text) : Duration::max();
    if (span >= least && span <= longest_term) return span;
  } catch (const std::invalid_argument& malformed) {
    cause = std::string(": this one ") + malformed.what();
  }
  throw BadMessage("\"" + std::string(name) + R"(" must be a duration such as "90s" or "10m", )" +
                   "from " + format_span(least) + " to " + format_span(longest_term) + cause);
}

bool releases_on_decline(const std::string& word) {
  if (word != "keep" && word != "release") {
    throw BadMessage(R"("onDecline" must be "keep" or "release")");
  }
  return word == "release";
}

// A misspelt term would otherwise put an event on sale with the default in its place.
RequestBody decode_event(std::int64_t /*id*/, std::string_view body) {
  const json::object object = parse_json_object(body);
  const JsonFields fields(object);
  NewEvent event;
  for (const auto& field : object) {
    const std::string_view name = field.key();
    if (field.value().is_null()) continue;
    if (name == "eventId") {
      event.event = EventId{fields.integer(name, 1)};
    } else if (name == "seatCodes") {
      event.seat_codes = seat_codes_of(fields);
    } else if (name == "capacity") {
      event.capacity = fields.integer(name, 1, most_units);
    } else if (name == "price") {
      event.price = Money{fields.integer(name, 1, number(largest_charge))};
    } else if (name == "holdFor") {
      event.hold_for = term_of(fields, name);
    } else if (name == "limit") {
      event.limit = fields.integer(name, 0, most_units);
    } else if (name == "onDecline") {
      event.release_on_decline = releases_on_decline(fields.text(name));
    } else if (name == "mapLag") {
      event.map_lag = term_of(fields, name, 0s);
    } else if (name == "roomSize") {
      event.room_size = fields.integer(name, 0, most_units);
    } else if (name == "roomLease") {
      event.room_lease = term_of(fields, name);
    } else {
      throw BadMessage("unknown field \"" + std::string(name) +
                       "\"; an event has eventId, seatCodes, capacity, price, holdFor, limit, "
                       "onDecline, mapLag, roomSize and roomLease");
    }
  }
  if (event.seat_codes.empty() == (event.capacity == 0)) {
    throw BadMessage(R"(give one of "seatCodes" and "capacity")");
  }
  return event;
}

template <class Body, class Id>
RequestBody only_id(std::int64_t id, std::string_view /*body*/) {
  return Body{Id{id}};
}

struct ApiRoute {
  std::string_view method;
  std::string_view pattern;  // {} stands for an id.
  bool needs_user;
  RequestBody (*decode)(std::int64_t id, std::string_view body);

  // The id in the path, 0 if the route has none, or nothing if the path is another route's.
  std::optional<std::int64_t> match(std::string_view path) const {
    const std::size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) {
      return path == pattern ? std::optional<std::int64_t>(0) : std::nullopt;
    }
    const std::string_view tail = pattern.substr(hole + 2);
    if (path.size() <= hole + tail.size() || !path.starts_with(pattern.substr(0, hole)) ||
        !path.ends_with(tail)) {
      return std::nullopt;
    }
    return parse_digits(path.substr(hole, path.size() - hole - tail.size()));
  }
};

constexpr auto api_routes = std::to_array<ApiRoute>({
    {"POST", "/api/bookings/holds", true, decode_hold},
    {"GET", "/api/bookings/{}", true, only_id<BookingRequest, BookingId>},
    {"DELETE", "/api/bookings/{}", true, only_id<ReleaseRequest, BookingId>},
    {"POST", "/api/bookings/{}/payment", true, decode_pay},
    {"POST", "/api/bookings/{}/return", true, only_id<ReturnRequest, BookingId>},
    {"GET", "/api/events/{}/seats", false, only_id<SeatMapRequest, EventId>},
    {"POST", "/api/events/{}/queue", true, only_id<QueueRequest, EventId>},
    {"POST", "/api/admin/events", false, decode_event},
    {"POST", "/api/admin/events/{}/cancel", false, only_id<CancelEventRequest, EventId>},
    {"POST", "/api/admin/tickets/{}/refund", false, only_id<RefundTicketRequest, TicketId>},
});

// A repeated header is refused: one copy could be forged by the client, beside the gateway's.
std::string single_header(const HttpRequest& request, std::string_view name) {
  const std::size_t count = request.headers.count(name);
  if (count > 1) throw BadMessage("the " + std::string(name) + " header is given twice");
  const std::string_view value = request.headers.get(name);
  return value.empty() ? "" : checked_name(value, name);
}

}  // namespace

Request decode_request(const HttpRequest& request) {
  std::string allowed;
  for (const ApiRoute& candidate : api_routes) {
    const std::optional<std::int64_t> id = candidate.match(request.path());
    if (!id) continue;
    if (candidate.method != request.method) {
      if (!allowed.empty()) allowed += ", ";
      allowed += candidate.method == "GET" ? "GET, HEAD" : candidate.method;
      continue;
    }

    std::string user = single_header(request, "X-User-Id");
    if (candidate.needs_user && user.empty()) {
      throw BadMessage(401, "no_user", "the X-User-Id header is missing",
                       {{"WWW-Authenticate", R"(X-User-Id realm="buyers")"}});
    }
    std::string key = single_header(request, "Idempotency-Key");
    return {std::move(user), std::move(key), candidate.decode(*id, request.body)};
  }
  if (!allowed.empty()) throw wrong_method(allowed);
  throw BadMessage(404, "not_found", "there is no such route");
}

}  // namespace lastseat::impl::live

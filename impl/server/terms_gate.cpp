#include "impl/server/terms_gate.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "impl/http/event_loop.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/service/replies.hpp"
#include "impl/wire/charge_limits.hpp"

namespace lastseat::impl::live {

namespace {

// Nothing for a request that neither changes nor offers anything.
std::optional<EventOf> subject_of(const Request& request) {
  return std::visit(
      []<class Body>(const Body& body) -> std::optional<EventOf> {
        if constexpr (std::is_same_v<Body, BookingRequest> || std::is_same_v<Body, NewEvent>) {
          return std::nullopt;
        } else if constexpr (std::is_same_v<Body, Webhook>) {
          return EventOf{.booking = std::max(body.payment.booking, body.refund.booking)};
        } else if constexpr (requires { body.booking; }) {
          return EventOf{.booking = body.booking};
        } else if constexpr (requires { body.ticket; }) {
          return EventOf{.ticket = body.ticket};
        } else {
          return EventOf{.event = body.event};
        }
      },
      request.body);
}

// A hold that could never be paid for would only keep its seats from others.
std::optional<Response> refuse_if_unpayable(const Request& request, std::int64_t price) {
  const auto* hold = std::get_if<HoldRequest>(&request.body);
  if (hold == nullptr) return std::nullopt;
  const std::int64_t quantity =
      std::max<std::int64_t>(std::ssize(hold->seat_codes), hold->quantity);
  if (price * quantity <= number(largest_charge)) return std::nullopt;
  return reply(400, "amount_too_large");
}

// The kinds of stock in the database, as far as they are recorded.
Task<std::set<std::string>> stored_stock(Database& database) {
  const Result found =
      co_await database.run("SELECT stock FROM events WHERE stock IS NOT NULL GROUP BY stock");
  std::set<std::string> kinds;
  for (const Row row : found.rows()) kinds.insert(row.text(0));
  co_return kinds;
}

}  // namespace

Task<void> require_terms(Database& database, const ServerTerms& server) {
  const Result ids = co_await database.run("SELECT id FROM events ORDER BY id");
  std::vector<EventTerms> events;
  for (const Row row : ids.rows()) {
    const EventOf which{.event = EventId{row.integer(0)}};
    std::optional<EventTerms> terms = co_await find_terms(database, which, server);
    if (terms) events.push_back(std::move(*terms));
  }

  // An earlier release let a database have several kinds of stock, which no flags could satisfy.
  const bool has_own_stock = std::ranges::count(events, server.stock, &EventTerms::stock) > 0;
  std::set<std::string> named;
  std::vector<std::string> faults;
  for (const EventTerms& terms : events) {
    for (const std::string& need : terms.unmet_by(server)) {
      const std::string fault = fmt::format("event {} {}", number(terms.event), need);
      if (has_own_stock && terms.stock != server.stock) {
        log_line("warning: " + fault + ", so this server does not sell it");
      } else if (named.insert(need).second) {
        faults.push_back(fault);
      }
    }
  }
  if (faults.empty()) co_return;
  throw std::runtime_error(
      fmt::format("these flags would change a sale in the database: {}", fmt::join(faults, "; ")));
}

Task<void> watch_first_event(Database& database, const ServerTerms& server) {
  std::set<std::string> kinds;
  const auto look = [&]() -> Task<void> { kinds = co_await stored_stock(database); };
  while (true) {
    co_await best_effort(look());
    if (!kinds.empty()) break;
    co_await sleep_for(std::chrono::seconds(1));
  }
  if (kinds.contains(server.stock)) co_return;
  throw std::runtime_error("another server has created an event that needs --set design.stock=" +
                           *kinds.begin());
}

Task<std::optional<Response>> TermsGate::intercept(Context context, const Request& request) const {
  if (std::holds_alternative<NewEvent>(request.body)) {
    const std::set<std::string> kinds = co_await stored_stock(context.database);
    if (!kinds.empty() && !kinds.contains(server_.stock)) co_return try_again("other_terms");
  }
  const std::optional<EventOf> which = subject_of(request);
  if (!which) co_return std::nullopt;

  // The terms that browsing and holding need never change, so they are cached.
  if (which->event != EventId{} && !std::holds_alternative<CancelEventRequest>(request.body)) {
    const auto price = context.runtime.recall({"price of an event on sale", number(which->event)});
    if (price) co_return refuse_if_unpayable(request, *price);
  }

  const std::optional<EventTerms> terms = co_await find_terms(context.database, *which, server_);
  if (!terms) co_return std::nullopt;
  const std::int64_t event = number(terms->event);
  if (const std::vector<std::string> needs = terms->unmet_by(server_); !needs.empty()) {
    if (const LocalKey warned{"event not on sale", event}; !context.runtime.recall(warned)) {
      context.runtime.remember(warned, 1);
      log_line(fmt::format("warning: event {} {}, so this server answers 503 for it", event,
                           fmt::join(needs, " and ")));
    }
    co_return try_again("other_terms");
  }
  context.runtime.remember({"price of an event on sale", event}, number(terms->price));
  if (std::holds_alternative<PaymentRequest>(request.body)) {
    const Ports& ports = context;
    co_await fix_payment_terms(ports, *terms, server_);
  }
  co_return refuse_if_unpayable(request, number(terms->price));
}

}  // namespace lastseat::impl::live

#include "impl/server/event_terms.hpp"

#include <utility>

#include "impl/service/registry.hpp"

namespace lastseat::impl::live {

namespace {

constexpr const char* any_provider = "any";

std::string stock_layout(const std::string& design) {
  if (design == "counter-with-keys" || design == "counter-optimistic") return "counter";
  return design.starts_with("pool") ? "pool" : design;
}

std::optional<std::string> null_if_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// A counter and an empty pool have the same rows, so any counted design can sell them.
// The inferred terms are stored only by a server that can sell the event.
Task<void> infer_terms(Database& database, EventTerms& terms, const ServerTerms& server) {
  const Result found = co_await database.run(
      "SELECT EXISTS (SELECT 1 FROM seats WHERE event_id = $1), "
      "EXISTS (SELECT 1 FROM bookings WHERE event_id = $1 AND payment_id IS NOT NULL)",
      terms.event);
  terms.stock = "seats";
  if (!found.row().boolean(0)) {
    const Result pooled =
        co_await database.run("SELECT id FROM pool_units WHERE event_id = $1 LIMIT 1", terms.event);
    terms.stock = server.stock == "seats" ? "counter" : server.stock;
    if (!pooled.empty()) terms.stock = "pool";
  }
  if (found.row().boolean(1)) {
    terms.provider = any_provider;
  } else if (server.currency_given) {
    terms.currency = server.currency;
  }
  if (!terms.unmet_by(server).empty()) co_return;
  const std::optional<std::string> provider = null_if_empty(terms.provider);
  const std::optional<std::string> currency = null_if_empty(terms.currency);
  co_await database.run(
      "UPDATE events SET stock = $2, provider = $3, currency = $4 WHERE id = $1 AND stock IS NULL",
      terms.event, terms.stock, provider, currency);
}

// Empty if the event has no payment, or none that this provider knows.
Task<std::string> currency_charged(Ports ports, EventId event) {
  const Result first = co_await ports.database.run(
      "SELECT payment_id FROM bookings WHERE event_id = $1 AND payment_id IS NOT NULL "
      "ORDER BY id LIMIT 1",
      event);
  if (first.empty()) co_return "";
  ProviderCall look{.operation = ProviderCall::Operation::retrieve_payment,
                    .payment = first.row().text(0)};
  const ProviderReply found = co_await ports.provider.call(std::move(look));
  if (!found.ok() && found.status != 404) throw Unavailable("the provider did not answer");
  co_return found.payment.currency;
}

}  // namespace

ServerTerms::ServerTerms(const ServerOptions& options)
    : currency(options.currency), currency_given(options.currency_given) {
  const Settings settings = Registry::instance().complete(options.design);
  stock = stock_layout(settings.get<std::string>("stock"));
  has_room = settings.get<std::string>("room") != "none";
  if (options.provider) {
    provider = options.api_key.find("_live_") != std::string::npos ? "live" : "test";
  }
}

std::vector<std::string> EventTerms::unmet_by(const ServerTerms& server) const {
  std::vector<std::string> needs;
  if (stock != server.stock) needs.push_back("needs --set design.stock=" + stock);
  if (needs_room && !server.has_room) needs.emplace_back("needs --set design.room=leases");
  if (provider.empty() || provider == server.provider) return needs;
  if (server.provider.empty()) {
    needs.emplace_back("needs --provider");
  } else if (provider != any_provider) {
    needs.push_back("needs a " + provider + " key in STRIPE_SECRET_KEY");
  }
  return needs;
}

Migration terms_migration() {
  return {
      "terms-1",
      {"ALTER TABLE events ADD COLUMN stock text", "ALTER TABLE events ADD COLUMN provider text",
       "ALTER TABLE events ADD COLUMN currency text"}};
}

Task<void> store_terms(Transaction& tx, EventId event, const ServerTerms& server) {
  const std::optional<std::string> provider = null_if_empty(server.provider);
  co_await tx.run("UPDATE events SET stock = $2, provider = $3, currency = $4 WHERE id = $1", event,
                  server.stock, provider, server.currency);
}

Task<std::optional<EventTerms>> find_terms(Database& database, EventOf which,
                                           const ServerTerms& server) {
  const Result found = co_await database.run(
      "SELECT id, price, coalesce(stock, ''), coalesce(provider, ''), coalesce(currency, ''), "
      "room_size > 0 AND NOT cancelled FROM events WHERE id = coalesce("
      "(SELECT event_id FROM bookings WHERE id = $2), "
      "(SELECT event_id FROM tickets WHERE id = $3), $1)",
      which.event, which.booking, which.ticket);
  if (found.empty()) co_return std::nullopt;
  const Row row = found.row();
  EventTerms terms{
      EventId{row.integer(0)}, Money{row.integer(1)}, row.text(2), row.text(3), row.text(4),
      row.boolean(5)};
  if (terms.stock.empty()) co_await infer_terms(database, terms, server);
  co_return terms;
}

// Of two servers that race to do this the first wins, and the other must agree with it.
Task<void> fix_payment_terms(Ports ports, const EventTerms& terms, const ServerTerms& server) {
  if (terms.provider == server.provider && !terms.currency.empty()) co_return;
  std::string currency = terms.currency;
  if (currency.empty()) currency = co_await currency_charged(ports, terms.event);
  if (currency.empty()) currency = server.currency;
  const Result fixed = co_await ports.database.run(
      "UPDATE events SET provider = $2, currency = coalesce(currency, $3) "
      "WHERE id = $1 AND coalesce(provider, 'any') IN ('any', $2)",
      terms.event, server.provider, currency);
  if (fixed.empty()) throw Unavailable("the event has another provider");
}

Task<std::string> currency_of(Database& database, BookingId booking) {
  try {
    const Result found = co_await database.run(
        "SELECT coalesce(e.currency, '') FROM bookings b JOIN events e ON e.id = b.event_id "
        "WHERE b.id = $1",
        booking);
    co_return found.empty() ? "" : found.row().text(0);
  } catch (const Unavailable&) {
    co_return "";
  } catch (const SqlError&) {
    co_return "";
  }
}

}  // namespace lastseat::impl::live

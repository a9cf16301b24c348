#pragma once

#include <optional>
#include <string>
#include <vector>

#include "impl/server/options.hpp"
#include "impl/service/service.hpp"

// What an event took from the flags of the server that created it, kept in its row of `events` so
// that no other flags can change the sale.
namespace lastseat::impl::live {

// The terms on which this server sells.
struct ServerTerms {
  explicit ServerTerms(const ServerOptions& options);

  std::string stock;     // A design.stock. Designs that keep the same rows share a name.
  std::string provider;  // "live" or "test", by the API key. Empty for none.
  std::string currency;
  bool currency_given = false;
  bool has_room = false;
};

struct EventTerms {
  EventId event{};
  Money price{};
  std::string stock;
  std::string provider;  // Also "any", once an earlier release has taken a payment.
  std::string currency;  // Empty for an earlier release's event, until its next payment.
  bool needs_room = false;

  // What the server must be started with to sell this event, each as "needs FLAG".
  std::vector<std::string> unmet_by(const ServerTerms& server) const;
};

// Identifies an event, by its own id or by that of something that belongs to it.
struct EventOf {
  EventId event{};
  BookingId booking{};
  TicketId ticket{};
};

Migration terms_migration();

// Part of the transaction that creates the event.
Task<void> store_terms(Transaction& tx, EventId event, const ServerTerms& server);

// An earlier release stored none, so for its events this infers them from their rows.
Task<std::optional<EventTerms>> find_terms(Database& database, EventOf which,
                                           const ServerTerms& server);

// Records the provider and the currency, where they are still open, before money is asked for.
// Throws Unavailable.
Task<void> fix_payment_terms(Ports ports, const EventTerms& terms, const ServerTerms& server);

// Empty if the database cannot say just now.
Task<std::string> currency_of(Database& database, BookingId booking);

}  // namespace lastseat::impl::live

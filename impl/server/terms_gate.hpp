#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "impl/server/event_terms.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl::live {

// Throws std::runtime_error, naming each missing flag, unless this server can sell the database's
// events.
Task<void> require_terms(Database& database, const ServerTerms& server);

// The background jobs work on every event, so a server must not go on once another has put a
// different kind of stock in their empty database. Throws std::runtime_error if one does, and ends
// when there is an event.
Task<void> watch_first_event(Database& database, const ServerTerms& server);

// Stores each new event's terms. It also turns away requests for an event that this server cannot
// sell, which a server with other flags has created since this one started.
class TermsGate final : public impl::Gate {
 public:
  explicit TermsGate(ServerTerms server) : server_(std::move(server)) {}

  std::vector<Migration> migrations() const override { return {terms_migration()}; }
  Task<void> open(Transaction& tx, const NewEvent& event) const override {
    return store_terms(tx, event.event, server_);
  }
  Task<std::optional<Response>> intercept(Context context, const Request& request) const override;

 private:
  ServerTerms server_;
};

}  // namespace lastseat::impl::live

#pragma once

#include "impl/holds/locked_limit.hpp"
#include "impl/holds/seat_rows.hpp"

namespace lastseat::impl {

// Reads, checks and writes as if it were alone. The database aborts one of any transactions that
// could not have run in turn, and only after another has committed, so retries make progress.
class SerializableHold : public HoldStrategy {
 public:
  Sql opening() const override { return "BEGIN ISOLATION LEVEL SERIALIZABLE"; }
  int attempts() const override { return 100; }

  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    const Result seen =
        co_await tx.run("SELECT status, hold_expires_at FROM seats WHERE id = $1", seat.id);
    if (!is_free(seen.row(), hold.reclaim_until)) co_return false;
    co_return co_await mark_held(tx, hold, seat);
  }
};

// Counts with no lock, and leaves two requests that each missed the other to the isolation level.
class IsolatedLimit : public BuyerLimit {
 public:
  explicit IsolatedLimit(const Settings& settings) {
    const auto& hold = settings.get<std::string>("hold");
    if (!hold.starts_with("serializable") && hold != "repeatable-read")
      throw BadDesign("design.limit=isolated takes no lock, so it needs design.hold=serializable");
  }

  Task<bool> allows(Transaction& tx, const Allowance& wanted) const override {
    return within_limit(tx, wanted);
  }
};

}  // namespace lastseat::impl

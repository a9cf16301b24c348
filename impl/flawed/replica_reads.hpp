#pragma once

#include "impl/holds/seat_rows.hpp"
#include "impl/payments/settlement.hpp"

namespace lastseat::impl {

// Asks the replica whether the seat is free, and holds the row's lock on the primary meanwhile.
// The lock keeps rivals out, but the replica may not have heard of the last one.
class ReplicaDecides : public HoldStrategy {
 public:
  void declare(Needs& needs) const override { needs.replica = true; }

  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    co_await tx.run("SELECT id FROM seats WHERE id = $1 FOR UPDATE", seat.id);
    const Result seen = co_await context.database.ask_replica(
        "SELECT status, hold_expires_at FROM seats WHERE id = $1", seat.id);
    if (seen.empty() || !is_free(seen.row(), hold.reclaim_until)) co_return false;
    co_return co_await mark_held(tx, hold, seat);
  }

  bool refuses_early() const override { return false; }
};

// Takes a payment that the replica does not know for another application's, and acknowledges it.
class ReplicaLookup : public WebhookHandler {
 public:
  void declare(Needs& needs) const override { needs.replica = true; }

  Task<void> paid(Context context, const Webhook& webhook) const override {
    const Result ours = co_await context.database.ask_replica(
        "SELECT id FROM bookings WHERE payment_id = $1", webhook.payment.id);
    if (!ours.empty()) co_await settle(context, webhook.payment);
  }
};

}  // namespace lastseat::impl

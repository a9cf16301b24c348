#include <set>

#include "cli/lastseat.hpp"

using namespace lastseat;
using namespace lastseat::impl;
using namespace lastseat::properties;

// Whoever finds the seat's row locked has lost, and need not wait to hear it.
struct SkipLockedHold : HoldStrategy {
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    const Result row = co_await tx.run(
        "SELECT status, hold_expires_at FROM seats WHERE id = $1 FOR UPDATE SKIP LOCKED", seat.id);
    if (row.row_count() == 0 || !is_free(row.row(), hold.reclaim_until)) co_return false;
    co_return co_await mark_held(tx, hold, seat);
  }
};

// Tells the operator of a booking's first declined card.
struct AlertOnDecline : WebhookHandler {
  std::vector<Migration> migrations() const override {
    return {{"declines-1", {"CREATE TABLE declines (booking_id bigint PRIMARY KEY)"}}};
  }
  Task<void> declined(Context context, const Webhook& webhook) const override {
    co_await WebhookHandler::declined(context, webhook);
    const Alert alert{"card declined", webhook.payment.booking};
    const Result first = co_await context.database.run(
        "INSERT INTO declines (booking_id) VALUES ($1) ON CONFLICT DO NOTHING", alert.booking);
    if (first.row_count() == 1) co_await context.on_call.alert(alert);
  }
};

struct AlertedOnce : Monitor {
  model::Kinds watches(const traces::Terms&) const override { return {traces::Kind::alerted}; }
  void observe(const traces::Event& event, Hearing& hearing) override {
    if (event.text != "card declined") return;
    hearing.exercised();
    if (!bookings.insert(event.booking).second) hearing.fail("the operator was told twice");
  }
  void reset() override { bookings.clear(); }
  std::uint64_t state_hash(const model::Facts&) const override {
    std::uint64_t hash = 0;
    for (const std::int64_t booking : bookings) hash = traces::hash_of(hash, booking);
    return hash;
  }
  std::set<std::int64_t> bookings;
};

const bool registered = [] {
  add_part<SkipLockedHold>("skip-locked", "FOR UPDATE SKIP LOCKED");
  add_part<AlertOnDecline>("alert-on-decline", "Tells the operator of a declined card");
  add_property(property_of<AlertedOnce>({"alerted-once", "A decline is reported only once."}));
  return true;
}();

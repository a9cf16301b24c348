#pragma once

#include <optional>

#include "impl/service/bookings.hpp"

namespace lastseat::impl {

// Takes a "declined" notice for the payment's present state. It may be about an earlier card, and
// arrive after the success.
class TrustAnyDecline : public WebhookHandler {
 public:
  Task<void> declined(Context context, const Webhook& webhook) const override {
    const std::optional<Booking> booking = co_await find_booking(context, webhook.payment.booking);
    if (!booking || booking->payment != webhook.payment.id) co_return;
    if (booking->status != "SOLD" && !booking->release_on_decline) co_return;
    Transaction tx = co_await context.database.begin();
    for (const Seat& seat : booking->seats) {
      co_await tx.run(
          "UPDATE seats SET status = 'AVAILABLE', held_by = NULL, hold_key = NULL, "
          "hold_expires_at = NULL WHERE id = $1 AND held_by = $2 AND hold_key = $3",
          seat.id, booking->user, booking->key);
    }
    co_await tx.run("UPDATE bookings SET status = 'RELEASED' WHERE id = $1", booking->id);
    co_await tx.commit();
  }
};

}  // namespace lastseat::impl

#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Alerts the operator to a dispute, or to a refund made in the provider's dashboard. It voids no
// ticket, since the refund may be goodwill and the dispute may be won.
inline Task<void> notice_reversal(Context context, const Webhook& webhook) {
  const bool disputed = webhook.type == Webhook::Type::dispute_created;
  const bool made_here = webhook.refund.booking != BookingId{} && !webhook.refund.reference.empty();
  if (!disputed && made_here) co_return;
  const Result paid = co_await context.database.run("SELECT id FROM bookings WHERE payment_id = $1",
                                                    webhook.refund.payment);
  if (paid.empty()) co_return;
  constexpr Label dispute = "a payment is disputed";
  constexpr Label refund = "a payment was refunded outside the service";
  const Alert alert{disputed ? dispute : refund, BookingId{paid.row().integer(0)}};
  co_await context.on_call.alert(alert);
}

}  // namespace lastseat::impl

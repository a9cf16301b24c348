#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Tells the operator of money that went back without the service: a refund made in the provider's
// dashboard, or a dispute. It voids nothing, since a refund may be a gesture and a dispute may be
// won.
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

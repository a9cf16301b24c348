#pragma once

#include <cstdint>
#include <string>

#include "impl/service/bookings.hpp"

namespace lastseat::impl {

struct OwedRefund {
  std::int64_t id = 0;
  BookingId booking{};
  std::string payment;
  Money amount{};
  std::int64_t attempt = 0;
  bool old = false;  // The provider may have forgotten its idempotency key.
};

// Records the debt in the transaction that causes it, so that no crash can lose it.
Task<OwedRefund> owe_refund(Context context, Transaction& tx, const Booking& booking, Money amount);
// Asks the provider to pay it. Any number of tasks may do so at once, and it is paid once.
Task<void> pay_refund(Context context, const OwedRefund& refund);

// Sees whether a refund that was sent has stayed paid. It has been looked at `looks` times before.
Task<void> check_sent_refund(Context context, const OwedRefund& refund, std::int64_t looks);
// Tells the operator of a refund that the provider has given up on.
Task<void> refund_failed(Context context, const Refund& refund);

}  // namespace lastseat::impl

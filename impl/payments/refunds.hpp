#pragma once

#include <cstdint>
#include <string>

#include "impl/service/bookings.hpp"

namespace lastseat::impl {

// A row of `refunds`.
struct OwedRefund {
  std::int64_t id = 0;
  BookingId booking{};
  std::string payment;
  Money amount{};
  std::int64_t attempt = 0;
};

// Records the debt in the transaction that causes it, so that no crash can lose it.
Task<OwedRefund> owe_refund(Context context, Transaction& tx, const Booking& booking, Money amount);
// Asks the provider to pay it. Any number of tasks may do so at once, and it is paid once.
Task<void> pay_refund(Context context, const OwedRefund& refund);

// Does whatever is left to do: pays the refund, or sees whether it stayed paid.
Task<void> follow_up_refund(Context context, std::int64_t id);
// Tells the operator of a refund that the provider has given up on.
Task<void> refund_failed(Context context, const Refund& refund);

}  // namespace lastseat::impl

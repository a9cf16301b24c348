#pragma once

#include <optional>

#include "impl/payments/provider_calls.hpp"
#include "impl/service/bookings.hpp"

namespace lastseat::impl {

// Turns a payment that is paid into tickets or a refund. Webhooks, the buyer's return and
// the reconciler all come here, any number of times: the booking's status lets one of them through.
// Another application's payment that names the booking is ignored.
Task<void> settle(Context context, const Booking& booking, const Payment& payment);
// The same, from the payment alone. One that is for no booking of ours is ignored.
Task<void> settle(Context context, const Payment& payment);

Task<void> decline(Context context, const Booking& booking);

// A sale is these two with the stock sold in between. The first gives nothing if the event is
// cancelled or the buyer is at their limit; the second is false if a rival changed the booking or
// the fence stopped the tickets.
Task<std::optional<Transaction>> begin_sale(Context context, const Booking& booking);
Task<bool> finish_sale(Context context, Transaction& tx, const Booking& booking, bool owed = false);
// The whole sale, if the booking still has its hold. If its money is still `owed`, the reconciler
// keeps an eye on it.
Task<bool> sell_held(Context context, const Booking& booking, bool owed = false);

// Gives back all of a booking's money, unless it is already settled.
Task<void> refund_booking(Context context, const Booking& booking);

}  // namespace lastseat::impl

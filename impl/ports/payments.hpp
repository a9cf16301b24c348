#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "impl/ports/ids.hpp"

// The part of Stripe's API that checkout needs, as typed values.
namespace lastseat::impl {

inline constexpr std::string_view good_card = "pm_card_visa";
inline constexpr std::string_view declined_card = "pm_card_chargeDeclined";
// Its payment waits for 3-D Secure, which the buyer passes by confirming with `good_card`.
inline constexpr std::string_view challenged_card = "pm_card_threeDSecure2Required";

// After this long the provider may have forgotten an idempotency key, and runs its call anew.
inline constexpr std::chrono::hours keys_kept_for(24);
inline constexpr std::chrono::days refund_may_fail_for(30);

// There is no failed state: a declined payment needs a payment method again, and may yet succeed.
enum class PaymentStatus { requires_payment_method, processing, succeeded, canceled };
enum class RefundStatus { pending, succeeded, failed };

// A PaymentIntent.
struct Payment {
  std::string id;
  BookingId booking{};  // metadata[booking_id]
  Money amount{};
  PaymentStatus status = PaymentStatus::requires_payment_method;
  bool declined = false;        // last_payment_error is set
  std::string client_secret;    // Lets a browser confirm it. Only a live provider gives one.
  std::string currency;         // Likewise.
  bool needs_action = false;    // Unpaid, and waiting for the buyer to pass 3-D Secure.
  std::string reference;        // metadata[reference]: its creator's own mark
  bool manual_capture = false;  // A good card leaves it processing, until it is captured.

  bool capturable() const { return manual_capture && status == PaymentStatus::processing; }
  // The buyer has done their part.
  bool paid() const { return status == PaymentStatus::succeeded || capturable(); }
};

struct Refund {
  std::string id;
  std::string payment;
  BookingId booking{};    // metadata[booking_id]
  std::string reference;  // metadata[reference]: the caller's own name for this refund
  Money amount{};
  RefundStatus status = RefundStatus::pending;
};

struct ProviderCall {
  enum class Operation {
    create_payment,    // booking, amount, reference
    retrieve_payment,  // payment
    confirm_payment,   // payment, payment_method
    cancel_payment,    // payment
    create_refund,     // payment, booking, reference, amount (zero for all that is left)
    list_refunds,      // payment
    update_payment,    // payment, amount (zero to keep it)
    capture_payment,   // payment, amount (zero for all)
  };

  Operation operation = Operation::retrieve_payment;
  std::string idempotency_key;
  std::string payment;
  BookingId booking{};
  Money amount{};
  std::string payment_method;
  std::string reference;
  bool manual_capture = false;

  bool operator==(const ProviderCall&) const = default;
};

struct ProviderReply {
  int status = 0;     // HTTP's, or 0 when no answer came.
  std::string error;  // Stripe's error code, such as "card_declined".
  bool replayed = false;
  Payment payment;              // Also given with a 402, and a 400 for an unexpected state.
  std::vector<Refund> refunds;  // The one created, or all of the payment's, newest first.

  bool ok() const { return status == 200; }
};

// A frozen snapshot, which may arrive late, twice, out of order or never.
struct Webhook {
  enum class Type {
    payment_succeeded,   // payment_intent.succeeded
    payment_failed,      // payment_intent.payment_failed
    payment_canceled,    // payment_intent.canceled
    refund_created,      // refund.created
    refund_failed,       // refund.failed
    dispute_created,     // charge.dispute.created
    payment_authorized,  // payment_intent.amount_capturable_updated
  };

  std::string id;
  Type type = Type::payment_succeeded;
  Payment payment;
  Refund refund;        // Or a dispute's id, payment and amount.
  bool forged = false;  // Its signature is wrong.
};

}  // namespace lastseat::impl

#pragma once

#include <sstream>
#include <string>
#include <utility>

#include "impl/payments/settlement.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// A webhook handler that leaves the tickets to a consumer on the broker.
class TicketQueue : public WebhookHandler {
 public:
  void declare(Needs& needs) const override { needs.broker = true; }

  void start(Context context) const override {
    context.broker.consume(queue, prefetch, [this, context](Delivery delivery) {
      return consume(context, decode(delivery.body));
    });
  }

 protected:
  static std::string message_for(const Payment& payment) {
    return std::to_string(number(payment.booking)) + " " + std::to_string(number(payment.amount)) +
           " " + payment.id + " " + payment.reference;
  }

  static Task<void> publish(Context context, std::string message, Site site = Site::here()) {
    return context.broker.publish(queue, std::move(message), site);
  }

  // Settling is idempotent, so a message may come any number of times.
  virtual Task<void> consume(Context context, Payment payment) const {
    co_await settle(context, payment);
  }

 private:
  static constexpr const char* queue = "paid-orders";
  static constexpr int prefetch = 4;

  // Anything else on the queue becomes a payment for no booking, which is ignored.
  static Payment decode(const std::string& message) {
    std::istringstream words(message);
    std::int64_t booking = 0;
    std::int64_t amount = 0;
    std::string id;
    if (!(words >> booking >> amount >> id)) return {};
    Payment payment{id, BookingId{booking}, Money{amount}, PaymentStatus::succeeded};
    words >> payment.reference;
    return payment;
  }
};

}  // namespace lastseat::impl

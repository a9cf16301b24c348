#pragma once

#include <cstdint>
#include <string_view>

#include "sim/stage/stage.hpp"

namespace lastseat::sim {

// Stripe's name for the event, such as "payment_intent.succeeded".
std::string_view name_of(impl::Webhook::Type type);

// How long from now until a moment around or long after the end of a booking's hold.
// `hold_for` stands in when the stage has not seen the deadline.
Duration late_delay(Stage& stage, Name name, impl::BookingId booking, Duration hold_for);

void record_provider_fault(Stage& stage, Fault fault, std::string_view text,
                           const impl::Payment& payment, Duration duration = {});

// Delivers the provider's events at least once, with retries, unless a fault loses them.
class WebhookSender {
 public:
  static constexpr Duration longest_retry = std::chrono::minutes(30);

  WebhookSender(Stage& stage, Duration hold_for) : stage_(stage), hold_for_(hold_for) {}

  // Returns true if the webhook is to overtake the reply to the call that caused it.
  bool send(Name name, impl::Webhook webhook, bool may_be_lost = true);

  // Posts it once, and says whether the shop acknowledged it.
  Task<bool> attempt(Name name, impl::Webhook webhook, traces::Origin origin, std::uint32_t route);

  bool busy() const { return undelivered_ > 0; }

 private:
  void start(Name name, const impl::Webhook& webhook, Duration delay, std::uint32_t route);
  Task<void> deliver(Name name, impl::Webhook webhook, Duration delay, std::uint32_t route);
  void maybe_duplicate(Name name, impl::Webhook webhook, Duration first_delay);

  Stage& stage_;
  Duration hold_for_;
  std::uint32_t undelivered_ = 0;
};

}  // namespace lastseat::sim

#pragma once

#include <cstdint>
#include <string_view>

#include "sim/actors/stage.hpp"
#include "sim/provider/ledger.hpp"
#include "sim/provider/webhook_sender.hpp"

namespace lastseat::sim {

// What a story calls the operation, such as "confirm payment".
std::string_view name_of(impl::ProviderCall::Operation operation);

// A payment provider with Stripe's semantics, which misbehaves as its stage allows and records
// every movement of money in the history.
class PaymentProvider {
 public:
  struct Settings {
    Duration hold_for = std::chrono::minutes(10);  // Where late payments aim.
    std::uint32_t calls_per_second = 0;            // Zero for no limit.
    bool refunds_may_fail = true;
  };

  // A refund that is going to fail does so within this long.
  static constexpr Duration refund_fails_within = std::chrono::minutes(3);

  PaymentProvider(Stage& stage, Settings settings)
      : stage_(stage), settings_(settings), webhooks_(stage, settings.hold_for) {}

  // Serves one call, which `name` must tell from every other. A reply with status 0 is not to be
  // sent. `task` is the caller's, for the history.
  Task<impl::ProviderReply> serve(Name name, impl::ProviderCall call, std::uint64_t task = 0);

  // Delivers, once, a webhook that is not the shop's own. Unless it is forged, its payment is
  // another shop's, and enters the ledger as such.
  Task<void> send_stray(Name name, impl::Webhook webhook);

  // Whether a call, payment, refund or webhook is still under way.
  bool busy() const { return unfinished_ > 0 || webhooks_.busy(); }
  const Ledger& ledger() const { return ledger_; }
  std::uint64_t state_hash() const;

 private:
  enum class Error : std::uint32_t;

  bool over_rate_limit();
  Error draw_error(Name name, const impl::ProviderCall& call);
  // Returns the reply, and whether a webhook is to overtake it.
  std::pair<impl::ProviderReply, bool> perform(Name name, const impl::ProviderCall& call);
  bool announce(Name name, impl::Webhook::Type type, const impl::Payment& payment,
                const impl::Refund& refund = {});
  Task<void> charge_after(Duration delay, std::string payment);
  Task<void> fail_after(Duration delay, impl::Refund refund);

  Stage& stage_;
  Settings settings_;
  Ledger ledger_;
  WebhookSender webhooks_;
  std::uint32_t unfinished_ = 0;
  Instant window_start_;
  std::uint32_t calls_in_window_ = 0;
};

}  // namespace lastseat::sim

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sim/provider/ledger.hpp"
#include "sim/provider/webhook_sender.hpp"
#include "sim/stage/stage.hpp"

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
    // If false, no refund fails, and a partial one that answers 500 has been paid. A service can
    // answer the other cases only with an alert, or by waiting for a day.
    bool refunds_may_fail = true;
    // Calls carried out after their 500, refunds that hang or fail weeks later, and money sent back
    // without the service. They need a stage that sees alerts and whose days pass quickly.
    bool slow_troubles = false;
    bool keeps_movements = false;
  };

  struct Movement {
    Instant time;
    impl::Webhook::Type news;
    impl::Payment payment;
    impl::Refund refund;
  };

  PaymentProvider(Stage& stage, Settings settings)
      : stage_(stage), settings_(settings), webhooks_(stage, settings.hold_for) {}

  // Serves one call, which `name` must tell from every other. A reply with status 0 is not to be
  // sent. `task` is the caller's, for the history.
  Task<impl::ProviderReply> serve(Name name, impl::ProviderCall call, std::uint64_t task = 0);

  // Delivers, once, a webhook that is not the shop's own. Unless it is forged, its payment is
  // another shop's, and enters the ledger as such.
  Task<void> send_stray(Name name, impl::Webhook webhook);

  void link(const std::string& payment, impl::BookingId booking) { ledger_.link(payment, booking); }
  // Cancels the payment unless it has been made, as when its Checkout Session runs out.
  void expire(const std::string& payment);
  // All news of money so far, if the settings keep it.
  const std::vector<Movement>& movements() const { return movements_; }

  // Whether a call, payment, refund or webhook is still under way.
  bool busy() const { return unfinished_ > 0 || webhooks_.busy(); }
  Stage& stage() const { return stage_; }
  const Ledger& ledger() const { return ledger_; }
  std::uint64_t state_hash() const;

 private:
  enum class Error : std::uint32_t;
  enum class Reversal : std::uint32_t;

  impl::Payment subject_of(const impl::ProviderCall& call) const;
  bool over_rate_limit();
  void complete_later(Name name, const impl::ProviderCall& call);
  Error draw_error(Name name, const impl::ProviderCall& call);
  // Returns the reply, and whether a webhook is to overtake it.
  std::pair<impl::ProviderReply, bool> perform(Name name, const impl::ProviderCall& call);
  bool announce(Name name, impl::Webhook::Type type, const impl::Payment& payment,
                const impl::Refund& refund = {});
  // Returns whether a webhook is to overtake the reply. The refund may be left pending.
  bool see_refund_through(Name name, impl::Refund& refund);
  void maybe_reverse(const impl::Payment& payment);
  // Runs `task` after `delay`. The provider is busy until then, unless that is hours away.
  void later(Name name, std::uint64_t given, Duration delay, Task<void> task);
  Task<void> run_after(Duration delay, bool awaited, Task<void> task);
  Task<void> take_money(std::string payment);
  Task<void> complete_call(Name name, impl::ProviderCall call);
  Task<void> fail_refund(impl::Refund refund, bool webhook_lost);
  Task<void> reverse(Name name, impl::Payment payment, Reversal how);

  Stage& stage_;
  Settings settings_;
  Ledger ledger_;
  WebhookSender webhooks_;
  std::vector<Movement> movements_;
  std::uint32_t unfinished_ = 0;
  Instant window_start_;
  std::uint32_t calls_in_window_ = 0;
};

}  // namespace lastseat::sim

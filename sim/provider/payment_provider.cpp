#include "sim/provider/payment_provider.hpp"

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;
using impl::ProviderCall;
using impl::ProviderReply;
using traces::Kind;

constexpr Topic refund_failure_topic(Nature::timing, "refund-failure");
constexpr Topic completion_topic(Nature::timing, "late-completion");
constexpr Topic reversal_topic(Nature::timing, "reversal");
constexpr Duration slow_call = 1min;
constexpr Duration hours_away = 1h;
constexpr std::uint64_t rate_limiter = impl::text_hash("the provider's rate limiter");

Kind kind_of(impl::Webhook::Type type) {
  constexpr std::array kinds = {Kind::charged,   Kind::declined,      Kind::payment_canceled,
                                Kind::refunded,  Kind::refund_failed, Kind::refunded,
                                Kind::authorized};
  return kinds.at(static_cast<std::size_t>(type));
}

traces::Event money_event(Kind kind, const impl::Payment& payment, const impl::Refund& refund) {
  return {.kind = kind,
          .actor = {traces::Role::provider},
          .booking = number(payment.booking),
          .payment = id_number(payment.id),
          .refund = id_number(refund.id),
          .amount = number(refund.id.empty() ? payment.amount : refund.amount)};
}

bool only_reads(const ProviderCall& call) {
  return call.operation == ProviderCall::Operation::retrieve_payment ||
         call.operation == ProviderCall::Operation::list_refunds;
}

// Choices about a payment are named after the payment, whichever call raises them.
Name payment_name(const std::string& payment) { return (Name() / "payment")[id_number(payment)]; }

}  // namespace

enum class PaymentProvider::Error : std::uint32_t {
  none,
  too_many_requests,
  failure_before,
  silence_before,
  delay_after,
  // A read-only call gets only the errors above, since for it the rest add nothing.
  failure_after,
  silence_after,
  delay_before,
  effect_after_failure,
};

enum class PaymentProvider::Reversal : std::uint32_t { none, whole_refund, half_refund, dispute };

std::string_view name_of(ProviderCall::Operation operation) {
  constexpr std::array<std::string_view, 8> names = {
      "create payment", "retrieve payment", "confirm payment", "cancel payment",
      "create refund",  "list refunds",     "update payment",  "capture payment"};
  return names.at(static_cast<std::size_t>(operation));
}

Task<ProviderReply> PaymentProvider::serve(Name name, ProviderCall call, std::uint64_t task) {
  if (over_rate_limit()) {
    stage_.record({.kind = Kind::shed, .actor = {traces::Role::provider}, .task = task});
    co_return ProviderReply{.status = 429, .error = "rate_limit"};
  }
  const Error error = draw_error(name, call);
  if (error == Error::too_many_requests)
    co_return ProviderReply{.status = 429, .error = "rate_limit"};
  if (error == Error::silence_before) co_return ProviderReply();

  ++unfinished_;
  const bool keyed = !call.idempotency_key.empty();
  if (keyed) stage_.touch(id_number(call.idempotency_key), true);
  // The state hash omits the ages of keys, so keys never expire in an exhaustive search.
  std::optional<ProviderReply> reply =
      ledger_.claim_key(call, stage_.exhaustive() ? Instant() : stage_.now());
  bool overtaken = false;
  if (!reply) {
    if (error == Error::delay_before) co_await stage_.sleep(slow_call);
    const bool fails_first = error == Error::failure_before || error == Error::effect_after_failure;
    if (!fails_first) std::tie(reply, overtaken) = perform(name, call);
    if (error == Error::effect_after_failure) complete_later(name, call);
    if (fails_first || error == Error::failure_after) {
      reply = ProviderReply{.status = 500, .error = "api_error"};
    }
    if (keyed) stage_.touch(id_number(call.idempotency_key), true);
    ledger_.save_reply(call, *reply);
  }
  // A 500 that is replayed for a payment of nobody's yet would otherwise be nobody's excuse.
  if (reply->replayed && reply->status == 500 && subject_of(call).booking == impl::BookingId{})
    record_provider_fault(stage_, Fault::provider_error, "the provider repeats its 500", {});
  // The failed refund may still happen, so a correct service must wait before using a new key.
  if (reply->status == 500 && ledger_.could_refund_twice(call)) stage_.expect_slow_trouble(0s);
  stage_.learn(fingerprint(*reply));
  if (overtaken) co_await stage_.sleep(100ms);
  if (error == Error::delay_after) co_await stage_.sleep(slow_call);
  --unfinished_;
  if (error == Error::silence_after) co_return ProviderReply();
  co_return std::move(*reply);
}

Task<void> PaymentProvider::send_stray(Name name, impl::Webhook webhook) {
  if (!webhook.forged) webhook.payment = ledger_.add_foreign(webhook.payment, name.hash);
  webhook.id = id_text("evt_", name.hash);
  const traces::Origin origin =
      webhook.forged ? traces::Origin::forged : traces::Origin::other_shop;
  co_await webhooks_.attempt(name, std::move(webhook), origin, 0);
}

void PaymentProvider::expire(const std::string& payment) {
  if (ledger_.find(payment)->status != impl::PaymentStatus::requires_payment_method) return;
  perform(payment_name(payment) / "expiry",
          {.operation = ProviderCall::Operation::cancel_payment, .payment = payment});
}

impl::Payment PaymentProvider::subject_of(const ProviderCall& call) const {
  const impl::Payment* const known = ledger_.find(call.payment);
  return known != nullptr ? *known : impl::Payment{.booking = call.booking};
}

bool PaymentProvider::over_rate_limit() {
  if (settings_.calls_per_second == 0) return false;
  stage_.touch(rate_limiter, true);
  const Instant second = std::chrono::floor<std::chrono::seconds>(stage_.now());
  if (std::exchange(window_start_, second) != second) calls_in_window_ = 0;
  if (calls_in_window_ == settings_.calls_per_second) return true;
  ++calls_in_window_;
  return false;
}

PaymentProvider::Error PaymentProvider::draw_error(Name name, const ProviderCall& call) {
  constexpr std::array<std::string_view, 8> texts = {
      "the provider answers 429",
      "the provider answers 500 and does nothing",
      "the provider neither acts nor answers",
      "the provider acts, and answers a minute later",
      "the provider acts, but answers 500",
      "the provider acts, but never answers",
      "the provider takes a minute to act",
      "the provider answers 500, and will act later"};
  Error last = settings_.slow_troubles ? Error::effect_after_failure : Error::delay_before;
  if (only_reads(call)) last = Error::delay_after;
  // Refunds are rare and risk a double payout, so they get faults more often.
  const std::uint32_t odds = call.operation == ProviderCall::Operation::create_refund ? 250 : 80;
  std::uint32_t form =
      stage_.fault_at(name, Fault::provider_error, static_cast<std::uint32_t>(last), odds);
  if (static_cast<Error>(form) == Error::failure_before && !settings_.refunds_may_fail &&
      ledger_.could_refund_twice(call)) {
    form = static_cast<std::uint32_t>(Error::failure_after);
  }
  if (form != 0) {
    record_provider_fault(stage_, Fault::provider_error, texts.at(form - 1), subject_of(call),
                          slow_call);
  }
  return static_cast<Error>(form);
}

std::pair<ProviderReply, bool> PaymentProvider::perform(Name name, const ProviderCall& call) {
  if (!call.payment.empty()) stage_.touch(id_number(call.payment), !only_reads(call));
  const bool slow = ledger_.would_charge(call) &&
                    stage_.fault_at(payment_name(call.payment), Fault::late_payment, 1, 200) != 0;
  Ledger::Effect effect = ledger_.apply(call, name.hash, slow);
  const impl::Payment& payment = effect.reply.payment;
  bool overtaken = false;
  if (effect.created) {
    stage_.record({.kind = Kind::payment_created,
                   .actor = {traces::Role::provider},
                   .booking = number(payment.booking),
                   .payment = id_number(payment.id),
                   .amount = number(payment.amount)});
  } else if (slow) {
    const Name late = payment_name(payment.id) / "processing";
    const Duration delay = late_delay(stage_, late, payment.booking, settings_.hold_for);
    record_provider_fault(stage_, Fault::late_payment, "the payment is slow to go through", payment,
                          delay);
    ++unfinished_;
    stage_.spawn(late, 0, run_after(delay, true, take_money(payment.id)));
  } else if (effect.news == impl::Webhook::Type::refund_created) {
    overtaken = see_refund_through(name, effect.reply.refunds.front());
  } else if (effect.news) {
    overtaken = announce(name, *effect.news, payment);
  }
  return {std::move(effect.reply), overtaken};
}

bool PaymentProvider::announce(Name name, impl::Webhook::Type type, const impl::Payment& payment,
                               const impl::Refund& refund) {
  const bool foreign = ledger_.is_foreign(payment.id);
  traces::Event event = money_event(kind_of(type), payment, refund);
  if (foreign) event.origin = traces::Origin::other_shop;
  stage_.record(event);
  if (foreign) return false;
  if (settings_.keeps_movements) movements_.push_back({stage_.now(), type, payment, refund});
  if (type == impl::Webhook::Type::payment_succeeded) maybe_reverse(payment);
  // A payment succeeds once, whichever call does it; other news may recur.
  const Name source =
      type == impl::Webhook::Type::payment_succeeded ? payment_name(payment.id) : name;
  return webhooks_.send((source / "webhook")[static_cast<std::uint64_t>(type)],
                        {.type = type, .payment = payment, .refund = refund});
}

bool PaymentProvider::see_refund_through(Name name, impl::Refund& refund) {
  enum Fate : std::uint32_t { paid, fails_soon, fails_late, stays_pending };
  const impl::Payment& payment = *ledger_.find(refund.payment);
  const Fate last = settings_.slow_troubles && !stage_.exhaustive() ? stays_pending : fails_soon;
  const std::uint32_t fate =
      settings_.refunds_may_fail
          ? stage_.fault_at(name / "refund", Fault::provider_error, last, 100)
          : paid;
  if (fate == stays_pending) refund = ledger_.set_status(refund, impl::RefundStatus::pending);
  const bool overtaken = announce(name, impl::Webhook::Type::refund_created, payment, refund);
  if (fate == stays_pending) {
    record_provider_fault(stage_, Fault::provider_error, "the refund stays pending", payment);
    stage_.record(money_event(Kind::refund_failed, payment, refund));
    stage_.expect_slow_trouble(0s);
  } else if (fate != paid) {
    constexpr std::array<Duration, 3> soon = {3min - 1s, 1s, 1min};
    constexpr std::array<Duration, 3> late = {impl::refund_may_fail_for - 1h, 1h, 5 * 24h};
    const bool is_soon = fate == fails_soon;
    const Duration delay =
        stage_.pick(name / "fails", refund_failure_topic, is_soon ? soon : late, 1, 600);
    record_provider_fault(
        stage_, Fault::provider_error,
        is_soon ? "the refund will fail later" : "the refund will fail much later", payment,
        is_soon ? delay : 0s);
    // Faults will have stopped by the time of a late failure, so its webhook's fate is drawn now.
    const bool lost = !is_soon && stage_.fault_at(name / "fails", Fault::lost_webhook, 1, 400) != 0;
    if (lost) {
      record_provider_fault(stage_, Fault::lost_webhook, "that failure's webhook will be lost",
                            payment);
    }
    later(name / "failing", fingerprint(refund), delay, fail_refund(refund, lost));
  }
  return overtaken;
}

void PaymentProvider::complete_later(Name name, const ProviderCall& call) {
  // A payment is cancelled once its hold is over, so only a refund can be carried out hours later.
  const bool refunds = call.operation == ProviderCall::Operation::create_refund;
  const std::array<Duration, 3> delays = {
      5min, 5s, refunds ? Duration(impl::keys_kept_for - 1min) : settings_.hold_for + 1min};
  const Duration delay = stage_.pick(name / "completion", completion_topic, delays, 1, 500);
  // The service cannot know when such a refund is made, so it may see its fate only a day later.
  if (refunds) stage_.expect_slow_trouble(0s);
  later(name / "completing", fingerprint(call), delay, complete_call(name, call));
}

void PaymentProvider::maybe_reverse(const impl::Payment& payment) {
  if (!settings_.slow_troubles || stage_.exhaustive()) return;
  const Name name = payment_name(payment.id) / "reversal";
  const auto how = static_cast<Reversal>(stage_.fault_at(
      name, Fault::provider_error, static_cast<std::uint32_t>(Reversal::dispute), 20));
  if (how == Reversal::none) return;
  const std::array<Duration, 3> delays = {1min, 1s, settings_.hold_for + 1min};
  const Duration delay = stage_.pick(name / "delay", reversal_topic, delays, 1, 500);
  record_provider_fault(stage_, Fault::provider_error,
                        how == Reversal::dispute
                            ? "the buyer will dispute the payment"
                            : "someone will refund the payment in the provider's dashboard",
                        payment);
  later(name, 0, delay, reverse(name, payment, how));
}

void PaymentProvider::later(Name name, std::uint64_t given, Duration delay, Task<void> task) {
  const bool awaited = delay < hours_away;
  awaited ? void(++unfinished_) : stage_.expect_slow_trouble(delay);
  stage_.spawn(name, given, run_after(delay, awaited, std::move(task)));
}

Task<void> PaymentProvider::run_after(Duration delay, bool awaited, Task<void> task) {
  co_await stage_.sleep(delay);
  co_await std::move(task);
  if (awaited) --unfinished_;
}

Task<void> PaymentProvider::take_money(std::string payment) {
  stage_.touch(id_number(payment), true);
  announce(payment_name(payment), impl::Webhook::Type::payment_succeeded,
           ledger_.complete(payment));
  co_return;
}

Task<void> PaymentProvider::complete_call(Name name, ProviderCall call) {
  record_provider_fault(stage_, Fault::provider_error,
                        "the provider carries out the call that it answered with 500",
                        subject_of(call));
  perform(name, call);
  co_return;
}

Task<void> PaymentProvider::fail_refund(impl::Refund refund, bool webhook_lost) {
  stage_.touch(id_number(refund.payment), true);
  const impl::Payment& payment = *ledger_.find(refund.payment);
  refund = ledger_.set_status(refund, impl::RefundStatus::failed);
  if (webhook_lost) {
    stage_.record(money_event(Kind::refund_failed, payment, refund));
  } else {
    announce((Name() / "refund")[id_number(refund.id)], impl::Webhook::Type::refund_failed, payment,
             refund);
  }
  co_return;
}

Task<void> PaymentProvider::reverse(Name name, impl::Payment payment, Reversal how) {
  impl::Webhook news{.type = impl::Webhook::Type::dispute_created};
  if (how == Reversal::dispute) {
    ledger_.dispute(payment.id);
    news.refund = {
        .id = id_text("dp_", name.hash), .payment = payment.id, .amount = payment.amount};
  } else {
    const impl::Money amount{how == Reversal::half_refund ? number(payment.amount) / 2 : 0};
    const Ledger::Effect effect =
        ledger_.apply({.operation = ProviderCall::Operation::create_refund,
                       .payment = payment.id,
                       .amount = amount},
                      name.hash);
    if (!effect.news) co_return;
    news = {.type = *effect.news, .refund = effect.reply.refunds.front()};
  }
  news.payment = payment;
  traces::Event event = money_event(Kind::refunded, payment, news.refund);
  event.origin = traces::Origin::reversal;
  stage_.record(event);
  // A service has no reason to poll a finished sale, so this webhook must not be lost.
  webhooks_.send(name / "webhook", std::move(news), false);
}

std::uint64_t PaymentProvider::state_hash() const {
  return traces::hash_of(ledger_.state_hash(), window_start_.time_since_epoch().count(),
                         calls_in_window_);
}

}  // namespace lastseat::sim

#include "sim/provider/payment_provider.hpp"

#include "sim/actors/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;
using impl::ProviderCall;
using impl::ProviderReply;
using traces::Kind;

constexpr Topic refund_failure_topic(Nature::timing, "refund-failure");
constexpr Duration slow_call = 1min;
constexpr std::uint64_t rate_limiter = impl::text_hash("the provider's rate limiter");

Kind kind_of(impl::Webhook::Type type) {
  constexpr std::array kinds = {Kind::charged, Kind::declined, Kind::payment_canceled,
                                Kind::refunded, Kind::refund_failed};
  return kinds.at(static_cast<std::size_t>(type));
}

bool only_reads(const ProviderCall& call) {
  return call.operation == ProviderCall::Operation::retrieve_payment ||
         call.operation == ProviderCall::Operation::list_refunds;
}

// What happens to a payment is named after it, so that it does not matter which call caused it.
Name payment_name(const std::string& payment) { return (Name() / "payment")[id_number(payment)]; }

}  // namespace

enum class PaymentProvider::Error : std::uint32_t {
  none,
  too_many_requests,
  failure_before,
  silence_before,
  delay_after,
  // The rest are the same as one above for a call that only reads.
  failure_after,
  silence_after,
  delay_before,
};

std::string_view name_of(ProviderCall::Operation operation) {
  constexpr std::array<std::string_view, 6> names = {"create payment",  "retrieve payment",
                                                     "confirm payment", "cancel payment",
                                                     "create refund",   "list refunds"};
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
  std::optional<ProviderReply> reply = ledger_.claim_key(call);
  bool overtaken = false;
  if (!reply) {
    if (error == Error::delay_before) co_await stage_.sleep(slow_call);
    if (error != Error::failure_before) std::tie(reply, overtaken) = perform(name, call);
    if (error == Error::failure_before || error == Error::failure_after) {
      reply = ProviderReply{.status = 500, .error = "api_error"};
    }
    if (keyed) stage_.touch(id_number(call.idempotency_key), true);
    ledger_.save_reply(call, *reply);
  }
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
  constexpr std::array<std::string_view, 7> texts = {
      "the provider answers 429",
      "the provider answers 500 and does nothing",
      "the provider neither acts nor answers",
      "the provider acts, and answers a minute later",
      "the provider acts, but answers 500",
      "the provider acts, but never answers",
      "the provider takes a minute to act"};
  const Error last = only_reads(call) ? Error::delay_after : Error::delay_before;
  // Refunds are few, and each one in doubt may be paid twice.
  const std::uint32_t odds = call.operation == ProviderCall::Operation::create_refund ? 250 : 80;
  const std::uint32_t form =
      stage_.fault_at(name, Fault::provider_error, static_cast<std::uint32_t>(last), odds);
  if (form != 0) {
    const impl::Payment* const known = ledger_.find(call.payment);
    record_provider_fault(stage_, Fault::provider_error, texts.at(form - 1),
                          known != nullptr ? *known : impl::Payment{.booking = call.booking},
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
    stage_.spawn(late, 0, charge_after(delay, payment.id));
  } else if (effect.news == impl::Webhook::Type::refund_created) {
    const impl::Refund& refund = effect.reply.refunds.front();
    const impl::Payment& refunded = *ledger_.find(refund.payment);
    overtaken = announce(name, *effect.news, refunded, refund);
    if (settings_.refunds_may_fail &&
        stage_.fault_at(name / "refund", Fault::provider_error, 1, 100) != 0) {
      constexpr std::array<Duration, 3> delays = {refund_fails_within - 1s, 1s, 1min};
      const Duration delay = stage_.pick(name / "fails", refund_failure_topic, delays, 1, 600);
      record_provider_fault(stage_, Fault::provider_error, "the refund will fail later", refunded,
                            delay);
      ++unfinished_;
      stage_.spawn(name / "failing", fingerprint(refund), fail_after(delay, refund));
    }
  } else if (effect.news) {
    overtaken = announce(name, *effect.news, payment);
  }
  return {std::move(effect.reply), overtaken};
}

bool PaymentProvider::announce(Name name, impl::Webhook::Type type, const impl::Payment& payment,
                               const impl::Refund& refund) {
  const bool foreign = ledger_.is_foreign(payment.id);
  stage_.record({.kind = kind_of(type),
                 .actor = {traces::Role::provider},
                 .origin = foreign ? traces::Origin::other_shop : traces::Origin::own,
                 .booking = number(payment.booking),
                 .payment = id_number(payment.id),
                 .refund = id_number(refund.id),
                 .amount = number(refund.id.empty() ? payment.amount : refund.amount)});
  if (foreign) return false;
  // A payment succeeds once, whichever call does it; other news may recur.
  const Name source =
      type == impl::Webhook::Type::payment_succeeded ? payment_name(payment.id) : name;
  return webhooks_.send((source / "webhook")[static_cast<std::uint64_t>(type)],
                        {.type = type, .payment = payment, .refund = refund});
}

Task<void> PaymentProvider::charge_after(Duration delay, std::string payment) {
  co_await stage_.sleep(delay);
  stage_.touch(id_number(payment), true);
  announce(payment_name(payment), impl::Webhook::Type::payment_succeeded,
           ledger_.complete(payment));
  --unfinished_;
}

Task<void> PaymentProvider::fail_after(Duration delay, impl::Refund refund) {
  co_await stage_.sleep(delay);
  stage_.touch(id_number(refund.payment), true);
  announce((Name() / "refund")[id_number(refund.id)], impl::Webhook::Type::refund_failed,
           *ledger_.find(refund.payment), ledger_.fail(refund));
  --unfinished_;
}

std::uint64_t PaymentProvider::state_hash() const {
  return traces::hash_of(ledger_.state_hash(), window_start_.time_since_epoch().count(),
                         calls_in_window_);
}

}  // namespace lastseat::sim

#include "sim/provider/ledger.hpp"

#include <algorithm>

#include "sim/kernel/assertion.hpp"
#include "sim/stage/fingerprint.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::sim {
namespace {

using impl::Payment;
using impl::PaymentStatus;
using impl::ProviderCall;
using impl::ProviderReply;
using Operation = ProviderCall::Operation;
using News = impl::Webhook::Type;

constexpr std::size_t longest_key = 255;

Ledger::Effect refusal(int status, const char* error, const Payment& payment = {}) {
  return {.reply = {.status = status, .error = error, .payment = payment}};
}

// Stripe ignores the key of a GET.
bool is_keyed(const ProviderCall& call) {
  return !call.idempotency_key.empty() && call.operation != Operation::retrieve_payment &&
         call.operation != Operation::list_refunds;
}

}  // namespace

std::optional<ProviderReply> Ledger::claim_key(const ProviderCall& call, impl::Instant now) {
  if (!is_keyed(call)) return std::nullopt;
  if (call.idempotency_key.size() > longest_key) return refusal(400, "parameter_invalid").reply;
  const auto [found, is_new] = keys_.try_emplace(call.idempotency_key);
  Keyed& first = found->second;
  if (is_new || now >= first.first_used + impl::keys_kept_for) {
    first = {call, std::nullopt, now};
    return std::nullopt;
  }
  if (first.call != call) return refusal(400, "idempotency_error").reply;
  if (!first.reply) return refusal(409, "idempotency_key_in_use").reply;
  ProviderReply replay = *first.reply;
  replay.replayed = true;
  return replay;
}

void Ledger::save_reply(const ProviderCall& call, const ProviderReply& reply) {
  if (!is_keyed(call)) return;
  if (reply.error.starts_with("parameter_")) {
    keys_.erase(call.idempotency_key);
  } else {
    keys_.at(call.idempotency_key).reply = reply;
  }
}

Ledger::Effect Ledger::apply(const ProviderCall& call, std::uint64_t fresh, bool slow) {
  if (call.operation == Operation::create_payment) return create(call, fresh);
  const auto found = accounts_.find(call.payment);
  if (found == accounts_.end()) return refusal(404, "resource_missing");
  Account& account = found->second;
  switch (call.operation) {
    case Operation::confirm_payment: return confirm(account.payment, call.payment_method, slow);
    case Operation::cancel_payment: return cancel(account.payment);
    case Operation::update_payment: return update(account.payment, call.amount);
    case Operation::capture_payment: return capture(account.payment, call.amount);
    case Operation::create_refund: return refund(account, call, fresh);
    case Operation::list_refunds: return {.reply = {.status = 200, .refunds = account.refunds}};
    default: return {.reply = {.status = 200, .payment = account.payment}};
  }
}

Ledger::Effect Ledger::create(const ProviderCall& call, std::uint64_t fresh) {
  if (number(call.amount) <= 0) return refusal(400, "parameter_invalid_integer");
  while (accounts_.contains(id_text("pi_", fresh))) ++fresh;
  const Payment payment{.id = id_text("pi_", fresh),
                        .booking = call.booking,
                        .amount = call.amount,
                        .reference = call.reference,
                        .manual_capture = call.manual_capture};
  accounts_[payment.id].payment = payment;
  return {.reply = {.status = 200, .payment = payment}, .created = true};
}

Ledger::Effect Ledger::confirm(Payment& payment, const std::string& method, bool slow) {
  if (payment.status != PaymentStatus::requires_payment_method) {
    return refusal(400, "payment_intent_unexpected_state", payment);
  }
  if (method.empty()) return refusal(400, "parameter_missing");
  if (method != impl::good_card && method != impl::declined_card && method != impl::challenged_card)
    return refusal(400, "resource_missing");
  payment.declined = method == impl::declined_card;
  payment.needs_action = method == impl::challenged_card;
  if (payment.needs_action) return {.reply = {.status = 200, .payment = payment}};
  if (payment.declined) {
    return {.reply = refusal(402, "card_declined", payment).reply, .news = News::payment_failed};
  }
  payment.status =
      slow || payment.manual_capture ? PaymentStatus::processing : PaymentStatus::succeeded;
  Effect effect{.reply = {.status = 200, .payment = payment}};
  if (!slow)
    effect.news = payment.manual_capture ? News::payment_authorized : News::payment_succeeded;
  return effect;
}

Ledger::Effect Ledger::update(Payment& payment, impl::Money amount) {
  if (number(amount) != 0) {
    if (payment.status != PaymentStatus::requires_payment_method)
      return refusal(400, "payment_intent_unexpected_state", payment);
    payment.amount = amount;
  }
  return {.reply = {.status = 200, .payment = payment}};
}

Ledger::Effect Ledger::capture(Payment& payment, impl::Money amount) {
  if (!payment.capturable()) return refusal(400, "payment_intent_unexpected_state", payment);
  if (amount > payment.amount) return refusal(400, "amount_too_large");
  if (number(amount) != 0) payment.amount = amount;
  payment.status = PaymentStatus::succeeded;
  return {.reply = {.status = 200, .payment = payment}, .news = News::payment_succeeded};
}

Ledger::Effect Ledger::cancel(Payment& payment) {
  if (payment.status != PaymentStatus::requires_payment_method && !payment.capturable()) {
    return refusal(400, "payment_intent_unexpected_state", payment);
  }
  payment.needs_action = false;
  payment.status = PaymentStatus::canceled;
  return {.reply = {.status = 200, .payment = payment}, .news = News::payment_canceled};
}

Ledger::Effect Ledger::refund(Account& account, const ProviderCall& call, std::uint64_t fresh) {
  if (number(call.amount) < 0) return refusal(400, "parameter_invalid_integer");
  if (account.payment.status != PaymentStatus::succeeded) {
    return refusal(400, "payment_intent_unexpected_state", account.payment);
  }
  if (account.disputed) return refusal(400, "charge_disputed");
  std::int64_t left = number(account.payment.amount);
  for (const impl::Refund& earlier : account.refunds) {
    if (earlier.status != impl::RefundStatus::failed) left -= number(earlier.amount);
  }
  LASTSEAT_ASSERT(left >= 0);
  if (left == 0) return refusal(400, "charge_already_refunded");
  if (number(call.amount) > left) return refusal(400, "amount_too_large");
  const impl::Refund made{.id = id_text("re_", fresh),
                          .payment = call.payment,
                          .booking = call.booking,
                          .reference = call.reference,
                          .amount = number(call.amount) == 0 ? impl::Money{left} : call.amount,
                          .status = impl::RefundStatus::succeeded};
  account.refunds.insert(account.refunds.begin(), made);
  return {.reply = {.status = 200, .refunds = {made}}, .news = News::refund_created};
}

bool Ledger::would_charge(const ProviderCall& call) const {
  if (call.operation != Operation::confirm_payment || call.payment_method != impl::good_card) {
    return false;
  }
  const Payment* const payment = find(call.payment);
  return payment != nullptr && payment->status == PaymentStatus::requires_payment_method &&
         !payment->manual_capture;
}

void Ledger::link(const std::string& payment, impl::BookingId booking) {
  impl::BookingId& linked = accounts_.at(payment).payment.booking;
  if (linked == impl::BookingId{}) linked = booking;
}

const Payment& Ledger::complete(const std::string& id) {
  Payment& payment = accounts_.at(id).payment;
  LASTSEAT_ASSERT(payment.status == PaymentStatus::processing);
  payment.status = PaymentStatus::succeeded;
  return payment;
}

const impl::Refund& Ledger::set_status(const impl::Refund& refund, impl::RefundStatus status) {
  impl::Refund& kept =
      *std::ranges::find(accounts_.at(refund.payment).refunds, refund.id, &impl::Refund::id);
  LASTSEAT_ASSERT(kept.status == impl::RefundStatus::succeeded);
  kept.status = status;
  return kept;
}

bool Ledger::could_refund_twice(const ProviderCall& call) const {
  const Payment* const payment = find(call.payment);
  return call.operation == Operation::create_refund && payment != nullptr &&
         number(call.amount) > 0 && number(call.amount) <= number(payment->amount) / 2;
}

void Ledger::dispute(const std::string& payment) { accounts_.at(payment).disputed = true; }

const Payment& Ledger::add_foreign(Payment payment, std::uint64_t fresh) {
  payment.id = create({.amount = payment.amount}, fresh).reply.payment.id;
  Account& account = accounts_[payment.id];
  account = {.payment = std::move(payment), .foreign = true};
  return account.payment;
}

bool Ledger::is_foreign(const std::string& payment) const {
  const auto found = accounts_.find(payment);
  return found != accounts_.end() && found->second.foreign;
}

const Payment* Ledger::find(const std::string& payment) const {
  const auto found = accounts_.find(payment);
  return found == accounts_.end() ? nullptr : &found->second.payment;
}

std::vector<impl::Refund> Ledger::refunds() const {
  std::vector<impl::Refund> all;
  for (const auto& [id, account] : accounts_) {
    all.insert(all.end(), account.refunds.begin(), account.refunds.end());
  }
  return all;
}

std::vector<std::string> Ledger::ids() const {
  std::vector<std::string> all;
  for (const auto& [id, account] : accounts_) {
    all.push_back(id);
    for (const impl::Refund& refund : account.refunds) all.push_back(refund.id);
  }
  return all;
}

std::uint64_t Ledger::state_hash() const {
  std::uint64_t hash = 0;
  for (const auto& [id, account] : accounts_) {
    hash = traces::mix(hash, fingerprint(account.payment) + (account.disputed ? 1 : 0));
    for (const impl::Refund& refund : account.refunds)
      hash = traces::mix(hash, fingerprint(refund));
  }
  for (const auto& [key, keyed] : keys_) {
    hash =
        traces::hash_of(hash, fingerprint(keyed.call), keyed.reply ? fingerprint(*keyed.reply) : 0);
  }
  return hash;
}

}  // namespace lastseat::sim

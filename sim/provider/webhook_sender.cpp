#include "sim/provider/webhook_sender.hpp"

#include <algorithm>

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

using namespace std::chrono_literals;
using impl::Webhook;

constexpr Topic lateness_topic(Nature::timing, "lateness");
constexpr Topic webhook_delay_topic(Nature::timing, "webhook-delay");

// Stripe retries for three days, with growing gaps whose lengths it does not publish.
constexpr Duration retry_for = 72h;
constexpr Duration first_retry = 2s;
constexpr Duration delivery_patience = 20s;

}  // namespace

std::string_view name_of(Webhook::Type type) {
  constexpr std::array<std::string_view, 7> names = {"payment_intent.succeeded",
                                                     "payment_intent.payment_failed",
                                                     "payment_intent.canceled",
                                                     "refund.created",
                                                     "refund.failed",
                                                     "charge.dispute.created",
                                                     "payment_intent.amount_capturable_updated"};
  return names.at(static_cast<std::size_t>(type));
}

Duration late_delay(Stage& stage, Name name, impl::BookingId booking, Duration hold_for) {
  // A rival arrives 1 s after the deadline. The first offset comes after it; the second races it.
  const std::array<Duration, 8> past_deadline = {1min, 1s,    -25ms, -4ms,
                                                 0ms,  980ms, 5min,  hold_for + 1min};
  const Duration offset = stage.pick(name / "lateness", lateness_topic, past_deadline, 2, 700);
  const Instant now = stage.now();
  return std::max<Duration>(stage.deadline_of(booking).value_or(now + hold_for) + offset - now, 1s);
}

void record_provider_fault(Stage& stage, Fault fault, std::string_view text,
                           const impl::Payment& payment, Duration duration) {
  stage.record({.kind = traces::Kind::fault,
                .actor = {traces::Role::provider},
                .fault = fault,
                .booking = number(payment.booking),
                .payment = id_number(payment.id),
                .deadline = stage.now() - stage.opening() + duration,
                .text = text});
}

bool WebhookSender::send(Name name, Webhook webhook, bool may_be_lost) {
  webhook.id = id_text("evt_", name.hash);
  const impl::Payment& payment = webhook.payment;
  if (may_be_lost && stage_.fault_at(name, Fault::lost_webhook, 1, 200) != 0) {
    record_provider_fault(stage_, Fault::lost_webhook, "the webhook is never delivered", payment);
    return false;
  }
  // With no latencies, a webhook sent at once already races the reply and every other webhook.
  constexpr std::array<Duration, 5> usual = {20ms, 4ms, 8ms, 200ms, 2s};
  Duration delay =
      stage_.exhaustive() ? 0s : stage_.pick(name / "delay", webhook_delay_topic, usual, 1, 500);
  bool overtakes = false;
  if ((webhook.type == Webhook::Type::payment_succeeded ||
       webhook.type == Webhook::Type::payment_authorized) &&
      stage_.fault_at(name, Fault::late_payment, 1, 150) != 0) {
    delay = late_delay(stage_, name, payment.booking, hold_for_);
    record_provider_fault(stage_, Fault::late_payment, "the news of the payment is delayed",
                          payment, delay);
  } else if (const std::uint32_t form = stage_.fault_at(name, Fault::reordered_webhook, 2, 350)) {
    overtakes = form == 2;
    delay = overtakes ? 0s : 15s;
    record_provider_fault(stage_, Fault::reordered_webhook,
                          overtakes ? "the webhook overtakes the reply to the call that caused it"
                                    : "the webhook is held back behind later ones",
                          payment, delay);
  }
  maybe_duplicate(name, webhook, delay);
  start(name, webhook, delay, 0);
  return overtakes;
}

void WebhookSender::maybe_duplicate(Name name, Webhook webhook, Duration first_delay) {
  enum Form : std::uint32_t { none, later, overlapping, under_new_id, forms = under_new_id };
  const std::uint32_t form = stage_.fault_at(name, Fault::duplicate_webhook, forms, 400);
  if (form == none) return;
  const Name again = name / "again";
  Duration delay = first_delay;
  const char* text = "the webhook is sent twice at once";
  if (form == later) {
    const std::array<Duration, 3> gaps = {5s, hold_for_ + 1min, 50ms};
    delay += stage_.pick(again / "gap", lateness_topic, gaps, 2, 400);
    text = "the webhook is sent again later";
  } else if (form == under_new_id) {
    webhook.id = id_text("evt_", again.hash);
    text = "the webhook is sent twice, under two event ids";
  }
  record_provider_fault(stage_, Fault::duplicate_webhook, text, webhook.payment, delay);
  start(again, webhook, delay, 1);
}

void WebhookSender::start(Name name, const Webhook& webhook, Duration delay, std::uint32_t route) {
  ++undelivered_;
  stage_.spawn(name, fingerprint(webhook), deliver(name, webhook, delay, route));
}

Task<void> WebhookSender::deliver(Name name, Webhook webhook, Duration delay, std::uint32_t route) {
  if (delay > 0s) co_await stage_.sleep(delay);
  Duration gap = first_retry;
  Duration waited{};
  for (std::uint32_t tries = 0;; ++tries) {
    const bool acknowledged =
        co_await attempt(name[tries], webhook, traces::Origin::own, route + tries);
    waited += gap;
    if (acknowledged || waited > retry_for) break;
    co_await stage_.sleep(gap);
    gap = std::min(2 * gap, longest_retry);
  }
  --undelivered_;
}

Task<bool> WebhookSender::attempt(Name name, Webhook webhook, traces::Origin origin,
                                  std::uint32_t route) {
  traces::Event event{.kind = traces::Kind::webhook_sent,
                      .actor = {traces::Role::provider},
                      .task = name.hash,
                      .origin = origin,
                      .key = id_number(webhook.id),
                      .booking = number(webhook.payment.booking),
                      .payment = id_number(webhook.payment.id),
                      .refund = id_number(webhook.refund.id),
                      .text = name_of(webhook.type)};
  stage_.record(event);
  impl::Request request{.body = std::move(webhook)};
  const impl::Response response =
      co_await stage_.request(name, route, std::move(request), delivery_patience);
  event.kind = traces::Kind::webhook_answered;
  event.status = response.status;
  stage_.record(event);
  co_return response.status / 100 == 2;
}

}  // namespace lastseat::sim

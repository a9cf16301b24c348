#include "sim/sale/outsiders.hpp"

#include <string>
#include <utility>

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic stranger_topic(Nature::detour, "stranger");
constexpr Topic stray_topic(Nature::detour, "stray-webhook");

Task<void> owner_looks(const Client& owner, Name name, impl::BookingId booking) {
  impl::Request look{.body = impl::BookingRequest{booking}};
  co_await owner.send(name / "look", std::move(look));
}

Task<void> send_stranger(const Shop& shop, const Client& owner, Name name, impl::BookingId booking,
                         Duration delay) {
  enum Form : std::uint32_t { none, looks, releases, pays, returns, forms };
  const std::uint32_t form = shop.stage.choose({name, stranger_topic, forms, 80});
  if (form == none) co_return;
  impl::Request request{.body = impl::BookingRequest{booking}};
  if (form == releases) request.body = impl::ReleaseRequest{booking};
  if (form == pays) request.body = impl::PaymentRequest{booking, std::string(impl::good_card)};
  if (form == returns) request.body = impl::ReturnRequest{booking};
  if (delay > 0s) co_await shop.stage.sleep(delay);
  const Client stranger(shop.stage, {traces::Role::buyer, traces::stranger}, 0,
                        shop.scenario.buyers.patience);
  co_await stranger.send(name, std::move(request));
  co_await owner_looks(owner, name, booking);
}

Task<void> send_stray_webhook(const Shop& shop, const Client& owner, Name name,
                              impl::BookingId booking, std::int64_t units) {
  enum Form : std::uint32_t { none, paid, forged, paid_while_paying, declined, forms };
  const std::uint32_t form = shop.stage.choose({name, stray_topic, forms, 120});
  if (form == none) co_return;
  impl::Webhook webhook{.payment = {.id = id_text("pi_", name.hash),
                                    .booking = booking,
                                    .amount = impl::Money{units * shop.scenario.sale.price},
                                    .status = impl::PaymentStatus::succeeded},
                        .forged = form == forged};
  if (form == declined) {
    webhook.type = impl::Webhook::Type::payment_failed;
    webhook.payment.status = impl::PaymentStatus::requires_payment_method;
    webhook.payment.declined = true;
  } else if (form != paid) {
    // A buyer who opens the provider's page learns the payment's id, which a forgery needs.
    impl::Request open_page{.body = impl::PaymentRequest{booking}};
    const impl::Response opened = co_await owner.send(name / "open page", std::move(open_page));
    if (opened.payment) webhook.payment.id = opened.payment->id;
  }
  co_await shop.send_stray(name, std::move(webhook));
  co_await owner_looks(owner, name, booking);
}

}  // namespace

Task<void> intrude_on_hold(const Shop& shop, const Client& owner, Name name,
                           impl::BookingId booking, std::int64_t units) {
  if (shop.stage.exhaustive()) co_return;
  co_await send_stranger(shop, owner, name / "stranger", booking, 0s);
  co_await send_stray_webhook(shop, owner, name / "stray", booking, units);
}

Task<void> intrude_on_sale(const Shop& shop, const Client& owner, Name name,
                           impl::BookingId booking) {
  if (shop.stage.exhaustive()) co_return;
  co_await send_stranger(shop, owner, name / "late stranger", booking, 1s);
}

}  // namespace lastseat::sim

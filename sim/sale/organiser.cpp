#include "sim/sale/organiser.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic cancellation_topic(Nature::plan, "cancellation");

}  // namespace

Client organiser(const Shop& shop) {
  return {shop.stage, {traces::Role::organiser}, 0, shop.long_patience()};
}

Task<void> cancel_event(const Shop& shop) {
  const Name name = Name() / "cancel the event";
  const Duration hold_for = shop.scenario.sale.hold_for;
  // The early ones race the first payments, and the late ones find tickets to take back.
  const std::array<Duration, 11> moments = {
      1min, 0s, 10ms, 25ms, 40ms, 60ms, 2s, hold_for + 1s, 10s, hold_for / 2, hold_for + 1min};
  const std::uint32_t odds = shop.stage.runs_are_few() ? 0 : 800;
  co_await shop.stage.sleep(shop.stage.pick(name / "moment", cancellation_topic, moments, 2, odds));
  const Client client = organiser(shop);
  impl::Request request{.body = impl::CancelEventRequest{shop.event}};
  co_await client.insist(name, std::move(request));
}

Task<void> refund_ticket(const Shop& shop, Name name, impl::BookingId booking,
                         impl::TicketId ticket) {
  const Client client = organiser(shop);
  impl::Request request{.body = impl::RefundTicketRequest{ticket}};
  co_await client.insist(name, std::move(request), booking);
}

}  // namespace lastseat::sim

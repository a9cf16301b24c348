#pragma once

#include <cstdint>
#include <functional>

#include "sim/sale/client.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::sim {

impl::NewEvent new_event_of(const Scenario& scenario, impl::EventId event = {});

// What every visitor knows: where the sale is, and how to pay on the provider's own page.
struct Shop {
  using ProviderPage = std::function<Task<impl::ProviderReply>(Name, impl::ProviderCall)>;

  Stage& stage;
  const Scenario& scenario;
  impl::EventId event{1};
  ProviderPage provider;
  std::function<Task<void>(Name, impl::Webhook)> send_stray;  // As PaymentProvider's.

  bool counted() const { return scenario.sale.stock == Scenario::Sale::Stock::counted; }
  bool buyers_pay() const { return scenario.buyers.behaviour != Scenario::Buyers::Behaviour::hold; }

  // For the organiser and the last buyers, whose requests must get through.
  Duration long_patience() const { return std::max<Duration>(scenario.buyers.patience, 30s); }
  // Asks for `count` adjacent seats from `first` on, or for that many units.
  impl::Request hold_request(Name order, std::uint32_t first, std::uint32_t count) const;

  enum class Admission { admitted, sold_out, gave_up, waiting };
  struct Turn {
    Admission admission;
    Duration wait{};  // Before the next poll.
  };
  // Asks the waiting room once. Polls are numbered from zero, and go to each instance in turn.
  Task<Turn> poll_room(const Client& client, Name name, std::uint32_t poll, Instant give_up) const;
  Task<Admission> wait_in_room(const Client& client, Name name, Duration patience) const;
  // Pays with `card`. If the service leaves the payment unconfirmed, as it must when `on_page`,
  // confirms it at the provider after `typing`. Gives the status, 402 for a decline.
  Task<int> pay(const Client& client, Name name, impl::BookingId booking, std::string_view card,
                bool on_page = false, Duration typing = {}) const;
};

}  // namespace lastseat::sim

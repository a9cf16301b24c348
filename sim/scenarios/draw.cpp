#include "sim/scenarios/draw.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace lastseat::sim {

Scenario draw_sale(Scenario scenario, Chooser& chooser) {
  using Behaviour = Scenario::Buyers::Behaviour;
  Scenario::Sale& sale = scenario.sale;
  Scenario::Buyers& buyers = scenario.buyers;
  // Each key has its own topic, so that swarm testing varies the keys independently.
  const auto draw = [&](Drawn key, std::string_view name, std::uint32_t options,
                        std::uint32_t odds) {
    if (!scenario.draws(key) || options < 2) return 0U;
    const Topic topic(Nature::sale, name);
    return chooser.choose({(Name() / "sale")[topic.hash], topic, options, odds});
  };
  const auto set = [](auto& member, std::uint32_t value) {
    if (value != 0) member = static_cast<std::remove_reference_t<decltype(member)>>(value);
  };

  // Buyers who only hold ask for one seat, once, so no other key would change what they do.
  if (buyers.behaviour != Behaviour::hold) {
    if (buyers.rate == 0 && draw(Drawn::behaviour, "in-turn", 2, 100) != 0) {
      buyers.behaviour = Behaviour::in_turn;
      // The specification predicts replies only until the first fault.
      scenario.faults.enabled.reset();
    }
    // Few seats provoke races, and many seats let more buyers reach payment.
    constexpr std::array<std::uint32_t, 4> many = {0, 8, 10, 12};
    set(sale.seats, many.at(draw(Drawn::seats, "many-seats", many.size(), 1000)));
    set(sale.seats, draw(Drawn::seats, "few-seats", 3, 110));
    buyers.max_group += draw(Drawn::max_group, "groups", 4, 800);
    buyers.orders += draw(Drawn::orders, "repeat-orders", 3, 400);
    set(buyers.same_keys, draw(Drawn::same_keys, "same-keys", 2, 300));
    set(sale.limit, draw(Drawn::limit, "limit", std::min(sale.seats, 4U), 220));
    set(sale.on_decline, draw(Drawn::on_decline, "release-on-decline", 2, 200));
    set(sale.room_size, draw(Drawn::room_size, "room", 4, 800));
    set(sale.cancelled, draw(Drawn::cancelled, "cancelled", 2, 150));
    set(sale.ticket_refunds, draw(Drawn::ticket_refunds, "ticket-refunds", 2, 550));
    set(sale.second_event, draw(Drawn::second_event, "second-event", 2, 120));
  }
  scenario.drawn.reset();
  return scenario;
}

}  // namespace lastseat::sim

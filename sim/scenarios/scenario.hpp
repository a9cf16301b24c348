#pragma once

#include <bitset>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "impl/service/design.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

using impl::Duration;
using namespace std::chrono_literals;

// Indexed by traces::Fault.
using FaultSet = std::bitset<traces::fault_names.size()>;

// The keys whose value each seed draws for itself, unless the scenario gives one.
enum class Drawn : std::uint8_t {
  seats,
  limit,
  on_decline,
  room_size,
  cancelled,
  ticket_refunds,
  second_event,
  behaviour,
  max_group,
  orders,
  same_keys,
};
using DrawnSet = std::bitset<static_cast<std::size_t>(Drawn::same_keys) + 1>;

struct Description;  // sim/scenarios/description.hpp

// Each member is the TOML key of the same name, with its default.
struct Scenario {
  struct Sale {
    enum class Stock { seats, counted };
    enum class OnDecline { keep, release };

    Stock stock = Stock::seats;
    std::uint32_t seats = 4;
    std::uint32_t price = 5000;
    std::string currency = "usd";
    Duration hold_for = 10min;
    std::uint32_t limit = 0;
    OnDecline on_decline = OnDecline::keep;
    Duration map_lag = 5s;
    std::uint32_t room_size = 0;
    Duration room_lease = 5min;
    // How long the service gets to put things right after the last fault and deadline.
    Duration settle_for = 10min;
    bool cancelled = false;       // The organiser cancels the event in mid-sale.
    bool ticket_refunds = false;  // The organiser refunds some single tickets.
    bool second_event = false;    // The same buyers also shop at another event.
  };

  struct Buyers {
    enum class Behaviour {
      shop,     // Hold, pay and every detour.
      hold,     // Ask once, at once, for the first seat.
      in_turn,  // One command at a time, so that the specification can predict each reply.
    };

    std::uint32_t count = 8;
    Behaviour behaviour = Behaviour::shop;
    std::uint32_t max_group = 1;  // Most adjacent seats, or units, asked for at once.
    std::uint32_t orders = 1;     // Most orders that one buyer places, perhaps side by side.
    std::uint32_t rate = 0;       // Arrivals a second; zero to come at the moments that matter.
    std::uint32_t bots = 0;       // Percent of buyers who ignore Retry-After.
    Duration patience = 30s;      // How long a buyer waits for an answer.
    bool same_keys = false;       // All of them number their idempotency keys alike.
  };

  struct Cluster {
    std::uint32_t instances = 2;
    std::uint32_t pool = 8;  // Database connections for each instance.
    std::uint32_t database_cores = 4;
    Duration statement_time = 100us;
    std::uint32_t provider_rate = 0;  // Calls a second before a 429; zero for no limit.
  };

  struct Faults {
    FaultSet enabled = FaultSet().set();
    Duration max_pause = 30s;
    Duration max_skew = 2min;
  };

  struct Check {
    std::uint32_t buyers = 2;
    std::uint32_t seats = 1;
    std::uint32_t max_faults = 1;
    std::uint32_t detours = 1;
  };

  // A program to run in lockstep, in place of the linked design.
  struct Service {
    std::filesystem::path file;    // The scenario file to take this section from, as a trace says.
    std::filesystem::path folder;  // Where the commands run.
    std::string command;
    std::string setup;
    std::vector<std::string> workers;
    bool postgresql = false;
    bool redis = false;
    std::map<std::string, std::string> env;
    std::string ready;  // Empty for the usual path.

    bool operator==(const Service&) const = default;
  };

  // What a shop's description implies that it promises.
  struct Promises {
    bool holds = true;      // An order keeps its seats from others before it is paid for.
    bool deadlines = true;  // Its buyer is told until when.
    bool tickets = true;    // A sold order shows each of its tickets.
  };

  std::string name = "default";
  std::string summary;
  std::vector<std::string> expect;
  std::vector<std::string> mend;

  impl::Design design;
  std::optional<Service> service;
  std::shared_ptr<const Description> shop;  // Null for our own routes.
  Promises promises;
  Sale sale;
  Buyers buyers;
  Cluster cluster;
  Faults faults;
  Check check;
  DrawnSet drawn = DrawnSet().set();  // The member of a drawn key keeps its default.

  bool draws(Drawn key) const { return drawn[static_cast<std::size_t>(key)]; }
};

inline traces::Terms terms_of(const Scenario& scenario) {
  const Scenario::Sale& sale = scenario.sale;
  return {.counted = sale.stock == Scenario::Sale::Stock::counted,
          .seats = sale.seats,
          .price = sale.price,
          .hold_for = sale.hold_for,
          .limit = sale.limit,
          .release_on_decline = sale.on_decline == Scenario::Sale::OnDecline::release,
          .map_lag = sale.map_lag,
          .room_size = sale.room_size,
          .room_lease = sale.room_lease,
          .buyers_pay = scenario.buyers.behaviour != Scenario::Buyers::Behaviour::hold,
          .in_turn = scenario.buyers.behaviour == Scenario::Buyers::Behaviour::in_turn,
          .second_event = sale.second_event,
          .currency = sale.currency,
          .no_holds = !scenario.promises.holds,
          .no_deadlines = !scenario.promises.deadlines,
          .implied_tickets = !scenario.promises.tickets,
          .may_lag = scenario.service || scenario.shop};
}

}  // namespace lastseat::sim

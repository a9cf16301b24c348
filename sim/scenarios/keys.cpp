#include "sim/scenarios/keys.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "sim/scenarios/load.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

using KeyType = ScenarioKey::Type;
using Words = std::vector<impl::DesignKey::Part>;

// Adds the keys of one section. A member's type decides how its key is read.
template <class Section>
struct SectionKeys {
  void add(const char* key, bool Section::* member, const char* help) {
    bind({name, key, help, KeyType::flag}, member, std::identity(),
         [](const impl::Setting& value) { return std::get<bool>(value); });
  }

  void add(const char* key, std::uint32_t Section::* member, std::uint32_t least,
           std::uint32_t most, const char* help) {
    bind(
        {name, key, help, KeyType::number, {}, least, most}, member,
        [](std::int64_t number) { return number; },
        [](const impl::Setting& value) {
          return static_cast<std::uint32_t>(std::get<std::int64_t>(value));
        });
  }

  void add(const char* key, Duration Section::* member, Duration least, Duration most,
           const char* help) {
    bind({name, key, help, KeyType::duration, {}, least.count(), most.count()}, member,
         std::identity(), [](const impl::Setting& value) { return std::get<Duration>(value); });
  }

  void add(const char* key, std::string Section::* member, const char* help) {
    bind({name, key, help, KeyType::currency}, member, std::identity(),
         [](const impl::Setting& value) { return std::get<std::string>(value); });
  }

  // `words` are in the order of the enumerators.
  template <class Enum>
  void add(const char* key, Enum Section::* member, const char* help, const Words& words) {
    bind(
        {name, key, help, KeyType::word, words}, member,
        [words](Enum value) { return words.at(static_cast<std::size_t>(value)).name; },
        [words](const impl::Setting& value) {
          const auto word =
              std::ranges::find(words, std::get<std::string>(value), &Words::value_type::name);
          return static_cast<Enum>(word - words.begin());
        });
  }

  void add(const char* key, FaultSet Section::* member, const char* help) {
    bind(
        {name, key, help, KeyType::faults}, member,
        [](FaultSet faults) { return static_cast<std::int64_t>(faults.to_ulong()); },
        [](const impl::Setting& value) {
          return FaultSet(static_cast<std::uint64_t>(std::get<std::int64_t>(value)));
        });
  }

  template <class Member>
  void bind(ScenarioKey key, Member Section::* member, auto to_setting, auto from_setting) {
    key.get = [=, part = section](const Scenario& scenario) -> impl::Setting {
      return to_setting(scenario.*part.*member);
    };
    key.set = [=, part = section](Scenario& scenario, const impl::Setting& value) {
      scenario.*part.*member = from_setting(value);
    };
    keys.push_back(std::move(key));
  }

  std::vector<ScenarioKey>& keys;
  const char* name;
  Section Scenario::* section;
};

void add_design_keys(std::vector<ScenarioKey>& keys) {
  constexpr std::array by_alternative = {KeyType::flag, KeyType::number, KeyType::duration,
                                         KeyType::word};
  for (const impl::DesignKey& key : impl::design_keys()) {
    keys.push_back({"design", key.name, key.help, by_alternative.at(key.fallback.index()),
                    key.parts, key.least, key.most,
                    [name = key.name, fallback = key.fallback](const Scenario& scenario) {
                      const auto found = scenario.design.find(name);
                      return found == scenario.design.end() ? fallback : found->second;
                    },
                    [name = key.name](Scenario& scenario, const impl::Setting& value) {
                      scenario.design[name] = value;
                    }});
  }
}

void add_sale_keys(std::vector<ScenarioKey>& keys) {
  using Sale = Scenario::Sale;
  SectionKeys<Sale> sale{keys, "sale", &Scenario::sale};
  sale.add("stock", &Sale::stock, "What is on sale",
           {{"seats", "Numbered seats"}, {"counted", "Units that are all alike"}});
  sale.add("seats", &Sale::seats, 1, 1'000'000, "Seats, or units of counted stock");
  sale.add("price", &Sale::price, 1, 99'999'999, "The price of one seat, in cents");
  sale.add("currency", &Sale::currency, "The currency that a live service must charge in");
  sale.add("hold_for", &Sale::hold_for, 1s, 24h, "How long a hold lasts");
  sale.add("limit", &Sale::limit, 0, 1'000'000,
           "Most seats that one buyer may hold and own; 0 for no limit");
  sale.add("on_decline", &Sale::on_decline, "What a declined card does to the hold",
           {{"keep", "The buyer may try another card"}, {"release", "The seat goes back on sale"}});
  sale.add("map_lag", &Sale::map_lag, 0s, 1h, "How stale the seat map may be");
  sale.add("room_size", &Sale::room_size, 0, 1'000'000,
           "Most buyers admitted at once; 0 for no waiting room");
  sale.add("room_lease", &Sale::room_lease, 1s, 24h, "How long an admission lasts");
  sale.add("settle_for", &Sale::settle_for, 1s, 24h,
           "Time to put things right after the last fault and deadline");
  sale.add("cancelled", &Sale::cancelled, "The organiser cancels the event in mid-sale");
  sale.add("ticket_refunds", &Sale::ticket_refunds, "The organiser refunds some single tickets");
  sale.add("second_event", &Sale::second_event,
           "The same buyers also shop at a second event, on the same terms and never cancelled");
}

void add_buyer_keys(std::vector<ScenarioKey>& keys) {
  using Buyers = Scenario::Buyers;
  SectionKeys<Buyers> buyers{keys, "buyers", &Scenario::buyers};
  buyers.add("count", &Buyers::count, 1, 5'000'000, "How many buyers come");
  buyers.add(
      "behaviour", &Buyers::behaviour, "What buyers do",
      {{"shop", "Hold, pay, and take every detour"},
       {"hold", "Ask once, at once, for the first seat"},
       {"in-turn", "Up to four give one command at a time, for the specification to predict"}});
  buyers.add("max_group", &Buyers::max_group, 1, 100,
             "Most adjacent seats, or units, asked for at once");
  buyers.add("orders", &Buyers::orders, 1, 100,
             "Most orders that one buyer places, perhaps side by side");
  buyers.add("rate", &Buyers::rate, 0, 1'000'000,
             "Arrivals a second; 0 to come at the moments that matter");
  buyers.add("bots", &Buyers::bots, 0, 100, "Percent of buyers who ignore Retry-After");
  buyers.add("patience", &Buyers::patience, 1ms, 1h, "How long a buyer waits for an answer");
  buyers.add("same_keys", &Buyers::same_keys, "Different buyers choose the same idempotency keys");
}

void add_cluster_keys(std::vector<ScenarioKey>& keys) {
  using Cluster = Scenario::Cluster;
  SectionKeys<Cluster> cluster{keys, "cluster", &Scenario::cluster};
  cluster.add("instances", &Cluster::instances, 1, 64,
              "Copies of the service behind the load balancer");
  cluster.add("pool", &Cluster::pool, 1, 1'000, "Database connections for each instance");
  cluster.add("database_cores", &Cluster::database_cores, 1, 1'024,
              "Statements that the database runs at once");
  cluster.add("statement_time", &Cluster::statement_time, 0s, 1s,
              "How long the database works on a statement");
  cluster.add("provider_rate", &Cluster::provider_rate, 0, 1'000'000,
              "Calls a second before the provider answers 429; 0 for no limit");
}

void add_fault_keys(std::vector<ScenarioKey>& keys) {
  using Faults = Scenario::Faults;
  SectionKeys<Faults> faults{keys, "faults", &Scenario::faults};
  faults.add("enabled", &Faults::enabled, "The faults that may fire");
  faults.add("max_pause", &Faults::max_pause, 1ms, 24h, "The longest that an instance freezes");
  faults.add("max_skew", &Faults::max_skew, 1ms, 24h,
             "The most that an instance's clock is wrong by");
}

void add_check_keys(std::vector<ScenarioKey>& keys) {
  using Check = Scenario::Check;
  SectionKeys<Check> check{keys, "check", &Scenario::check};
  check.add("buyers", &Check::buyers, 1, 16, "Buyers in an exhaustive search");
  check.add("seats", &Check::seats, 1, 16, "Seats in an exhaustive search");
  check.add("max_faults", &Check::max_faults, 0, 16, "Most faults in one execution");
  check.add("detours", &Check::detours, 0, 16,
            "Most double clicks, declines, cancels and returns in one execution");
}

// Lets the key be `any_value`, which it is until a scenario gives it another.
void leave_to_seeds(std::vector<ScenarioKey>& keys, std::string_view path, Drawn drawn) {
  ScenarioKey& key = *std::ranges::find(keys, path, &ScenarioKey::path);
  const impl::Setting any{std::string(any_value)};
  const impl::Setting fallback = key.get(Scenario());
  key.drawn = drawn;
  key.get = [=, get = key.get](const Scenario& scenario) {
    return scenario.draws(drawn) && get(scenario) == fallback ? any : get(scenario);
  };
  key.set = [=, set = key.set](Scenario& scenario, const impl::Setting& value) {
    scenario.drawn[static_cast<std::size_t>(drawn)] = value == any;
    set(scenario, value == any ? fallback : value);
  };
}

}  // namespace

std::vector<std::string> ScenarioKey::word_names() const {
  std::vector<std::string> names;
  names.reserve(words.size());
  for (const impl::DesignKey::Part& word : words) names.push_back(word.name);
  return names;
}

std::string ScenarioKey::allowed() const {
  if (drawn) {
    ScenarioKey fixed = *this;
    fixed.drawn.reset();
    return fmt::format(R"({}, or "{}")", fixed.allowed(), any_value);
  }
  const auto number = [](std::int64_t value) {
    return value < 0 ? std::to_string(value)
                     : traces::with_commas(static_cast<std::uint64_t>(value));
  };
  switch (type) {
    case Type::flag: return "true or false";
    case Type::number:
      return fmt::format("a whole number from {} to {}", number(least), number(most));
    case Type::duration:
      return fmt::format(R"(a duration from "{}" to "{}")", format_duration(Duration(least)),
                         format_duration(Duration(most)));
    case Type::word:
      return words.empty() ? "text"
                           : fmt::format("one of \"{}\"", fmt::join(word_names(), "\", \""));
    case Type::currency: return R"(three lower-case letters, as "usd")";
    case Type::faults: return R"("all", "none" or a list of faults)";
  }
  return {};
}

std::vector<ScenarioKey> scenario_keys() {
  std::vector<ScenarioKey> keys;
  add_design_keys(keys);
  add_sale_keys(keys);
  add_buyer_keys(keys);
  add_cluster_keys(keys);
  add_fault_keys(keys);
  add_check_keys(keys);
  leave_to_seeds(keys, "sale.seats", Drawn::seats);
  leave_to_seeds(keys, "sale.limit", Drawn::limit);
  leave_to_seeds(keys, "sale.on_decline", Drawn::on_decline);
  leave_to_seeds(keys, "sale.room_size", Drawn::room_size);
  leave_to_seeds(keys, "sale.cancelled", Drawn::cancelled);
  leave_to_seeds(keys, "sale.ticket_refunds", Drawn::ticket_refunds);
  leave_to_seeds(keys, "sale.second_event", Drawn::second_event);
  leave_to_seeds(keys, "buyers.behaviour", Drawn::behaviour);
  leave_to_seeds(keys, "buyers.max_group", Drawn::max_group);
  leave_to_seeds(keys, "buyers.orders", Drawn::orders);
  leave_to_seeds(keys, "buyers.same_keys", Drawn::same_keys);
  return keys;
}

}  // namespace lastseat::sim

#include "tests/mutation/sales.hpp"

#include <map>
#include <stdexcept>

#include "sim/scenarios/load.hpp"

namespace lastseat::mutation {
namespace {

const std::map<std::string_view, std::vector<std::string_view>> twists = {
    // Buyers who act in turn must get exactly the specification's answers, so no refusal is
    // excused.
    {"in-turn",
     {"buyers.behaviour=in-turn", "buyers.count=4", "cluster.provider_rate=0",
      "faults.enabled=[]"}},
    {"second-event", {"sale.second_event=true"}},
    {"same-keys", {"buyers.same_keys=true"}},
    {"cancelled", {"sale.cancelled=true"}},
    {"one-seat", {"sale.seats=1", "buyers.count=2", "buyers.orders=3"}},
    {"late-money", {R"(faults.enabled=["late-payment"])"}},
    {"refunds", {"sale.ticket_refunds=true"}},
    // The reconciler makes up for any lost message, and is needed only where webhooks get lost.
    {"no-reconciler",
     {"design.reconcile=false", R"(faults.enabled=["crash", "duplicate-webhook", "redelivery"])"}},
};

}  // namespace

sim::Scenario sale_named(std::string_view name) {
  const std::size_t last_plus = name.rfind('+');
  if (last_plus == std::string_view::npos) return sim::load_scenario(name);
  const auto twist = twists.find(name.substr(last_plus + 1));
  if (twist == twists.end()) throw std::invalid_argument("unknown twist in " + std::string(name));
  sim::Scenario scenario = sale_named(name.substr(0, last_plus));
  for (const std::string_view setting : twist->second) sim::set_key(scenario, setting);
  scenario.name = name;
  return scenario;
}

std::vector<std::string> sound_sales() {
  constexpr std::uint32_t most_buyers = 50;
  std::vector<std::string> names = sim::builtin_scenarios();
  std::erase_if(names, [](const std::string& name) {
    const sim::Scenario scenario = sim::load_scenario(name);
    return !scenario.expect.empty() || scenario.buyers.count > most_buyers;
  });
  names.insert(names.end(), {"default+in-turn",
                             "groups+in-turn+second-event",
                             "counter+in-turn+second-event",
                             "pool+in-turn+second-event",
                             "counter+second-event",
                             "pool+second-event",
                             "counter-optimistic+second-event",
                             "cancel-event+second-event",
                             "waiting-room+second-event",
                             "waiting-room+cancelled+second-event",
                             "groups+same-keys",
                             "groups+cancelled",
                             "late-payment-reclaims+cancelled+late-money",
                             "default+one-seat",
                             "default+one-seat+same-keys",
                             "default+same-keys+refunds",
                             "default+one-seat+refunds",
                             "delayed-release+one-seat+same-keys",
                             "counter+refunds",
                             "outbox+no-reconciler"});
  return names;
}

}  // namespace lastseat::mutation

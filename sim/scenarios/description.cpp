#include "sim/scenarios/description.hpp"

#include <algorithm>

#include "sim/scenarios/shop_section.hpp"

namespace lastseat::sim {

bool Description::uses(ShopAction action, std::string_view name) const {
  const auto in_header = [&](const auto& header) {
    return std::ranges::count(header.second.variables, name) > 0;
  };
  return std::ranges::any_of((*this)[action], [&](const Step& step) {
    return name.empty() || step.variables.contains(name) ||
           (step.means == Step::Means::http && std::ranges::any_of(headers, in_header));
  });
}

bool Description::reads(ShopAction action, std::string_view name) const {
  return std::ranges::any_of(
      (*this)[action], [&](const Step& step) { return step.reads.contains(std::string(name)); });
}

bool Description::checks_owner(ShopAction action) const {
  if (!uses(action, "booking") || !(has(ShopAction::sign_in) || uses(action, "buyer")))
    return false;
  for (const Step& step : (*this)[action]) {
    if (step.means != Step::Means::http) return false;
    for (const std::string& name : step.variables) {
      const bool is_owners = reads(ShopAction::hold, name) && !reads(ShopAction::sign_in, name);
      if (name != "booking" && is_owners && !reads(action, name)) return false;
    }
  }
  return true;
}

const Description& description_of(const Scenario& scenario) {
  return scenario.shop ? *scenario.shop : our_routes();
}

bool obeys_hold_for(const Scenario& scenario) {
  const Description& description = description_of(scenario);
  return !scenario.promises.deadlines || description.uses(ShopAction::open, "hold_for") ||
         description.uses(ShopAction::open, "hold_seconds");
}

ReadyCheck ready_check_of(const Scenario& scenario) {
  if (scenario.service && !scenario.service->ready.empty()) return {scenario.service->ready};
  return {"/healthz", description_of(scenario)[ShopAction::hold].own};
}

}  // namespace lastseat::sim

#pragma once

#include <map>
#include <string>
#include <vector>

#include "impl/service/design.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {

// The default scenario with one flawed part, and no tuning of the sale.
struct FlawedDesign {
  std::string name;  // As in "hold=read-then-write".
  sim::Scenario scenario;
  sim::Scenario mended;  // The same with a sound part, to show that a failure is the part's own.
  std::string guard;     // What makes the part harmless, and has been turned off. Mostly empty.
  std::vector<std::string> properties;  // All of them if empty.
};

inline std::vector<FlawedDesign> flawed_designs() {
  struct Extra {
    std::vector<std::string> settings;
    std::string guard;
    std::vector<std::string> properties;
  };
  // With no reconciler a lost webhook breaks any handler, so that fault goes with it.
  const Extra no_reconciler{
      {"design.reconcile=false",
       R"(faults.enabled=["duplicate-webhook", "late-payment", "reordered-webhook", )"
       R"("provider-error", "crash", "pause", "network", "clock-skew", "redis-loss", "redelivery", "replica-lag"])"},
      "the reconciler",
      {"money-settled"}};
  std::map<std::string, Extra> extras = {
      {"hold=map-decides", {{"design.seat_map=redis"}}},
      {"hold=redis-ttl", {{"design.confirm=booking-row"}}},
      {"hold=repeatable-read",
       {{"design.hold=serializable", "design.limit=isolated"}, "the lock on the buyer"}},
      {"webhook=replica-lookup", no_reconciler},
      {"webhook=claim-then-work", no_reconciler},
      {"webhook=mark-then-publish", no_reconciler},
      {"confirm=booking-row",
       {{"design.hold=read-then-write", "design.fence=none"}, "a sound hold", {"no-double-sale"}}}};

  std::vector<FlawedDesign> designs;
  for (const impl::DesignKey& key : impl::design_keys()) {
    for (const impl::DesignKey::Part& part : key.parts) {
      if (!part.flawed) continue;
      const std::string name = key.name + "=" + part.name;
      const Extra& extra = extras[name];
      sim::Scenario mended = sim::load_scenario("default");
      for (const std::string& setting : extra.settings) sim::set_key(mended, setting);
      if (key.name == "stock") {
        sim::set_key(mended, "sale.stock=counted");
        sim::set_key(mended, "design.stock=counter");
      }
      if (key.name == "room") sim::set_key(mended, "design.room=leases");
      sim::Scenario scenario = mended;
      sim::set_key(scenario, "design." + name);
      designs.push_back(
          {name, std::move(scenario), std::move(mended), extra.guard, extra.properties});
    }
  }
  return designs;
}

}  // namespace lastseat::properties

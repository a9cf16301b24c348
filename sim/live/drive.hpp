#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "impl/live/net/url.hpp"
#include "sim/live/provider_server.hpp"
#include "sim/scenarios/scenario.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

struct DriveOptions {
  std::vector<impl::live::Url> instances;
  std::string admin_token;
  ProviderOptions provider;
  // Someone else will crash or cut off parts of the service, which excuses a 5xx until last call.
  bool expect_outages = false;
  // Told what the sale is doing, ten times a second. Returns false to end it there.
  std::function<bool(std::string_view phase)> on_progress;
};

// Puts the scenario's sale on at a live service, with its buyers and the provider, and gives `sink`
// the history. Returns when the sale opened. Throws traces::BadInput if the service cannot be
// driven, and impl::live::CannotListen.
impl::Instant drive(const Scenario& scenario, const DriveOptions& options, traces::EventSink& sink);

}  // namespace lastseat::sim

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "properties/judge.hpp"
#include "properties/sweep/divergence.hpp"
#include "properties/sweep/run_inputs.hpp"
#include "sim/scenarios/scenario.hpp"

namespace lastseat::properties {

struct ReplayOptions {
  std::vector<std::string> properties;  // All of them if empty.
  std::uint64_t break_at_call = 0;      // As in sim::RunOptions.
  std::function<bool(std::string_view where)> on_break;
};

// A recording, run on today's code. It ends where the recorded property fails, if it still does.
struct Replay {
  traces::Trace run;                      // Its failure is the first of `failures`.
  std::vector<traces::Failure> failures;  // The recorded property first, then the gravest.
  std::optional<Divergence> divergence;   // None if the run was identical.
  std::vector<std::string> unfired_faults;
  bool ran_to_the_end = true;
  Coverage coverage;
};

// `scenario` is the recording's own, or a variant of it.
Replay replay(const traces::Trace& recording, const sim::Scenario& scenario,
              const ReplayOptions& options = {});

// The index of the service's call that best explains the event at `index`: the event itself, or
// else the last call made for the same request, or else the next. None if there is no such.
std::optional<std::size_t> call_behind(const traces::Trace& trace, std::size_t index);

// In lockstep, the request or the call whose arrival or reply sets the service on to that event.
// None if a timer does.
std::optional<std::uint64_t> message_behind(const traces::Trace& trace, std::size_t index);

sim::Scenario scenario_of(const traces::Trace& trace, std::string_view source);

// The recording's inputs, less any buyers that `scenario` does not have.
RunInputs inputs_for(const traces::Trace& recording, const sim::Scenario& scenario);

}  // namespace lastseat::properties

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/kernel/chooser.hpp"
#include "sim/scenarios/scenario.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

class Explorer;  // sim/linked/explorer.hpp
class Script;    // sim/sale/script.hpp

struct RunOptions {
  traces::TimeMode mode = traces::TimeMode::timed;
  // Which of the scenario's buyers, numbered from 1, take part; all of them by default. Each makes
  // the same choices whoever else comes, and the history numbers them by their place here.
  std::optional<std::vector<std::uint32_t>> cast;
  // Whether events carry their Detail. Such a run also gets a service that has served no other.
  bool describe = false;
  // `on_break` is called, from inside the service's coroutine, as it makes this call (Event::call).
  // In lockstep it is called as this request or this call's reply is about to reach the service,
  // and before each later step, with words on where things stand, until it returns false.
  std::uint64_t break_at_call = 0;
  std::function<bool(std::string_view where)> on_break;
  // Once set, a target that is still starting its service gives up.
  const std::atomic<bool>* cancelled = nullptr;
  // If set, it is told of each step of a shop's description, in whole lines.
  std::function<void(std::string_view)> narrate;
  // If set, this script sends the requests and the crowd does not run.
  Script* script = nullptr;
  // If set, it is called before each step of an untimed run.
  Explorer* explorer = nullptr;
};

struct RunSummary {
  std::uint64_t digest = 0;  // traces::mix over digest_of each event, from zero.
  std::uint64_t events = 0;
  std::uint64_t statements = 0;
  std::uint64_t steps = 0;       // In lockstep, the messages delivered and the rounds of timers.
  std::uint64_t parts_used = 0;  // A bit for each of Target::chosen_parts.
};

// The features that no sale will use, each with what showed that the service lacks it.
using MissingFeatures = std::map<std::string, std::string>;

// A service under test, and the means of running it. For each run it gives a Director a Stage: a
// clock, and answers to requests. It belongs to one thread.
class Target {
 public:
  virtual ~Target() = default;

  // Runs one sale until `drained` or `stuck`, or until the sink says stop.
  virtual RunSummary run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options) = 0;

  // Takes one buyer through the routes of a service that speaks HTTP. Throws traces::BadInput at
  // the first step that does not work.
  virtual void walk(const RunOptions& /*options*/) {}

  // The faults that it can inject.
  virtual FaultSet faults() const = 0;
  // Whether its histories have this kind of event. That decides which properties can be judged.
  virtual bool reports(traces::Kind kind) const = 0;
  // Whether the same choices always give the same events.
  virtual bool replays_exactly() const = 0;
  // The design's parts that are not the default ones, each as "design.key=part".
  virtual std::span<const std::string> chosen_parts() const { return {}; }
  // Known once the service has run.
  virtual MissingFeatures missing_features() const { return {}; }
};

}  // namespace lastseat::sim

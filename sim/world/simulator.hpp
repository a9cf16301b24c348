#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/kernel/chooser.hpp"
#include "sim/scenarios/scenario.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

class Explorer;    // sim/world/explorer.hpp
class Interposer;  // sim/world/interposer.hpp
class Script;      // sim/actors/script.hpp

struct RunOptions {
  traces::TimeMode mode = traces::TimeMode::timed;
  // Which of the scenario's buyers, numbered from 1, take part; all of them by default. Each makes
  // the same choices whoever else comes, and the history numbers them by their place here.
  std::optional<std::vector<std::uint32_t>> cast;
  // Whether events carry their Detail.
  bool describe = false;
  // `on_break` is called, from inside the service's coroutine, as it makes this call (Event::call).
  std::uint64_t break_at_call = 0;
  std::function<void()> on_break;
  // Visits the sale in place of the buyers.
  Script* script = nullptr;
  // Watches an untimed run step by step.
  Explorer* explorer = nullptr;
};

struct RunSummary {
  std::uint64_t digest = 0;  // traces::mix over digest_of each event, from zero.
  std::uint64_t events = 0;
  std::uint64_t statements = 0;
  std::uint64_t parts_used = 0;  // A bit for each of Simulator::chosen_parts.
};

// Runs one scenario again and again. It belongs to one thread, and no run affects the next.
class Simulator {
 public:
  // Throws impl::BadDesign or impl::UnsupportedSql.
  explicit Simulator(const Scenario& scenario, Interposer* interposer = nullptr);
  ~Simulator();

  // The design's parts that are not the default ones, each as "design.key=part".
  const std::vector<std::string>& chosen_parts() const;

  // Draws the sale, unless the run is untimed.
  // Runs until `drained` or `stuck`, or until the sink says stop. Throws impl::UnsupportedSql.
  RunSummary run(Chooser& chooser, traces::EventSink& sink, const RunOptions& options = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lastseat::sim

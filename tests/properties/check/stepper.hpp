#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "properties/check/move.hpp"
#include "properties/judge.hpp"
#include "sim/linked/explorer.hpp"
#include "sim/linked/simulator.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::properties {

// Runs given moves and nothing more. It shares no search code with `check`, and so can audit it.
class Stepper : sim::Chooser, sim::Explorer, traces::EventSink {
 public:
  using Move = properties::exhaustive::Move;
  using Moves = std::vector<Move::Plan>;

  struct Arrival {
    bool possible = true;
    Move last;
    std::uint64_t state = 0;  // Zero once the run is over.
    std::vector<std::uint64_t> enabled;
  };

  explicit Stepper(const sim::Scenario& scenario)
      : simulator_(scenario), judge_(terms_of(scenario), {}, Judge::Stop::at_the_end) {}

  // The first move starts the actors, whatever event it names.
  Arrival follow(const Moves& moves) {
    moves_ = &moves;
    taken_ = 0;
    arrival_ = {};
    judge_.reset();
    simulator_.run(*this, *this, {.mode = traces::TimeMode::untimed, .explorer = this});
    arrival_.last.footprint.seal();
    return arrival_;
  }

 private:
  bool before_step(const sim::WorldState& world) override {
    std::vector<std::uint64_t> enabled(world.event_queue().enabled_count());
    for (std::size_t at = 0; at < enabled.size(); ++at)
      enabled[at] = world.event_queue().enabled(at).hash;
    if (taken_ == moves_->size()) {
      arrival_.state = traces::hash_of(world.state_hash(), judge_.state_hash());
      arrival_.enabled = enabled;
      return false;
    }
    const std::uint64_t event = (*moves_)[taken_++].event;
    option_ = static_cast<std::uint32_t>(std::ranges::find(enabled, event) - enabled.begin());
    arrival_ = {.possible = taken_ == 1 || option_ < enabled.size(), .last = {.event = event}};
    return arrival_.possible;
  }

  std::uint32_t choose(const sim::Question& question) override {
    if (question.topic.nature == traces::Nature::order) return option_;
    if (taken_ == 0) return 0;
    const std::vector<std::uint32_t>& values = (*moves_)[taken_ - 1].values;
    std::vector<Move::Answer>& answers = arrival_.last.answers;
    const std::uint32_t value = answers.size() < values.size() ? values[answers.size()] : 0;
    answers.push_back({value, question.options, question.topic.nature});
    return value % question.options;
  }

  void touched(std::uint64_t resource, bool written) override {
    arrival_.last.footprint.add(resource, written);
  }

  bool observe(const traces::Event& event) override {
    for (const model::Use& use : judge_.uses_of(event)) touched(use.thing, use.written);
    judge_.observe(event);
    return true;
  }

  sim::Simulator simulator_;
  Judge judge_;
  const Moves* moves_ = nullptr;
  std::size_t taken_ = 0;
  std::uint32_t option_ = 0;
  Arrival arrival_;
};

}  // namespace lastseat::properties

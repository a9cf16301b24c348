#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "properties/check/frontier.hpp"
#include "properties/check/seen_outcome.hpp"
#include "sim/linked/explorer.hpp"
#include "sim/linked/simulator.hpp"

namespace lastseat::properties::exhaustive {

// One thread of the search. Each execution replays the path to a state, runs a trial there, and
// continues while it reaches new states.
class Walker final : private sim::Chooser, private sim::Explorer, private traces::EventSink {
 public:
  Walker(const sim::Scenario& scenario, Frontier& frontier);

  void execute(Trial trial);
  const Coverage& coverage() const { return coverage_; }

 private:
  std::uint32_t choose(const sim::Question& question) override;
  bool before_step(const sim::WorldState& world) override;
  void touched(std::uint64_t resource, bool written) override;
  bool observe(const traces::Event& event) override;

  bool replaying() const { return !to_replay_.empty() || replayed_ != nullptr; }
  std::uint32_t answer_to(const sim::Question& question);
  // Makes `event` the next step. Returns false if it is not enabled.
  bool aim(const sim::WorldState& world, std::uint64_t event);
  // Ends the trial just run, and takes up the next, if any. `world` is null if the run is over.
  void end_trial(const sim::WorldState* world);
  std::uint64_t state_hash(const sim::WorldState& world, const Budget& spent) const;
  const Move& keep_move();

  sim::Simulator simulator_;
  Judge judge_;
  Coverage coverage_;
  Frontier& frontier_;
  SeenOutcome outcome_;
  // Nodes point at these, on any thread, until the search ends.
  std::deque<Move> moves_;
  boost::unordered_flat_map<std::uint64_t, const Move*> moves_by_identity_;

  std::vector<const Move*> to_replay_;  // The next one last.
  const Move* replayed_ = nullptr;
  std::optional<Trial> trial_;
  bool moving_ = false;  // The trial is under way, and is gathered in `move_`.
  Move move_;
  std::uint32_t event_option_ = 0;
  std::size_t questions_ = 0;
  bool reached_the_end_ = false;
  std::vector<traces::Choice> choices_;
};

}  // namespace lastseat::properties::exhaustive

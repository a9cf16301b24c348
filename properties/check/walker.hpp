#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "properties/check/frontier.hpp"
#include "properties/check/seen_outcome.hpp"
#include "properties/check/snapshots.hpp"
#include "sim/linked/explorer.hpp"
#include "sim/linked/simulator.hpp"

namespace lastseat::properties::exhaustive {

// One thread of the search. Each execution goes back to a state, runs a trial there, and continues
// while it reaches new states. It goes back by restoring the nearest snapshot on the state's path,
// or by starting a run afresh, and replays the moves from there.
class Walker final : private sim::Chooser, private sim::Explorer, private traces::EventSink {
 public:
  Walker(const sim::Scenario& scenario, Frontier& frontier, std::size_t number)
      : scenario_(scenario), frontier_(frontier), number_(number) {}

  // Runs trials until the search is over.
  void work();
  const Coverage& coverage() const { return coverage_; }
  std::uint64_t replays() const { return replays_; }

 private:
  // All that a snapshot restores. The walker's other members are outside the rewindable heap.
  struct Run {
    Run(const sim::Scenario& scenario, const SearchOptions& options);

    sim::Simulator simulator;
    Judge judge;
    SeenOutcome outcome;
    std::vector<traces::Choice> choices;
    bool reached_the_end = false;
  };

  std::uint32_t choose(const sim::Question& question) override;
  bool before_step(const sim::WorldState& world) override;
  bool rewind(const sim::WorldState& world) override;
  void touched(std::uint64_t resource, bool written) override;
  bool observe(const traces::Event& event) override;

  void run_trials();
  // Takes the next trial, and plans the way to it. Returns true if it restored a snapshot.
  bool take_trial();
  bool replay_next(const sim::WorldState& world);
  bool begin_trial(const sim::WorldState& world);
  bool move_goes_on(const sim::EventQueue& event_queue) const;
  // Ends the trial just run, and takes up the next, if any. `world` is null if the run is over.
  void end_trial(const sim::WorldState* world);
  // Makes `event` the next step. Returns false if it is not enabled.
  bool aim(const sim::WorldState& world, std::uint64_t event);
  std::uint32_t answer_to(const sim::Question& question);
  std::uint64_t state_hash(const sim::WorldState& world, const Budget& spent) const;
  const Move& keep_move();

  const sim::Scenario& scenario_;
  Frontier& frontier_;
  std::size_t number_;
  Run* run_ = nullptr;
  std::optional<Snapshots> snapshots_;
  Coverage coverage_;
  std::uint64_t replays_ = 0;
  // Nodes point at these, on any thread, until the search ends.
  std::deque<Move> moves_;
  boost::unordered_flat_map<std::uint64_t, const Move*> moves_by_identity_;

  std::vector<const Node*> to_replay_;  // Their arrivals, the next one last.
  const Move* replayed_ = nullptr;
  std::uint32_t steps_to_replay_ = 0;  // What is left of that move.
  std::optional<Trial> trial_;
  bool moving_ = false;  // The trial is under way, and is gathered in `move_`.
  Move move_;
  std::uint32_t event_option_ = 0;
  std::size_t questions_ = 0;
};

}  // namespace lastseat::properties::exhaustive

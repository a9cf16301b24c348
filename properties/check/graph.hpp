#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "properties/check/exhaustive.hpp"
#include "sim/kernel/event_queue.hpp"

namespace lastseat::properties::exhaustive {

struct Transition {
  std::uint64_t name = 0;
  // All that this event and the steps it causes can touch before the clock next moves.
  const Footprint* future = nullptr;
};
using Transitions = boost::container::small_vector<Transition, 2>;

// A state that is still being explored, or that lies on the path to one.
struct Node {
  // Where a move led. The two are null if the run ended there or the clock moved.
  struct Edge {
    const Move* move;
    const Transitions* to = nullptr;  // Set once that state is finished.
    const Node* awaited = nullptr;    // Until then.
  };

  // These are immutable, so any thread that has a trial below the node may read them.
  Node* parent = nullptr;
  const Move* arrival = nullptr;
  std::uint64_t state = 0;
  Budget spent;
  sim::Duration now{};
  std::size_t event_count = 1;
  std::uint32_t place = 0;  // In the graph's list of nodes.
  std::uint64_t key = 0;    // Its state, or a number if states are not merged. No two share one.

  Transitions events;  // Those that have been begun come first.
  std::size_t begun = 0;
  boost::container::small_vector<Edge, 2> edges;
  boost::container::small_vector<Node*, 1> awaited_by;
  std::uint32_t awaits = 0;   // Successors at the same instant that are not finished.
  std::uint32_t holders = 1;  // Itself until it is finished, and each child that has a node.
  bool trying = false;        // A move has been planned, and its outcome is not yet in.
};

// A move that has to be run.
struct Trial {
  Node* node;
  Move::Plan plan;
};

// The visited states, and the partial-order reduction that picks the moves to try from each.
//
// Steps race only with others at the same instant. A state explores one event and all that follows
// at that instant, which reveals the footprints of its other events. It then tries only those that
// conflict with a move already tried. That is a persistent set (Godefroid, "Partial-Order Methods
// for the Verification of Concurrent Systems", 1996), built from observed footprints instead of
// static analysis, and with no sleep sets. Every state at which the clock moves is still reached.
//
// States are matched by a 64-bit hash alone, as in hash compaction (Wolper and Leroy, CAV 1993). Of
// a finished state only that is kept, and its events' futures, which many states share.
class Graph {
 public:
  // The first step starts the actors, and is not in the event queue.
  static constexpr std::uint64_t opening_event = 0;

  explicit Graph(const SearchOptions& options) : options_(options) {}

  Trial begin();
  // Records that the trial at `from` ran as `move` and reached `state`, or ended the run if
  // `event_queue` is null. Returns the next trial if the state is new, and adds others to `ready`.
  std::optional<Trial> arrive(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue* event_queue, std::deque<Trial>& ready);

  // If this is false when no trial is left, the states at one instant form a cycle.
  bool is_finished() const { return nodes_.size() == vacant_.size(); }
  std::uint64_t states() const { return visits_.size(); }
  std::uint64_t rests() const { return rests_; }
  // An upper estimate, with room for a table to double.
  std::uint64_t bytes() const;

 private:
  struct Visit {
    std::uint32_t place = 0;  // In `summaries_` once it is finished, and until then in `nodes_`.
    bool finished = false;
    bool follows_clock_advance = false;
  };

  std::uint32_t add_node(Node& from, const Move& move, std::uint64_t state,
                         const sim::EventQueue& event_queue);
  void choose_first_event(Node& node) const;
  // The trial of the node's next event, unless it must wait or is finished.
  std::optional<Trial> advance(Node& node);
  bool begin_next_event(Node& node) const;
  void finish(Node& node);
  std::uint32_t keep_summary(const Transitions& events);
  void let_go(Node* node);

  const SearchOptions& options_;
  boost::unordered_flat_map<std::uint64_t, Visit> visits_;
  std::deque<Node> nodes_;
  std::vector<std::uint32_t> vacant_;
  std::deque<Transitions> summaries_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> summary_by_hash_;
  // By event: how many events had to be tried at the last state that tried it first.
  boost::unordered_flat_map<std::uint64_t, std::size_t> costs_;
  Unions unions_;
  std::vector<Node*> woken_;
  std::uint64_t rests_ = 0;
};

}  // namespace lastseat::properties::exhaustive

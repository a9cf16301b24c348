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

// A state, and how far it has been explored.
struct Node {
  struct Transition {
    std::uint64_t name = 0;
    // All that this event and the steps it causes can touch before the clock next moves.
    const Footprint* future = nullptr;
    bool begun = false;
  };
  struct Edge {
    const Move* move;
    Node* to;    // Null if the run ends there.
    bool taken;  // False if it was only inferred from commuting moves.
  };

  // These are immutable, so any thread may read them. A state is restored by replaying the moves
  // that first led to it.
  const Node* parent = nullptr;
  const Move* arrival = nullptr;
  std::uint64_t state = 0;
  Budget spent;
  sim::Duration now{};

  boost::container::small_vector<Transition, 1> events;
  boost::container::small_vector<Edge, 1> edges;
  std::vector<Node*> awaited_by;
  std::uint32_t awaits = 0;  // Successors at the same instant that are not finished.
  bool trying = false;       // A move has been planned, and its outcome is not yet in.
  bool finished = false;
  bool follows_clock_advance = false;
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
// States are matched by a 64-bit hash alone, as in hash compaction (Wolper and Leroy, CAV 1993).
class Graph {
 public:
  // The first step starts the actors, and is not in the event queue.
  static constexpr std::uint64_t opening_event = 0;

  explicit Graph(const SearchOptions& options);

  // Records that the trial at `from` ran as `move` and reached `state`, or ended the run if
  // `event_queue` is null. Returns the next trial if the state is new and needs one.
  std::optional<Trial> arrive(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue* event_queue);

  // If this is false when no trial is left, the states at one instant form a cycle.
  bool is_finished() const { return unfinished_ == 0; }
  std::uint64_t states() const { return nodes_.size(); }
  std::uint64_t rests() const { return rests_; }
  // An upper estimate, with room for a table to double.
  std::uint64_t bytes() const;

  std::vector<Trial> ready;

 private:
  Node& add_node(Node& from, const Move& move, std::uint64_t state,
                 const sim::EventQueue& event_queue);
  void infer_edges(Node& node) const;
  void choose_first_event(Node& node);
  void follow(Node& from, Node::Edge& edge) const;
  // Goes on from `plan` until a move has to be run, or the node must wait, or it is finished.
  std::optional<Trial> advance(Node& node, std::optional<Move::Plan> plan);
  std::optional<Move::Plan> begin_next_event(Node& node) const;
  void finish(Node& node);

  const SearchOptions& options_;
  std::deque<Node> nodes_;
  boost::unordered_flat_map<std::uint64_t, Node*> by_state_;
  // By event: how many events had to be tried at the last state that tried it first.
  boost::unordered_flat_map<std::uint64_t, std::size_t> costs_;
  Unions unions_;
  std::vector<Node*> woken_;
  std::uint64_t unfinished_ = 0;
  std::uint64_t rests_ = 0;
  std::uint64_t list_bytes_ = 0;
};

}  // namespace lastseat::properties::exhaustive

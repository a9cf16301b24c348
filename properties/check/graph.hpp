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
    // All that it, and the steps which it leads to, can touch before the clock next moves.
    const Footprint* future = nullptr;
    bool begun = false;
  };
  struct Edge {
    const Move* move;
    Node* to;    // Null if the run ends there.
    bool taken;  // Otherwise it is only known to exist.
  };

  // These never change, so any thread may read them. Replaying the moves that first led here is
  // the only way back.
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
  bool follows_a_rest = false;
};

// A move that has to be run.
struct Trial {
  Node* node;
  Move::Plan plan;
};

// The states that a search has met, and the choice of which moves to try from each.
//
// The clock moves only when nothing else can, so steps race only with others at the same instant.
// A state tries one event, explores all that follows at that instant, and so learns the future of
// its other events. It then tries only those whose future conflicts with a move that it has tried.
// What it tries is a persistent set (Godefroid, "Partial-Order Methods for the Verification of
// Concurrent Systems", 1996), so every state at which the clock moves is still reached.
class Graph {
 public:
  // The first step starts the actors, and is not in the event queue.
  static constexpr std::uint64_t opening_event = 0;

  explicit Graph(const SearchOptions& options);

  // Notes that the trial at `from` turned out as `move`, and led to `state` with this `event
  // queue`, or else ended the run. Gives the next trial if the state is new and needs one.
  std::optional<Trial> arrive(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue* event_queue);

  // Only a cycle of states at one instant leaves some waiting when no trial is left.
  bool is_finished() const { return unfinished_ == 0; }
  std::uint64_t states() const { return nodes_.size(); }
  std::uint64_t rests() const { return rests_; }
  // An upper estimate, with room for a table to double.
  std::uint64_t bytes() const;

  // Trials that any thread may take.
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
  // How many events had to be tried when each was last tried first.
  boost::unordered_flat_map<std::uint64_t, std::size_t> costs_;
  Unions unions_;
  std::vector<Node*> woken_;
  std::uint64_t unfinished_ = 0;
  std::uint64_t rests_ = 0;
  std::uint64_t list_bytes_ = 0;
};

}  // namespace lastseat::properties::exhaustive

#include "properties/check/graph.hpp"

#include <algorithm>
#include <utility>

namespace lastseat::properties::exhaustive {
namespace {

template <class AnyNode>
auto* find_event(AnyNode& node, std::uint64_t name) {
  const auto found = std::ranges::find(node.events, name, &Node::Transition::name);
  return found == node.events.end() ? nullptr : &*found;
}

Node::Edge* find_edge(Node& node, std::uint64_t key) {
  const auto found =
      std::ranges::find(node.edges, key, [](const Node::Edge& edge) { return edge.move->key; });
  return found == node.edges.end() ? nullptr : &*found;
}

bool stays_at_instant(const Node& from, const Node::Edge& edge) {
  return edge.to != nullptr && edge.to->now == from.now;
}

// Whether running `rival` first could lead anywhere that the edge does not.
bool races(const Node& from, const Node::Edge& edge, const Node::Transition& rival) {
  const Node::Transition* const later =
      stays_at_instant(from, edge) ? find_event(*edge.to, rival.name) : nullptr;
  return later == nullptr || later->future == nullptr ||
         !later->future->commutes_with(edge.move->footprint);
}

}  // namespace

Graph::Graph(const SearchOptions& options) : options_(options), unfinished_(1) {
  Node& root = nodes_.emplace_back();
  root.events.push_back({.name = opening_event});
  ready.push_back(advance(root, std::nullopt).value());
}

std::optional<Trial> Graph::arrive(Node& from, const Move& move, std::uint64_t state,
                                   const sim::EventQueue* event_queue) {
  Node* to = nullptr;
  bool is_new = false;
  if (event_queue != nullptr) {
    Node*& known = by_state_[state];
    is_new = known == nullptr || !options_.merge;
    if (is_new) known = &add_node(from, move, state, *event_queue);
    to = known;
    if (to->now != from.now && !std::exchange(to->follows_clock_advance, true)) ++rests_;
  }
  follow(from, from.edges.emplace_back(Node::Edge{&move, to, false}));
  std::optional<Trial> next = is_new ? advance(*to, std::nullopt) : std::nullopt;
  if (auto other = advance(from, move.successor(from.spent, options_.bounds)))
    ready.push_back(std::move(*other));
  while (!woken_.empty()) {
    Node& node = *woken_.back();
    woken_.pop_back();
    if (node.trying || node.finished) continue;
    if (auto other = advance(node, std::nullopt)) ready.push_back(std::move(*other));
  }
  return next;
}

Node& Graph::add_node(Node& from, const Move& move, std::uint64_t state,
                      const sim::EventQueue& event_queue) {
  Node& node = nodes_.emplace_back(Node{.parent = &from,
                                        .arrival = &move,
                                        .state = state,
                                        .spent = move.spent_after(from.spent),
                                        .now = event_queue.now()});
  ++unfinished_;
  for (std::size_t option = 0; option < event_queue.enabled_count(); ++option) {
    node.events.push_back({.name = event_queue.enabled(option).hash});
  }
  if (options_.reduce) {
    if (options_.merge) infer_edges(node);
    choose_first_event(node);
  }
  return node;
}

// Where two moves commute and one order has been run, the other need not be.
void Graph::infer_edges(Node& node) const {
  const Move& arrival = *node.arrival;
  for (const Node::Edge& sibling : node.parent->edges) {
    if (sibling.move->event == arrival.event || !stays_at_instant(*node.parent, sibling)) continue;
    const Node::Edge* const closing = find_edge(*sibling.to, arrival.key);
    if (closing != nullptr && sibling.move->footprint.commutes_with(arrival.footprint))
      node.edges.push_back({sibling.move, closing->to, false});
  }
}

// Any event is correct. One that had few races before probably gives a small persistent set.
void Graph::choose_first_event(Node& node) {
  const auto cost = [&](const Node::Transition& event) {
    const auto known = costs_.find(event.name);
    return std::pair(known == costs_.end() ? 1 : known->second,
                     find_edge(node, event.name) == nullptr);
  };
  const auto first = node.events.size() == 1 ? node.events.begin()
                                             : std::ranges::min_element(node.events, {}, cost);
  std::iter_swap(node.events.begin(), first);
}

void Graph::follow(Node& from, Node::Edge& edge) const {
  edge.taken = true;
  if (!options_.reduce || !stays_at_instant(from, edge) || edge.to->finished) return;
  edge.to->awaited_by.push_back(&from);
  ++from.awaits;
}

std::optional<Trial> Graph::advance(Node& node, std::optional<Move::Plan> plan) {
  node.trying = false;
  while (plan || node.awaits == 0) {
    if (!plan) plan = begin_next_event(node);
    if (!plan) {
      finish(node);
      break;
    }
    Node::Edge* const known = find_edge(node, plan->key());
    if (known == nullptr) {
      node.trying = true;
      return Trial{&node, std::move(*plan)};
    }
    follow(node, *known);
    plan = known->move->successor(node.spent, options_.bounds);
  }
  return std::nullopt;
}

std::optional<Move::Plan> Graph::begin_next_event(Node& node) const {
  for (Node::Transition& event : node.events) {
    if (event.begun) continue;
    const bool wanted = !options_.reduce || &event == &node.events.front();
    event.begun = wanted || std::ranges::any_of(node.edges, [&](const Node::Edge& edge) {
                    return edge.taken && races(node, edge, event);
                  });
    if (event.begun) return Move::Plan{event.name};
  }
  return std::nullopt;
}

void Graph::finish(Node& node) {
  node.finished = true;
  --unfinished_;
  list_bytes_ += node.events.capacity() * sizeof(Node::Transition);
  list_bytes_ += node.edges.capacity() * sizeof(Node::Edge);
  if (!options_.reduce) return;
  if (node.events.size() > 1)
    costs_[node.events.front().name] =
        std::ranges::count(node.events, true, &Node::Transition::begun);
  for (const Node::Edge& edge : node.edges) {
    if (!edge.taken) continue;
    Node::Transition& cause = *find_event(node, edge.move->event);
    cause.future = unions_.join(cause.future, &edge.move->footprint);
    if (!stays_at_instant(node, edge)) continue;
    for (const Node::Transition& later : edge.to->events) {
      Node::Transition* const older = find_event(node, later.name);
      Node::Transition& owner = older != nullptr ? *older : cause;
      owner.future = unions_.join(owner.future, later.future);
    }
  }
  for (Node* const waiter : std::exchange(node.awaited_by, {})) {
    if (--waiter->awaits == 0) woken_.push_back(waiter);
  }
}

std::uint64_t Graph::bytes() const {
  constexpr std::uint64_t bytes_in_table = 48;
  return nodes_.size() * (sizeof(Node) + bytes_in_table) + list_bytes_ + unions_.bytes();
}

}  // namespace lastseat::properties::exhaustive

#include "properties/check/graph.hpp"

#include <algorithm>
#include <utility>

#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {
namespace {

template <class Events>
auto* find_event(Events& events, std::uint64_t name) {
  const auto found = std::ranges::find(events, name, &Transition::name);
  return found == events.end() ? nullptr : &*found;
}

// Whether running `rival` first could lead anywhere that the edge does not.
bool races(const Node::Edge& edge, const Transition& rival) {
  const Transition* const later = edge.to != nullptr ? find_event(*edge.to, rival.name) : nullptr;
  return later == nullptr || later->future == nullptr ||
         !later->future->commutes_with(edge.move->footprint);
}

}  // namespace

Trial Graph::begin() {
  Node& root = nodes_.emplace_back();
  root.events.push_back({.name = opening_event});
  return advance(root).value();
}

std::optional<Trial> Graph::arrive(Node& from, const Move& move, std::uint64_t state,
                                   const sim::EventQueue* event_queue, std::deque<Trial>& ready) {
  Node::Edge& edge = from.edges.emplace_back(Node::Edge{&move});
  std::optional<Trial> next;
  if (event_queue != nullptr) {
    const auto [entry, is_new] = visits_.try_emplace(options_.merge ? state : visits_.size() + 1);
    Visit& visit = entry->second;
    if (is_new) {
      visit.place = add_node(from, move, state, *event_queue);
      nodes_[visit.place].key = entry->first;
      next = advance(nodes_[visit.place]);
    }
    if (event_queue->now() != from.now) {
      if (!std::exchange(visit.follows_clock_advance, true)) ++rests_;
    } else if (visit.finished) {
      edge.to = &summaries_[visit.place];
    } else if (options_.reduce) {
      edge.awaited = &nodes_[visit.place];
      nodes_[visit.place].awaited_by.push_back(&from);
      ++from.awaits;
    }
  }
  if (std::optional<Move::Plan> other = move.successor(from.spent, options_.bounds)) {
    ready.push_back({&from, std::move(*other)});
    return next;
  }
  from.trying = false;
  if (from.awaits == 0) woken_.push_back(&from);
  const auto older = std::ssize(ready);
  while (!woken_.empty()) {
    Node& node = *woken_.back();
    woken_.pop_back();
    // A state is woken after its successors, whose trials must still come first.
    if (std::optional<Trial> other = advance(node))
      ready.insert(ready.begin() + older, std::move(*other));
  }
  return next;
}

std::uint32_t Graph::add_node(Node& from, const Move& move, std::uint64_t state,
                              const sim::EventQueue& event_queue) {
  if (vacant_.empty()) {
    vacant_.push_back(static_cast<std::uint32_t>(nodes_.size()));
    nodes_.emplace_back();
  }
  const std::uint32_t place = vacant_.back();
  vacant_.pop_back();
  Node& node = nodes_[place] = {.parent = &from,
                                .arrival = &move,
                                .state = state,
                                .spent = move.spent_after(from.spent),
                                .now = event_queue.now(),
                                .event_count = event_queue.enabled_count(),
                                .place = place};
  ++from.holders;
  for (std::size_t option = 0; option < node.event_count; ++option)
    node.events.push_back({.name = event_queue.enabled(option).hash});
  if (options_.reduce && node.event_count > 1) choose_first_event(node);
  return place;
}

// Any event is correct. One that had few races before probably gives a small persistent set.
void Graph::choose_first_event(Node& node) const {
  const auto cost = [&](const Transition& event) {
    const auto known = costs_.find(event.name);
    return known == costs_.end() ? 1 : known->second;
  };
  std::iter_swap(node.events.begin(), std::ranges::min_element(node.events, {}, cost));
}

std::optional<Trial> Graph::advance(Node& node) {
  node.trying = begin_next_event(node);
  if (node.trying) return Trial{&node, {node.events[node.begun++].name}};
  finish(node);
  return std::nullopt;
}

// Moves an event that has to be tried to just after those that have been.
bool Graph::begin_next_event(Node& node) const {
  const auto first = node.events.begin() + static_cast<std::ptrdiff_t>(node.begun);
  const auto wanted = std::find_if(first, node.events.end(), [&](const Transition& event) {
    return !options_.reduce || node.begun == 0 ||
           std::ranges::any_of(node.edges, [&](const auto& edge) { return races(edge, event); });
  });
  if (wanted == node.events.end()) return false;
  std::iter_swap(first, wanted);
  return true;
}

void Graph::finish(Node& node) {
  if (node.event_count > 1) costs_[node.events.front().name] = node.begun;
  for (const Node::Edge& edge : node.edges) {
    Transition& cause = *find_event(node.events, edge.move->event);
    cause.future = unions_.join(cause.future, &edge.move->footprint);
    if (edge.to == nullptr) continue;
    for (const Transition& later : *edge.to) {
      Transition* const older = find_event(node.events, later.name);
      Transition& owner = older != nullptr ? *older : cause;
      owner.future = unions_.join(owner.future, later.future);
    }
  }
  const std::uint32_t summary = keep_summary(node.events);
  if (node.parent != nullptr) {
    Visit& visit = visits_.at(node.key);
    visit.place = summary;
    visit.finished = true;
  }
  for (Node* const waiter : node.awaited_by) {
    Node::Edge& edge = *std::ranges::find(waiter->edges, &node, &Node::Edge::awaited);
    edge = {edge.move, &summaries_[summary]};
    if (--waiter->awaits == 0 && !waiter->trying) woken_.push_back(waiter);
  }
  let_go(&node);
}

std::uint32_t Graph::keep_summary(const Transitions& events) {
  std::uint64_t hash = 0;
  for (const Transition& event : events)
    hash += traces::hash_of(event.name, reinterpret_cast<std::uintptr_t>(event.future));
  const auto [entry, is_new] = summary_by_hash_.try_emplace(hash, summaries_.size());
  if (is_new) summaries_.push_back(events);
  return entry->second;
}

void Graph::let_go(Node* node) {
  for (; node != nullptr && --node->holders == 0; node = node->parent)
    vacant_.push_back(node->place);
}

std::uint64_t Graph::bytes() const {
  constexpr std::uint64_t bytes_in_table = 56;
  return visits_.size() * bytes_in_table + nodes_.size() * sizeof(Node) +
         summaries_.size() * (sizeof(Transitions) + bytes_in_table) + unions_.bytes();
}

}  // namespace lastseat::properties::exhaustive

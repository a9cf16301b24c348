#include "sim/kernel/event_queue.hpp"

#include <algorithm>
#include <functional>

#include "sim/kernel/assertion.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic order_topic(Nature::order, "order");

}  // namespace

EventQueue::Handle EventQueue::add(Name name, std::uint64_t content, Duration delay,
                                   Action&& action) {
  if (vacant_.empty()) {
    vacant_.push_back(static_cast<std::uint32_t>(entries_.size()));
    entries_.emplace_back();
  }
  const std::uint32_t slot = vacant_.back();
  vacant_.pop_back();
  Entry& entry = entries_[slot];
  LASTSEAT_ASSERT(!entry.action);
  entry.name = name;
  entry.content = content;
  entry.due = now_ + std::max(delay, Duration::zero());
  entry.action = std::move(action);
  const Handle handle{slot, entry.generation};
  if (untimed() && entry.due == now_) {
    enabled_.push_back(slot);
  } else {
    Heap& heap = delay < std::chrono::seconds(1) ? near_ : far_;
    heap.push_back({entry.due, sequence_++, handle});
    std::push_heap(heap.begin(), heap.end(), std::greater<>());
  }
  return handle;
}

void EventQueue::cancel(Handle handle) {
  if (!is_live(handle)) return;
  std::erase(enabled_, handle.slot);
  vacate(handle.slot);
}

std::optional<std::pair<Duration, Name>> EventQueue::peek() {
  while (!earliest().empty() && !is_live(earliest().front().handle)) pop_waiting();
  if (earliest().empty()) return std::nullopt;
  return std::pair(earliest().front().due, entries_[earliest().front().handle.slot].name);
}

bool EventQueue::advance() {
  if (!enabled_.empty()) return true;
  if (!peek()) return false;
  LASTSEAT_ASSERT(earliest().front().due >= now_);
  now_ = earliest().front().due;
  while (untimed() && !earliest().empty() && earliest().front().due == now_) {
    if (const Handle handle = pop_waiting(); is_live(handle)) enabled_.push_back(handle.slot);
  }
  return true;
}

Action EventQueue::take() {
  if (!untimed()) return vacate(pop_waiting().slot);
  std::uint32_t option = 0;
  if (enabled_.size() > 1) {
    const Name usual = enabled(0);
    const Name name = (usual / "order")[std::ranges::count(offered_first_, usual)];
    offered_first_.push_back(usual);
    option = chooser_.choose({name, order_topic, static_cast<std::uint32_t>(enabled_.size()), 500});
  }
  const std::uint32_t slot = enabled_slot(option);
  std::erase(enabled_, slot);
  return vacate(slot);
}

std::uint64_t EventQueue::state_hash() const {
  std::uint64_t hash = traces::hash_of(now_.count());
  for (const Entry& entry : entries_) {
    if (entry.action) hash += traces::hash_of(entry.name.hash, entry.content, entry.due.count());
  }
  return hash;
}

void EventQueue::clear() {
  near_.clear();
  far_.clear();
  enabled_.clear();
  for (std::uint32_t slot = 0; slot < entries_.size(); ++slot) {
    if (entries_[slot].action) vacate(slot);
  }
}

EventQueue::Handle EventQueue::pop_waiting() {
  Heap& heap = earliest();
  std::pop_heap(heap.begin(), heap.end(), std::greater<>());
  const Handle handle = heap.back().handle;
  heap.pop_back();
  return handle;
}

Action EventQueue::vacate(std::uint32_t slot) {
  LASTSEAT_ASSERT(entries_[slot].action);
  ++entries_[slot].generation;
  vacant_.push_back(slot);
  return std::move(entries_[slot].action);
}

}  // namespace lastseat::sim

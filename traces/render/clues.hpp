#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "traces/render/focus.hpp"
#include "traces/render/subjects.hpp"
#include "traces/trace.hpp"

// A story is chosen by what events did to each other, never by which design or file made them.
namespace lastseat::traces {

// How much a step explains. Those below `telling` only fill out a story that has room.
enum class Weight : std::uint8_t {
  none,
  background,
  colour,
  telling,
  cause,
  crux,
  fault,
  evidence
};

// A history, and the weight that the rules so far have given each of its events.
struct Clues {
  Clues(const Trace& whole, const Subjects& known);

  void raise(std::size_t index, Weight weight) {
    weights[index] = std::max(weights[index], weight);
  }
  std::size_t index_of(const Event& event) const {
    return static_cast<std::size_t>(&event - events.data());
  }
  // The port calls made by the task of the event at `index`.
  std::span<const std::size_t> calls_beside(std::size_t index) const;

  const Trace& trace;
  std::span<const Event> events;
  const Subjects& subjects;
  Focus focus;
  std::map<std::uint64_t, std::vector<std::size_t>> calls;  // By task.
  std::vector<Weight> weights;
};

bool is_grant(const Event& event);
bool is_write(const Event& event);
bool is_commit(const Event& event);

// The rules. Each only raises weights, so their order does not matter.
void weigh_each_event(Clues& clues);
void weigh_repeats(Clues& clues);
void weigh_tasks(Clues& clues);
void weigh_rivalry(Clues& clues);
void weigh_faults(Clues& clues);

}  // namespace lastseat::traces

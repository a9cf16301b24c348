#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "traces/render/subjects.hpp"
#include "traces/trace.hpp"

namespace lastseat::traces {

// A table, and a row's name in it.
using RowName = std::pair<std::string, std::string>;

std::span<const RowChange> changes_of(const Event& event);

// A change to only a timestamp or a generated id is not worth showing.
bool is_telling(const RowChange& change);

// The part of a history that has to do with its failure: the tasks and bookings that the evidence
// names, and whatever else changed their rows. With no such evidence, it is all of the history.
class Focus {
 public:
  Focus(const Trace& trace, const Subjects& subjects);

  bool is_narrow() const { return !bookings_.empty() || !accused_.empty(); }
  bool covers(const Event& event) const;
  // Whether the evidence names the event's task.
  bool accuses(const Event& event) const { return accused_.contains(event.task); }

 private:
  const Subjects& subjects_;
  bool shared_ = false;  // All buyers draw on one count, or stand in one queue.
  std::set<std::int64_t> bookings_;
  std::set<std::uint64_t> accused_;
  std::set<std::uint64_t>
      meddlers_;  // Other tasks that changed those rows, or acted for those bookings.
};

}  // namespace lastseat::traces

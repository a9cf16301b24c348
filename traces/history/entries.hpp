#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string_view>

#include "traces/history/history.hpp"
#include "traces/history/line_kinds.hpp"

namespace lastseat::traces {

// One line as it was read, before the other lines are known. Its times count from the epoch.
struct HistoryEntry {
  Event event;
  const LineKind* kind = nullptr;
  std::int64_t sequence = 0;
  std::size_t line = 0;
  bool has_deadline = false;
};

// Sorts the entries, completes each from the others, and adds their events to `history`. Throws
// BadInput for a line that lacks what a property needs, or that contradicts another.
void assemble(std::deque<HistoryEntry> entries, History& history, std::string_view source);

}  // namespace lastseat::traces

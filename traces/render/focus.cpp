#include "traces/render/focus.hpp"

#include <algorithm>

#include "traces/support/sql_text.hpp"

namespace lastseat::traces {

std::span<const RowChange> changes_of(const Event& event) {
  return event.detail ? std::span(event.detail->changes) : std::span<const RowChange>();
}

bool is_telling(const RowChange& change) {
  return std::ranges::any_of(change.cells, [](const RowChange::Cell& cell) {
    return salience_of(cell.after) <= Salience::number;
  });
}

Focus::Focus(const Trace& trace, const Subjects& subjects) : subjects_(subjects) {
  if (!trace.failure) return;
  for (const std::size_t index : trace.failure->evidence) {
    const Event& event = trace.events.at(index);
    if (const std::int64_t booking = subjects.of(event).booking; booking != 0)
      bookings_.insert(booking);
    shared_ =
        shared_ || event.route == Route::queue || (trace.terms.counted && bookings_.size() > 1);
    if (event.task != 0) accused_.insert(event.task);
  }
  if (!is_narrow()) return;

  std::set<RowName> rows;
  std::set<std::uint64_t> meddlers;
  for (const Event& event : trace.events) {
    // The last buyers come after the faults, so their steps seldom explain a failure.
    if (event.kind == Kind::last_call) break;
    const bool covered = covers(event);
    for (const RowChange& change : changes_of(event)) {
      if (covered) rows.emplace(change.table, change.row);
      if (rows.contains({change.table, change.row})) meddlers.insert(event.task);
    }
    if (covered && event.kind == Kind::provider_called) meddlers.insert(event.task);
  }
  meddlers.erase(0);
  meddlers_ = std::move(meddlers);
}

bool Focus::covers(const Event& event) const {
  return !is_narrow() || shared_ || accuses(event) || meddlers_.contains(event.task) ||
         bookings_.contains(subjects_.of(event).booking);
}

}  // namespace lastseat::traces

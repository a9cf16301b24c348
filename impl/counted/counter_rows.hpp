#pragma once

#include <cstdint>

#include "impl/ports/database.hpp"
#include "impl/ports/ids.hpp"

namespace lastseat::impl {

// Statements on `counters` that several parts share. Only taking units raises the version, since
// adding units cannot invalidate a read that found enough.

// Waits for the event's counter, and gives how many units are available.
inline Task<std::int64_t> lock_counter(Transaction& tx, EventId event, Site site = Site::here()) {
  const Result counter = co_await tx.run(
      Sql("SELECT available FROM counters WHERE event_id = $1 FOR UPDATE").at(site), event);
  co_return counter.row().integer(0);
}

inline Task<std::int64_t> add_to_counter(Transaction& tx, EventId event, std::int64_t units) {
  const Result counter = co_await tx.run(
      "UPDATE counters SET available = available + $2 WHERE event_id = $1 RETURNING available",
      event, units);
  co_return counter.row().integer(0);
}

// Does not check that enough are left: the caller must have done so.
inline Task<void> take_from_counter(Transaction& tx, EventId event, std::int64_t units,
                                    Site site = Site::here()) {
  co_await tx.run(Sql("UPDATE counters SET available = available - $2, version = version + 1 WHERE "
                      "event_id = $1")
                      .at(site),
                  event, units);
}

}  // namespace lastseat::impl

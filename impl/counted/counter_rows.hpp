#pragma once

#include <cstdint>

#include "impl/ports/database.hpp"
#include "impl/ports/ids.hpp"

namespace lastseat::impl {

// Statements on `counters` that several parts share. Only taking units raises the version, since
// adding units cannot invalidate a read that found enough.

// Waits for the event's counter, and gives how many units are available.
Task<std::int64_t> lock_counter(Transaction& tx, EventId event);

Task<std::int64_t> add_to_counter(Transaction& tx, EventId event, std::int64_t units);

// Does not check that enough are left: the caller must have done so.
Task<void> take_from_counter(Transaction& tx, EventId event, std::int64_t units);

}  // namespace lastseat::impl

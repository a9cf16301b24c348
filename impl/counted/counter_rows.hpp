#pragma once

#include <cstdint>

#include "impl/ports/database.hpp"
#include "impl/ports/ids.hpp"

namespace lastseat::impl {

// Statements on `counters` that several parts share. Only taking units raises the version: adding
// some cannot prove wrong anyone who read that there were enough.

// Waits for the event's counter, and gives how many units are available.
Task<std::int64_t> lock_counter(Transaction& tx, EventId event);

// Gives how many are available now.
Task<std::int64_t> add_to_counter(Transaction& tx, EventId event, std::int64_t units);

// Does not look at how many are left: the caller must know.
Task<void> take_from_counter(Transaction& tx, EventId event, std::int64_t units);

}  // namespace lastseat::impl

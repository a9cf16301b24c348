#include "impl/counted/counter_rows.hpp"

namespace lastseat::impl {

Task<std::int64_t> lock_counter(Transaction& tx, EventId event) {
  const Result counter =
      co_await tx.run("SELECT available FROM counters WHERE event_id = $1 FOR UPDATE", event);
  co_return counter.row().integer(0);
}

Task<std::int64_t> add_to_counter(Transaction& tx, EventId event, std::int64_t units) {
  const Result counter = co_await tx.run(
      "UPDATE counters SET available = available + $2 WHERE event_id = $1 RETURNING available",
      event, units);
  co_return counter.row().integer(0);
}

Task<void> take_from_counter(Transaction& tx, EventId event, std::int64_t units) {
  co_await tx.run(
      "UPDATE counters SET available = available - $2, version = version + 1 WHERE event_id = $1",
      event, units);
}

}  // namespace lastseat::impl

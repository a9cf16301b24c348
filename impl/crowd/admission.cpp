#include "impl/crowd/admission.hpp"

#include <algorithm>
#include <optional>

#include "impl/crowd/waiting_room.hpp"

namespace lastseat::impl {

namespace {

// Counts expired leases too, until they are deleted, so that one being renewed is not missed.
Task<std::int64_t> count_admitted(Transaction& tx, const Room& room) {
  const Result admitted = co_await tx.run(
      "SELECT count(*) FROM places WHERE event_id = $1 AND place <= $2 AND state <> 'WAITING'",
      room.event, room.front);
  co_return admitted.row().integer(0);
}

Task<std::int64_t> call_in(Transaction& tx, Room& room, std::int64_t most) {
  const Result called = co_await tx.run(
      "UPDATE places SET state = 'CALLED' WHERE event_id = $1 AND place IN "
      "(SELECT place FROM places WHERE event_id = $1 AND state = 'WAITING' AND lease_ends > now() "
      "ORDER BY place LIMIT $2) RETURNING place",
      room.event, most);
  for (const Row row : called.rows()) room.front = std::max(room.front, row.integer(0));
  co_return called.row_count();
}

}  // namespace

Task<void> admit_next(Context context, const WaitingRoom& policy, Room& room) {
  Transaction tx = co_await context.database.begin();
  // One round runs at a time. SKIP LOCKED stops a frozen instance from blocking every connection.
  const Result turn = co_await tx.run(
      "SELECT front, (SELECT cancelled FROM events WHERE id = $1) FROM rooms "
      "WHERE event_id = $1 AND next_round <= now() FOR UPDATE SKIP LOCKED",
      room.event);
  if (turn.empty()) co_return;
  room.front = turn.row().integer(0);

  const std::optional<Supply> supply =
      co_await context.parts.stock->supply(context, tx, room.event);
  room.sold_out = turn.row().boolean(1) || (supply && supply->unsold == 0);
  // While everything is held, the line waits for a hold to lapse.
  const std::int64_t free = room.sold_out ? 0 : supply ? supply->free : room.size;
  bool room_to_spare = false;
  if (free > 0) {
    co_await policy.drop_lapsed(tx, room.event, room.front);
    const std::int64_t admitted = co_await count_admitted(tx, room);
    const std::int64_t wanted = std::min(room.size - admitted, free);
    if (wanted > 0) room_to_spare = co_await call_in(tx, room, wanted) < wanted;
  }
  co_await tx.run("UPDATE rooms SET front = $2, sold_out = $3, next_round = $4 WHERE event_id = $1",
                  room.event, room.front, room.sold_out,
                  room_to_spare ? room.now : room.now + round_gap);
  co_await tx.commit();
}

}  // namespace lastseat::impl

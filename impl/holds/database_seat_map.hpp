#pragma once

#include <optional>
#include <vector>

#include "impl/holds/seat_rows.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

struct SeatMapRows {
  std::vector<SeatView> seats;
  Duration allowed_lag{};
};

inline Task<std::optional<SeatMapRows>> query_seat_map(Context context, EventId event,
                                                       bool from_replica = false) {
  const Sql query(
      "SELECT s.status, s.hold_expires_at, s.code, now(), e.cancelled, e.map_lag FROM events e "
      "LEFT JOIN seats s ON s.event_id = e.id WHERE e.id = $1 ORDER BY s.id");
  Task<Result> asking = from_replica ? context.database.ask_replica(query, event)
                                     : context.database.run(query, event);
  const Result found = co_await std::move(asking);
  if (found.empty()) co_return std::nullopt;
  const Instant now = context.parts.clock->now(context.runtime, found.row().instant(3));
  const Instant reclaim_until = context.parts.expiry->takers_reclaim() ? now : Instant{};
  SeatMapRows map{.allowed_lag = found.row().duration(5)};
  for (const Row seat : found.rows()) {
    if (seat.is_null(0)) continue;
    map.seats.push_back({seat.text(2), !seat.boolean(4) && is_free(seat, reclaim_until)});
  }
  co_await context.parts.hold.part.show_holds(context, event, map.seats);
  co_return map;
}

// Never stale, at the price of a scan for every visitor.
class DatabaseSeatMap : public SeatMap {
 public:
  Task<std::optional<std::vector<SeatView>>> read(Context context, EventId event) const override {
    std::optional<SeatMapRows> map = co_await query_seat_map(context, event);
    if (!map) co_return std::nullopt;
    co_return std::move(map->seats);
  }
};

// Spares the primary the scans. A stale map costs a buyer one refusal, since it decides nothing.
class ReplicaSeatMap : public SeatMap {
 public:
  void declare(Needs& needs) const override { needs.replica = true; }

  Task<std::optional<std::vector<SeatView>>> read(Context context, EventId event) const override {
    std::optional<SeatMapRows> map = co_await query_seat_map(context, event, true);
    // A new event may not have reached the replica yet.
    if (!map) map = co_await query_seat_map(context, event);
    if (!map) co_return std::nullopt;
    co_return std::move(map->seats);
  }
};

}  // namespace lastseat::impl

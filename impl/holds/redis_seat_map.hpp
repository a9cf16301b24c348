#pragma once

#include <chrono>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "impl/holds/database_seat_map.hpp"
#include "impl/service/best_effort.hpp"

namespace lastseat::impl {

// Visitors share a copy of the map that expires by itself, so nothing has to invalidate it. The
// copy lives for half of the allowed lag, which leaves the other half for making it.
class RedisSeatMap : public SeatMap {
 public:
  void declare(Needs& needs) const override { needs.redis = true; }

  Task<std::optional<std::vector<SeatView>>> read(Context context, EventId event) const override {
    const std::string name = "seat-map:" + std::to_string(number(event));
    // Without Redis the map is only slower.
    RedisCommand get{RedisCommand::Verb::get, name};
    const RedisReply cached = co_await try_send(context.redis, std::move(get));
    if (cached.text) co_return decode(*cached.text);

    const Instant started = context.runtime.now();
    std::optional<SeatMapRows> map = co_await query_seat_map(context, event);
    if (!map) co_return std::nullopt;
    // A clock that jumps back must not lengthen the copy's life.
    const Duration life = map->allowed_lag / 2 - std::chrono::abs(context.runtime.now() - started);
    if (life >= std::chrono::milliseconds(1)) {
      RedisCommand set{RedisCommand::Verb::set, name, encode(map->seats), life};
      co_await try_send(context.redis, std::move(set));
    }
    co_return std::move(map->seats);
  }

 private:
  // A line per seat, as a seat's code has no control characters.
  static std::string encode(const std::vector<SeatView>& seats) {
    std::string text;
    for (const SeatView& seat : seats) text += (seat.available ? "+" : "-") + seat.code + "\n";
    return text;
  }

  static std::vector<SeatView> decode(std::string_view text) {
    std::vector<SeatView> seats;
    for (const auto line : std::views::split(text, '\n')) {
      if (line.empty()) continue;
      seats.push_back({std::string(line.begin() + 1, line.end()), line.front() == '+'});
    }
    return seats;
  }
};

}  // namespace lastseat::impl

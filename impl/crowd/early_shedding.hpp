#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "impl/crowd/new_work.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Refuses new work while too many tasks wait for a database connection, so that what is let in is
// answered before its buyer gives up. Holds are the last to be refused.
class EarlyShedding : public Gate {
 public:
  static constexpr std::string_view key = "shedding";

  explicit EarlyShedding(const Settings& settings)
      : limit_(static_cast<std::size_t>(settings.get<std::int64_t>("shed_at"))) {}

  Task<std::optional<Response>> intercept(Context context, const Request& request) const override {
    if (!is_new_work(request)) co_return std::nullopt;
    const bool is_hold = std::holds_alternative<HoldRequest>(request.body);
    if (context.database.queue_length() < (is_hold ? 2 * limit_ : limit_)) co_return std::nullopt;
    co_return turn_away(503, overloaded, next_turn(context.runtime));
  }

 private:
  // Retry times are spread out, since clients that all retry together would all be refused again.
  static Duration next_turn(Runtime& runtime) {
    using namespace std::chrono_literals;
    const LocalKey last_turn{"last-turn"};
    const Duration now = runtime.now().time_since_epoch();
    const Duration after_last = Duration(runtime.recall(last_turn).value_or(0)) + 1ms - now;
    const Duration wait = std::clamp<Duration>(after_last, 1ms, 30s);
    runtime.remember(last_turn, (now + wait).count());
    return wait;
  }

  std::size_t limit_;
};

}  // namespace lastseat::impl

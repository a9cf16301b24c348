#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "impl/crowd/new_work.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Each instance counts each buyer's new work in fixed windows of time. The counts share a table of
// fixed size, where a newcomer displaces whoever had the slot: memory stays bounded however many
// come, and a collision errs on the side of letting a request through.
class RateLimit : public Gate {
 public:
  static constexpr std::string_view key = "rate_limit";
  static constexpr std::int64_t most_requests = 0xffff;

  explicit RateLimit(const Settings& settings)
      : allowed_(settings.get<std::int64_t>("rate_requests")),
        window_(settings.get<Duration>("rate_window")) {}

  Task<std::optional<Response>> intercept(Context context, const Request& request) const override {
    if (!is_new_work(request) || request.user.empty()) co_return std::nullopt;
    const Duration now = context.runtime.now().time_since_epoch();
    const std::uint64_t buyer = text_hash(request.user);
    const LocalKey slot{"rate-limit", static_cast<std::int64_t>(buyer % slots)};

    // The low 16 bits of a cell are the count. The rest identify the buyer and the window.
    const auto owner = static_cast<std::int64_t>(buyer >> 18) + now / window_ % (1LL << 46);
    const std::int64_t cell = context.runtime.recall(slot).value_or(0);
    const std::int64_t used = cell >> 16 == owner ? cell & most_requests : 0;
    if (used >= allowed_) co_return turn_away(429, "too_many_requests", window_ - now % window_);
    context.runtime.remember(slot, owner << 16 | (used + 1));
    co_return std::nullopt;
  }

 private:
  static constexpr std::uint64_t slots = 16'381;

  std::int64_t allowed_;
  Duration window_;
};

}  // namespace lastseat::impl

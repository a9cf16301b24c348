#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "impl/crowd/waiting_room.hpp"

namespace lastseat::impl {

// A place belongs to a session, and sessions live in the instance's memory. Whoever reconnects to
// another instance, or after a restart, looks like a newcomer and starts again at the back.
class ForgetfulRoom : public WaitingRoom {
 public:
  using WaitingRoom::WaitingRoom;

  Task<std::optional<Response>> intercept(Context context, const Request& request) const override {
    const auto* queue = std::get_if<QueueRequest>(&request.body);
    const LocalKey session{"session", static_cast<std::int64_t>(text_hash(request.user))};
    if (queue != nullptr && !context.runtime.recall(session)) {
      context.runtime.remember(session, 1);
      co_await context.database.run(
          "DELETE FROM places WHERE event_id = $1 AND user_id = $2 AND state = 'WAITING'",
          queue->event, request.user);
    }
    co_return co_await WaitingRoom::intercept(context, request);
  }
};

}  // namespace lastseat::impl

#pragma once

#include <chrono>
#include <string_view>
#include <variant>

#include "impl/service/api.hpp"
#include "impl/service/replies.hpp"

namespace lastseat::impl {

// Only these requests may be shed. The other routes finish work that already holds stock or money.
inline bool is_new_work(const Request& request) {
  return std::holds_alternative<QueueRequest>(request.body) ||
         std::holds_alternative<SeatMapRequest>(request.body) ||
         std::holds_alternative<HoldRequest>(request.body);
}

// Retry-After counts whole seconds.
inline Response turn_away(int status, std::string_view error, Duration wait) {
  Response response = reply(status, error);
  response.retry_after = std::chrono::ceil<std::chrono::seconds>(wait);
  return response;
}

}  // namespace lastseat::impl

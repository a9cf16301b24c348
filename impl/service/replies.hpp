#pragma once

#include <string>
#include <string_view>

#include "impl/service/api.hpp"

namespace lastseat::impl {

inline Response reply(int status, std::string_view error = {}) {
  return {.status = status, .error = std::string(error)};
}

// The request may or may not have taken effect, and can safely be repeated.
inline Response try_again(std::string_view error) {
  Response response = reply(503, error);
  response.retry_after = std::chrono::seconds(1);
  return response;
}

}  // namespace lastseat::impl

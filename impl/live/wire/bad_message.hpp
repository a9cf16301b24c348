#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace lastseat::impl::live {

// A message that cannot be taken as it is, with the answer that its sender deserves.
class BadMessage : public std::runtime_error {
 public:
  explicit BadMessage(const std::string& cause) : BadMessage(400, "bad_request", cause) {}
  BadMessage(int http_status, std::string error_code, const std::string& cause)
      : std::runtime_error(cause), status(http_status), code(std::move(error_code)) {}

  int status;
  std::string code;
};

inline BadMessage wrong_method() {
  return {405, "method_not_allowed", "this path takes another method"};
}

}  // namespace lastseat::impl::live

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "impl/http/http_message.hpp"

namespace lastseat::impl::live {

// A malformed or refused message, with the HTTP response to send for it.
class BadMessage : public std::runtime_error {
 public:
  explicit BadMessage(const std::string& cause) : BadMessage(400, "bad_request", cause) {}
  BadMessage(int http_status, std::string error_code, const std::string& cause,
             HttpHeaders reply_headers = {})
      : std::runtime_error(cause),
        status(http_status),
        code(std::move(error_code)),
        headers(std::move(reply_headers)) {}

  int status;
  std::string code;
  HttpHeaders headers;
};

inline BadMessage wrong_method(const std::string& allowed) {
  return {405, "method_not_allowed", "this path takes " + allowed, {{"Allow", allowed}}};
}

}  // namespace lastseat::impl::live

#pragma once

#include <optional>
#include <string>

#include "impl/http/http_message.hpp"

// Whole HTTP messages to and from bytes, for a caller that has sockets of its own.
namespace lastseat::impl::live {

// Each removes the first message from `input`, or gives nothing while that is incomplete. Throws
// std::invalid_argument if it is not HTTP. `ended` says that no more input will come.
std::optional<HttpRequest> take_request(std::string& input);
std::optional<HttpResponse> take_response(std::string& input, bool ended);

// The request asks for its connection to be closed afterwards.
std::string bytes_of(const HttpRequest& request, const std::string& host);
std::string bytes_of(const HttpResponse& response);

}  // namespace lastseat::impl::live

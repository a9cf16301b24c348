#pragma once

#include <string_view>

#include "impl/http/http_message.hpp"
#include "impl/service/api.hpp"
#include "impl/wire/bad_message.hpp"

// The service's routes as HTTP and JSON. docs/openapi.yaml describes them.
namespace lastseat::impl::live {

inline constexpr std::string_view health_path = "/healthz";
inline constexpr std::string_view webhook_path = "/api/webhooks/payments";
inline constexpr std::string_view admin_prefix = "/api/admin/";

// For every route but the webhook, whose signature must be checked first. Throws BadMessage.
Request decode_request(const HttpRequest& request);

HttpResponse encode_response(const Response& response);
HttpResponse encode_refusal(const BadMessage& refusal);

}  // namespace lastseat::impl::live

#pragma once

#include <string_view>

#include "impl/http/http_message.hpp"
#include "impl/service/api.hpp"
#include "impl/wire/bad_message.hpp"

// The service's routes as HTTP and JSON, in both directions. docs/openapi.yaml describes them.
namespace lastseat::impl::live {

inline constexpr std::string_view health_path = "/healthz";
inline constexpr std::string_view webhook_path = "/api/webhooks/payments";
inline constexpr std::string_view admin_prefix = "/api/admin/";

// For every route but the webhook, whose signature must be checked first. Throws BadMessage.
Request decode_request(const HttpRequest& request);
// Likewise not for a webhook. The caller adds the admin token.
HttpRequest encode_request(const Request& request);

HttpResponse encode_response(const Response& response);
HttpResponse encode_refusal(const BadMessage& refusal);
// Throws BadMessage if a success lacks what the request's route promises.
Response decode_response(const Request& request, const HttpResponse& response);

}  // namespace lastseat::impl::live

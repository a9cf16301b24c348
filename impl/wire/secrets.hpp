#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "impl/ports/time.hpp"

namespace lastseat::impl::live {

// The environment variables that hold secrets.
inline constexpr const char* api_key_variable = "STRIPE_SECRET_KEY";
inline constexpr const char* webhook_secret_variable = "STRIPE_WEBHOOK_SECRET";
inline constexpr const char* admin_token_variable = "LASTSEAT_ADMIN_TOKEN";

// Empty when unset. Drops the line break that a secret read from a file often ends with.
std::string from_environment(const char* variable);

// Takes the same time wherever the two differ.
bool same_secret(std::string_view one, std::string_view other);
std::string random_hex(std::size_t bytes);

inline constexpr std::string_view signature_header = "Stripe-Signature";
inline constexpr Duration signature_tolerance = std::chrono::seconds(300);

// The value of the signature header.
std::string sign_webhook(std::string_view secret, std::string_view body, Instant now);
// Throws BadMessage unless one of the header's v1 signatures is right, and was made within the
// tolerance of `now`.
void verify_webhook(std::string_view secret, std::string_view header, std::string_view body,
                    Instant now);

}  // namespace lastseat::impl::live

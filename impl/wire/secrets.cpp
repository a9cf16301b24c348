#include "impl/wire/secrets.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "impl/wire/bad_message.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {

namespace {

std::string to_hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned char byte : bytes) hex += {digits[byte / 16], digits[byte % 16]};
  return hex;
}

std::string signature_of(std::string_view secret, std::int64_t seconds, std::string_view body) {
  const std::string text = std::to_string(seconds) + "." + std::string(body);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           nullptr) == nullptr) {
    throw std::runtime_error("OpenSSL cannot compute HMAC-SHA256");
  }
  return to_hex(digest);
}

std::int64_t whole_seconds(Duration span) {
  return std::chrono::floor<std::chrono::seconds>(span).count();
}

}  // namespace

std::string from_environment(const char* variable) {
  const char* const value = std::getenv(variable);
  const std::string_view text = value == nullptr ? "" : value;
  return std::string(text.substr(0, text.find_last_not_of("\r\n") + 1));
}

bool same_secret(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (RAND_bytes(random.data(), static_cast<int>(bytes)) != 1) {
    throw std::runtime_error("OpenSSL has no random numbers to give");
  }
  return to_hex(random);
}

std::string sign_webhook(std::string_view secret, std::string_view body, Instant now) {
  const std::int64_t seconds = whole_seconds(now.time_since_epoch());
  return "t=" + std::to_string(seconds) + ",v1=" + signature_of(secret, seconds, body);
}

void verify_webhook(std::string_view secret, std::string_view header, std::string_view body,
                    Instant now) {
  const auto refuse = [](const std::string& cause) {
    throw BadMessage(400, "bad_signature", cause);
  };
  if (secret.empty()) refuse(std::string(webhook_secret_variable) + " is not set");

  std::optional<std::int64_t> seconds;
  std::vector<std::string_view> signatures;
  while (!header.empty()) {
    const std::string_view item = header.substr(0, header.find(','));
    if (item.starts_with("t=")) seconds = parse_digits(item.substr(2));
    if (item.starts_with("v1=")) signatures.push_back(item.substr(3));
    header.remove_prefix(std::min(item.size() + 1, header.size()));
  }
  if (!seconds) refuse("the Stripe-Signature header is missing, or has no timestamp");

  const std::string expected = signature_of(secret, *seconds, body);
  if (std::ranges::none_of(signatures, [&](auto given) { return same_secret(given, expected); })) {
    refuse("no signature matches the body");
  }
  if (std::abs(whole_seconds(now.time_since_epoch()) - *seconds) >
      whole_seconds(signature_tolerance)) {
    refuse("the signature's timestamp is more than five minutes from now");
  }
}

}  // namespace lastseat::impl::live

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <openssl/types.h>

namespace lastseat::sim::lockstep {

inline constexpr const char* provider_host = "api.stripe.com";

// A certificate authority for one run, and the provider's certificate from it. No key is ever
// written down, and only the processes that are pointed at its files trust it.
class Certificates {
 public:
  // Writes the authority's certificate into `folder`, as PEM and as a Java key store.
  explicit Certificates(const std::filesystem::path& folder);

  const std::filesystem::path pem;
  const std::filesystem::path key_store;
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> server;
};

// The server's end of one TLS connection. It does no I/O, and throws std::invalid_argument if the
// client gives up on it.
class TlsSession {
 public:
  explicit TlsSession(const Certificates& certificates);

  std::string decrypt(std::string_view received);
  // What must be sent: any handshake so far, and then `plain`.
  std::string encrypt(std::string_view plain);

 private:
  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
};

}  // namespace lastseat::sim::lockstep

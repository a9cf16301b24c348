#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lastseat::impl::live {

// scheme://[user[:password]@]host[:port][/path]
struct Url {
  struct Scheme {
    std::string_view name;
    std::uint16_t default_port;
  };

  // Throws std::invalid_argument, whose message never repeats the text: it may hold a password.
  static Url parse(std::string_view text, std::initializer_list<Scheme> schemes);
  static Url parse_http(std::string_view text);

  // Decided from the text alone, with no DNS lookup.
  bool is_loopback() const;
  // host:port
  std::string authority() const;
  // Without the user and password.
  std::string text() const;

  std::string scheme;
  std::string user;
  std::string password;
  std::string host;
  std::uint16_t port = 0;
  std::string path;  // Empty, or from the first slash on.
};

bool is_loopback_host(const std::string& host);

std::string percent_encode(std::string_view text);
// Leaves a stray percent sign as it is.
std::string percent_decode(std::string_view text);
// The names and values of a query or a form-encoded body.
std::vector<std::pair<std::string, std::string>> parse_form(std::string_view text);

}  // namespace lastseat::impl::live

#include "impl/http/url.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include <boost/asio/ip/address.hpp>

namespace lastseat::impl::live {

namespace {

const Url::Scheme& take_scheme(std::string_view& text, std::initializer_list<Url::Scheme> schemes) {
  std::string expected;
  for (const Url::Scheme& scheme : schemes) {
    const std::string prefix = std::string(scheme.name) + "://";
    if (text.starts_with(prefix)) {
      text.remove_prefix(prefix.size());
      return scheme;
    }
    expected += (expected.empty() ? "" : " or ") + prefix;
  }
  throw std::invalid_argument("the URL must start with " + expected);
}

void read_host_and_port(std::string_view text, Url& url) {
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']')) {
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, url.port);
    if (error != std::errc() || stop != end || url.port == 0) {
      throw std::invalid_argument("the URL's port must be a number from 1 to 65535");
    }
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  url.host = bracketed ? text.substr(1, text.size() - 2) : text;
  const auto fits = [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_' ||
           (bracketed && letter == ':');
  };
  if (url.host.empty() || !std::ranges::all_of(url.host, fits)) {
    throw std::invalid_argument("the URL has no valid host");
  }
}

}  // namespace

Url Url::parse(std::string_view text, std::initializer_list<Scheme> schemes) {
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter <= ' '; })) {
    throw std::invalid_argument("the URL has a space or a control character in it");
  }
  const Scheme& scheme = take_scheme(text, schemes);
  Url url{.scheme = std::string(scheme.name), .port = scheme.default_port};
  std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    const std::size_t colon = std::min(authority.find(':'), at);
    url.user = percent_decode(authority.substr(0, colon));
    if (colon < at) url.password = percent_decode(authority.substr(colon + 1, at - colon - 1));
    authority.remove_prefix(at + 1);
  }
  read_host_and_port(authority, url);
  return url;
}

Url Url::parse_http(std::string_view text) {
  Url url = parse(text, {{"http", 80}, {"https", 443}});
  if (!url.user.empty() || !url.password.empty()) {
    throw std::invalid_argument("the URL must not have a user or password in it");
  }
  return url;
}

bool is_loopback_host(const std::string& host) {
  boost::system::error_code error;
  const auto address = boost::asio::ip::make_address(host, error);
  return error ? host == "localhost" : address.is_loopback();
}

bool Url::is_loopback() const { return is_loopback_host(host); }

std::string Url::authority() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

std::string Url::text() const { return scheme + "://" + authority() + path; }

std::string percent_encode(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string encoded;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.') {
      encoded += static_cast<char>(letter);
    } else {
      encoded += {'%', digits[letter / 16], digits[letter % 16]};
    }
  }
  return encoded;
}

std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char letter = 0;
    const bool escaped =
        text.size() >= 3 && text[0] == '%' &&
        std::from_chars(text.data() + 1, text.data() + 3, letter, 16).ptr == text.data() + 3;
    decoded += escaped ? static_cast<char>(letter) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

}  // namespace lastseat::impl::live

#include "impl/http/url.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/asio/ip/address.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace lastseat::impl::live {

namespace urls = boost::urls;

namespace {

// People type passwords and form values without escaping them, which Boost.URL would refuse. This
// escapes what is not `allowed`, and keeps the escapes that are there.
std::string escape_strays(std::string_view text, const urls::grammar::lut_chars& allowed) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                           urls::make_pct_string_view(text.substr(at, 3)).has_value();
    escaped += is_escape ? "%" : urls::encode(text.substr(at, 1), allowed);
  }
  return escaped;
}

}  // namespace

Url Url::parse(std::string_view text, std::initializer_list<Scheme> schemes) {
  if (std::ranges::any_of(text, [](unsigned char letter) { return letter <= ' '; })) {
    throw std::invalid_argument("the URL has a space or a control character in it");
  }
  Url url;
  std::string expected;
  for (const auto& [name, port] : schemes) {
    const std::string prefix = std::string(name) + "://";
    if (text.starts_with(prefix)) url = {.scheme = std::string(name), .port = port};
    expected += (expected.empty() ? "" : " or ") + prefix;
  }
  if (url.scheme.empty()) throw std::invalid_argument("the URL must start with " + expected);
  text.remove_prefix(url.scheme.size() + 3);
  const std::string_view authority = text.substr(0, text.find('/'));
  url.path = text.substr(authority.size());
  const std::size_t host_at = authority.rfind('@') + 1;
  const std::string strict =
      "x://" +
      escape_strays(authority.substr(0, std::max<std::size_t>(host_at, 1) - 1),
                    urls::pchars - '@') +
      '@' + std::string(authority.substr(host_at));
  const auto parts = urls::parse_uri(strict);
  if (!parts || !parts->encoded_path().empty() || parts->has_query() || parts->has_fragment() ||
      parts->encoded_host().empty())
    throw std::invalid_argument("the URL has no valid host, or its port is not a number");
  if (parts->has_port()) {
    url.port = parts->port_number();
    if (url.port == 0 || !parts->port().ends_with(std::to_string(url.port)))
      throw std::invalid_argument("the URL's port must be a number from 1 to 65535");
  }
  url.user = parts->user();
  url.password = parts->password();
  url.host = std::string_view(parts->encoded_host_address());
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
  return urls::encode(text, urls::unreserved_chars);
}

std::string percent_decode(std::string_view text) {
  return urls::pct_string_view(escape_strays(text, urls::pchars)).decode();
}

std::vector<std::pair<std::string, std::string>> parse_form(std::string_view text) {
  std::string strict(text);
  std::ranges::replace(strict, '+', ' ');
  strict = "x:?" + escape_strays(strict, urls::pchars);
  const urls::url_view url = urls::parse_uri(strict).value();
  std::vector<std::pair<std::string, std::string>> fields;
  for (const auto& field : url.encoded_params()) {
    if (!field.key.empty()) fields.emplace_back(field.key.decode(), field.value.decode());
  }
  return fields;
}

}  // namespace lastseat::impl::live

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "impl/live/net/http_message.hpp"

// Between bytes and messages, with no I/O. Beast is slow to compile, so only this folder may
// include this file.
namespace lastseat::impl::live {

template <bool IsRequest>
class HttpParser : public boost::beast::http::parser<IsRequest, boost::beast::http::string_body> {
 public:
  HttpParser(std::uint32_t header_bytes, std::size_t body_bytes) : header_bytes_(header_bytes) {
    this->header_limit(header_bytes);
    this->body_limit(body_bytes);
  }

  // Takes what it can from the front of `input`, and stops at the end of the message.
  boost::system::error_code consume(std::string& input) {
    namespace http = boost::beast::http;
    boost::system::error_code error;
    std::size_t used = 0;
    while (!error && !this->is_done() && used < input.size()) {
      used += this->put(boost::asio::buffer(input) + used, error);
    }
    input.erase(0, used);
    if (error != http::error::need_more) return error;
    // Beast does not bound a chunk's extensions or the trailer.
    if (input.size() > header_bytes_) return http::error::header_limit;
    return {};
  }

  HttpHeaders headers() const {
    HttpHeaders all;
    all.reserve(8);
    for (const auto& field : this->get()) all.add(field.name_string(), field.value());
    return all;
  }

 private:
  std::uint32_t header_bytes_;
};

// Both throw std::invalid_argument for a line break in a header or the target.
std::string to_bytes(const HttpRequest& request, std::string_view host);
std::string to_bytes(const HttpResponse& response, bool keep_alive, bool with_body);

}  // namespace lastseat::impl::live

#include "impl/live/net/http_codec.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/status.hpp>

namespace lastseat::impl::live {

namespace {

template <class... Pieces>
void append_line(std::string& bytes, const Pieces&... pieces) {
  const std::size_t start = bytes.size();
  (bytes.append(std::string_view(pieces)), ...);
  const auto breaks = [](char letter) { return letter == '\r' || letter == '\n'; };
  if (std::ranges::any_of(std::string_view(bytes).substr(start), breaks)) {
    throw std::invalid_argument("an HTTP header cannot hold a line break");
  }
  bytes += "\r\n";
}

void end_head(std::string& bytes, const HttpHeaders& headers, std::size_t body_size) {
  for (const HttpHeader& header : headers) append_line(bytes, header.name, ": ", header.value);
  append_line(bytes, "Content-Length: ", std::to_string(body_size));
  bytes += "\r\n";
}

}  // namespace

std::string_view HttpHeaders::get(std::string_view name) const {
  for (const HttpHeader& header : *this) {
    if (boost::beast::iequals(header.name, name)) return header.value;
  }
  return {};
}

std::size_t HttpHeaders::count(std::string_view name) const {
  return std::ranges::count_if(
      *this, [&](const HttpHeader& header) { return boost::beast::iequals(header.name, name); });
}

std::string to_bytes(const HttpRequest& request, std::string_view host) {
  std::string bytes;
  append_line(bytes, request.method, " ", request.target, " HTTP/1.1");
  append_line(bytes, "Host: ", host);
  end_head(bytes, request.headers, request.body.size());
  return bytes += request.body;
}

std::string to_bytes(const HttpResponse& response, bool keep_alive, bool with_body) {
  namespace http = boost::beast::http;
  std::string bytes;
  bytes.reserve(response.body.size() + 160);
  append_line(bytes, "HTTP/1.1 ", std::to_string(response.status), " ",
              http::obsolete_reason(http::int_to_status(response.status)));
  append_line(bytes, "Connection: ", keep_alive ? "keep-alive" : "close");
  end_head(bytes, response.headers, response.body.size());
  if (with_body) bytes += response.body;
  return bytes;
}

}  // namespace lastseat::impl::live

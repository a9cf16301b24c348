#include "impl/http/http_text.hpp"

#include <stdexcept>

#include "impl/http/http_fields.hpp"

namespace lastseat::impl::live {
namespace {

namespace http = boost::beast::http;

template <bool IsRequest>
bool take_message(http::parser<IsRequest, http::string_body>& parser, std::string& input,
                  bool ended) {
  parser.header_limit(65'536);
  boost::system::error_code error;
  std::size_t used = 0;
  while (!error && !parser.is_done() && used < input.size())
    used += parser.put(boost::asio::buffer(input) + used, error);
  if (error && error != http::error::need_more) throw std::invalid_argument(error.message());
  if (ended && !parser.is_done() && parser.is_header_done()) parser.put_eof(error);
  if (parser.is_done()) input.erase(0, used);
  return parser.is_done();
}

}  // namespace

std::optional<HttpRequest> take_request(std::string& input) {
  http::request_parser<http::string_body> parser;
  if (!take_message(parser, input, false)) return std::nullopt;
  auto& message = parser.get();
  return HttpRequest{std::string(message.method_string()), std::string(message.target()),
                     headers_from(message), std::move(message.body())};
}

std::optional<HttpResponse> take_response(std::string& input, bool ended) {
  http::response_parser<http::string_body> parser;
  if (!take_message(parser, input, ended)) return std::nullopt;
  auto& message = parser.get();
  if (message.result_int() / 100 == 1) return take_response(input, ended);
  return HttpResponse{static_cast<int>(message.result_int()), headers_from(message),
                      std::move(message.body())};
}

std::string bytes_of(const HttpRequest& request, const std::string& host) {
  http::request<http::string_body> message;
  message.method_string(request.method);
  message.target(request.target);
  message.set(http::field::host, host);
  message.keep_alive(false);
  add_headers(message, request.headers);
  if (request.method != "GET") message.content_length(request.body.size());
  return serialized(message.base(), request.body);
}

std::string bytes_of(const HttpResponse& response) {
  http::response<http::string_body> message;
  message.result(response.status);
  add_headers(message, response.headers);
  message.content_length(response.body.size());
  return serialized(message.base(), response.body);
}

}  // namespace lastseat::impl::live

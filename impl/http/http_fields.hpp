#pragma once

#include <sstream>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/read_size.hpp>
#include <boost/beast/http/fields.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "impl/http/http_message.hpp"
#include "impl/ports/task.hpp"

// What the client and the server share of Beast. They use its parser and serializer but not its
// asynchronous operations, which are slow to compile. Only this folder may include this file.
namespace lastseat::impl::live {

HttpHeaders headers_from(const boost::beast::http::fields& fields);
// Throws std::invalid_argument for a line break, which Beast would send as it is.
void add_headers(boost::beast::http::fields& fields, const HttpHeaders& headers);
void refuse_line_breaks(std::string_view text);

template <bool IsRequest>
std::string serialized(const boost::beast::http::header<IsRequest>& head, std::string_view body) {
  std::ostringstream text;
  text << head << body;
  return std::move(text).str();
}

enum class Until { header, end };

// Feeds `parser` from `input`, which it refills with `peer.receive(buffer, error)`.
template <bool IsRequest>
Task<boost::system::error_code> read_message(auto& peer, boost::beast::flat_buffer& input,
                                             boost::beast::http::basic_parser<IsRequest>& parser,
                                             Until until) {
  namespace http = boost::beast::http;
  boost::system::error_code error;
  while (!error && !(until == Until::header ? parser.is_header_done() : parser.is_done())) {
    if (input.size() > 0) {
      input.consume(parser.put(input.data(), error));
      if (error != http::error::need_more) continue;
    }
    const std::size_t room = boost::beast::read_size(input, 65536);
    if (room == 0) co_return http::error::buffer_overflow;
    const std::size_t size = co_await peer.receive(input.prepare(room), error);
    input.commit(size);
    if (error == boost::asio::error::eof && parser.got_some()) parser.put_eof(error);
  }
  co_return error;
}

}  // namespace lastseat::impl::live

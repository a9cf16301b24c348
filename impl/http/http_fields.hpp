#pragma once

#include <boost/beast/http/fields.hpp>

#include "impl/http/http_message.hpp"

// Between our headers and Beast's. Beast is slow to compile, so only this folder may include this
// file.
namespace lastseat::impl::live {

HttpHeaders headers_from(const boost::beast::http::fields& fields);
// Throws std::invalid_argument for a line break, which Beast would send as it is.
void add_headers(boost::beast::http::fields& fields, const HttpHeaders& headers);
void refuse_line_breaks(std::string_view text);

}  // namespace lastseat::impl::live

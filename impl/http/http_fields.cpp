#include "impl/http/http_fields.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/beast/core/string.hpp>

namespace lastseat::impl::live {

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

HttpHeaders headers_from(const boost::beast::http::fields& fields) {
  HttpHeaders all;
  all.reserve(8);
  for (const auto& field : fields) all.add(field.name_string(), field.value());
  return all;
}

void add_headers(boost::beast::http::fields& fields, const HttpHeaders& headers) {
  for (const HttpHeader& header : headers) {
    refuse_line_breaks(header.value);
    fields.insert(header.name, header.value);
  }
}

void refuse_line_breaks(std::string_view text) {
  if (text.find_first_of("\r\n") != std::string_view::npos) {
    throw std::invalid_argument("an HTTP header cannot hold a line break");
  }
}

}  // namespace lastseat::impl::live

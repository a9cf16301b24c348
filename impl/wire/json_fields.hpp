#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include "impl/http/http_message.hpp"

namespace lastseat::impl::live {

// The largest integer that every JSON reader keeps exactly.
inline constexpr std::int64_t largest_json_integer = (std::int64_t{1} << 53) - 1;

// Throws BadMessage unless the text is one JSON object.
boost::json::object parse_json_object(std::string_view text);
HttpResponse json_response(int status, const boost::json::object& body);

// Reads an object's fields. One that is absent, null or of the wrong type throws a BadMessage that
// names it.
class JsonFields {
 public:
  explicit JsonFields(const boost::json::object& object) : object_(object) {}
  // `name` says what the value is, should it not be an object.
  JsonFields(const boost::json::value& value, std::string_view name);

  bool has(std::string_view name) const;
  const boost::json::value& at(std::string_view name) const;
  bool boolean(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t least = 0,
                       std::int64_t most = largest_json_integer) const;
  std::string text(std::string_view name) const;
  std::string text_or_empty(std::string_view name) const { return has(name) ? text(name) : ""; }
  JsonFields object(std::string_view name) const { return {at(name), name}; }
  const boost::json::array& list(std::string_view name) const;

 private:
  const boost::json::object& object_;
};

}  // namespace lastseat::impl::live

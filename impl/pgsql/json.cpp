#include "impl/pgsql/json.hpp"

#include <map>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "impl/pgsql/decimal.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

// A jsonb keeps every digit of a number, so each is read as a string that starts with a NUL, which
// no string of a jsonb can.
std::string with_numbers_quoted(std::string_view json) {
  std::string quoted;
  bool in_string = false;
  for (std::size_t length = 0; !json.empty(); json.remove_prefix(length)) {
    const bool number = !in_string && (json[0] == '-' || (json[0] >= '0' && json[0] <= '9'));
    length = json[0] == '\\' ? 2 : 1;
    if (number) length = std::min(json.find_first_not_of("+-.0123456789eE"), json.size());
    if (json.starts_with("\\u0000")) throw SqlError("22P05", "unsupported Unicode escape sequence");
    if (json[0] == '"') in_string = !in_string;
    quoted.append(number ? R"("\u0000)" : "")
        .append(json.substr(0, length))
        .append(number ? "\"" : "");
  }
  return quoted;
}

std::string jsonb_text(const boost::json::value& value) {
  if (value.is_array()) return "[" + separated(value.get_array(), ", ", jsonb_text) + "]";
  if (value.is_string() && value.get_string().starts_with('\0'))
    return format_value(Decimal::parse(value.get_string().subview(1)).value(), Type::decimal);
  if (!value.is_object()) return boost::json::serialize(value);
  std::map<std::pair<std::size_t, std::string_view>, std::string> members;  // Short keys first.
  for (const auto& member : value.get_object()) {
    members[{member.key().size(), member.key()}] =
        boost::json::serialize(member.key()) + ": " + jsonb_text(member.value());
  }
  return "{" + separated(members, ", ", [](const auto& member) { return member.second; }) + "}";
}

}  // namespace

std::string parse_json(std::string_view text, Type type) {
  boost::system::error_code error;
  boost::json::parse(text, error);
  if (error == boost::json::error::too_deep) throw UnsupportedSql("JSON nested over 32 deep", 0);
  if (error) throw SqlError("22P02", "invalid input syntax for type json");
  return type == Type::json ? std::string(text)
                            : jsonb_text(boost::json::parse(with_numbers_quoted(text)));
}

}  // namespace lastseat::impl::pgsql

#include "impl/wire/json_fields.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "impl/wire/bad_message.hpp"

namespace lastseat::impl::live {

namespace json = boost::json;

namespace {

[[noreturn]] void wrong_field(std::string_view name, const std::string& rule) {
  throw BadMessage("\"" + std::string(name) + "\" " + rule);
}

const json::object& as_object(const json::value& value, std::string_view name) {
  if (!value.is_object()) wrong_field(name, "must be an object");
  return value.get_object();
}

}  // namespace

json::object parse_json_object(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  boost::system::error_code error;
  json::value value = json::parse(text, error);
  if (error) throw BadMessage("the body is not valid JSON: " + error.message());
  if (!value.is_object()) throw BadMessage("the body must be a JSON object");
  return std::move(value.get_object());
}

HttpResponse json_response(int status, const json::object& body) {
  return {status, {{"Content-Type", "application/json"}}, json::serialize(body)};
}

JsonFields::JsonFields(const json::value& value, std::string_view name)
    : object_(as_object(value, name)) {}

bool JsonFields::has(std::string_view name) const {
  const json::value* value = object_.if_contains(name);
  return value != nullptr && !value->is_null();
}

const json::value& JsonFields::at(std::string_view name) const {
  if (!has(name)) wrong_field(name, "is missing");
  return object_.at(name);
}

bool JsonFields::boolean(std::string_view name) const {
  const json::value& value = at(name);
  if (!value.is_bool()) wrong_field(name, "must be true or false");
  return value.get_bool();
}

std::int64_t JsonFields::integer(std::string_view name, std::int64_t least,
                                 std::int64_t most) const {
  const std::int64_t* value = at(name).if_int64();
  if (value == nullptr || *value < least || *value > most) {
    wrong_field(name, "must be a whole number from " + std::to_string(least) + " to " +
                          std::to_string(most));
  }
  return *value;
}

std::string JsonFields::text(std::string_view name) const {
  const json::value& value = at(name);
  if (!value.is_string()) wrong_field(name, "must be a string");
  return std::string(value.get_string());
}

const json::array& JsonFields::list(std::string_view name) const {
  const json::value& value = at(name);
  if (!value.is_array()) wrong_field(name, "must be a list");
  return value.get_array();
}

}  // namespace lastseat::impl::live

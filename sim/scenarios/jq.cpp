#include "sim/scenarios/jq.hpp"

#include <cmath>
#include <stdexcept>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

extern "C" {
#include <jq.h>
}

namespace lastseat::sim {
namespace {

namespace json = boost::json;

jv to_jq(std::string_view text) {
  return jv_string_sized(text.data(), static_cast<int>(text.size()));
}

jv to_jq(const json::value& value) {
  if (value.is_string()) return to_jq(std::string_view(value.get_string()));
  if (const json::array* items = value.if_array()) {
    jv array = jv_array();
    for (const json::value& item : *items) array = jv_array_append(array, to_jq(item));
    return array;
  }
  if (const json::object* members = value.if_object()) {
    jv object = jv_object();
    for (const auto& each : *members)
      object = jv_object_set(object, to_jq(std::string_view(each.key())), to_jq(each.value()));
    return object;
  }
  const std::string text = json::serialize(value);
  const bool too_large =
      value.is_number() && !value.is_double() && std::abs(value.to_number<double>()) >= 0x1p53;
  return too_large ? to_jq(std::string_view(text)) : jv_parse(text.c_str());
}

// Frees `value`. Text loses its quotes unless `as_json`.
std::string take_text(jv value, bool as_json) {
  if (as_json || jv_get_kind(value) != JV_KIND_STRING) value = jv_dump_string(value, 0);
  std::string text = jv_string_value(value);
  jv_free(value);
  return text;
}

// jq goes on to quote the program, which has more in it than the user wrote.
void keep_first_error(void* kept, jv error) {
  std::string message = take_text(error, false);
  if (message.starts_with("jq: error: ")) message.erase(0, message.find(' ', 4) + 1);
  std::string& first = *static_cast<std::string*>(kept);
  if (first.empty())
    first = message.substr(0, std::min(message.find(" (Unix"), message.find(" at <top-level>")));
}

}  // namespace

JqFilters::JqFilters(std::span<const Filter> filters)
    : state_(jq_init(), [](jq_state* state) { jq_teardown(&state); }) {
  std::string program = "if false then empty";
  for (std::size_t index = 0; index < filters.size(); ++index) {
    program += fmt::format(" elif .[0] == {} then (", index);
    for (const std::string& name : filters[index].variables)
      program += fmt::format(R"(.[2]["{0}"] as ${0} | )", name);
    program += fmt::format(".[1] | ({}\n))", filters[index].text);
  }
  program += " else empty end";
  std::string error;
  jq_set_error_cb(state_.get(), keep_first_error, &error);
  const bool compiled = jq_compile(state_.get(), program.c_str()) != 0;
  jq_set_error_cb(state_.get(), nullptr, nullptr);
  if (!compiled) throw std::invalid_argument(error);
}

std::vector<json::value> JqFilters::run(std::size_t index, const json::value& input,
                                        const json::object& variables) const {
  const std::scoped_lock lock(mutex_);
  jq_start(state_.get(), to_jq(json::value(json::array{index, input, variables})), 0);
  std::vector<json::value> results;
  while (results.size() < 2) {
    const jv result = jq_next(state_.get());
    if (jv_is_valid(result) == 0) {
      if (jv_invalid_has_msg(jv_copy(result)) != 0)
        throw std::invalid_argument(take_text(jv_invalid_get_msg(result), false));
      jv_free(result);
      break;
    }
    results.push_back(json::parse(take_text(result, true), {}, {.max_depth = 300}));
  }
  return results;
}

}  // namespace lastseat::sim

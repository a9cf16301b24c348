#include <concepts>
#include <string>
#include <utility>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "traces/file/layout.hpp"
#include "traces/names.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::traces {
namespace {

struct ObjectWriter {
  void required(std::string_view key, const auto& value) { object[key] = to_value(value); }

  template <class Value>
  void optional(std::string_view key, const Value& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) required(key, value);
    } else if constexpr (requires { *value; }) {
      if (value) required(key, *value);
    } else if (value != Value{}) {
      required(key, value);
    }
  }

  void name(std::string_view key, std::uint64_t value) {
    if (value != 0) required(key, hex(value));
  }

  void source_file(std::string_view key, std::string_view file) {
    optional(key, project_path(file));
  }

  template <class Value>
  static boost::json::value to_value(const Value& value) {
    if constexpr (std::same_as<Value, bool>) {
      return value;
    } else if constexpr (std::integral<Value>) {
      const bool exact = std::cmp_less_equal(value, layout::largest_exact_number) &&
                         std::cmp_greater_equal(value, -layout::largest_exact_number);
      return exact ? boost::json::value(value) : to_value(std::to_string(value));
    } else if constexpr (std::same_as<Value, Time>) {
      return to_value(value.count());
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      return boost::json::string(valid_utf8(value));
    } else if constexpr (Named<Value>) {
      return to_value(stored_name(value));
    } else if constexpr (requires { value.begin(); }) {
      boost::json::array list;
      for (const auto& element : value) list.push_back(to_value(element));
      return list;
    } else {
      ObjectWriter inner;
      layout::members(inner, value);
      return std::move(inner.object);
    }
  }

  boost::json::object object;
};

}  // namespace

// Each member, choice and event gets a line of its own, which suits diff and grep.
std::string to_json(const Trace& trace) {
  ObjectWriter writer;
  writer.required("format", layout::format_name);
  writer.required("schema_version", trace_format_version);
  layout::members(writer, trace);
  std::string text = "{";
  for (const auto& [key, value] : writer.object) {
    text += (text == "{" ? "\n" : ",\n") + boost::json::serialize(key) + ':';
    if (key != "choices" && key != "events") {
      text += boost::json::serialize(value);
      continue;
    }
    text += '[';
    for (const boost::json::value& record : value.get_array())
      text += (text.ends_with('[') ? "\n" : ",\n") + boost::json::serialize(record);
    text += "\n]";
  }
  return text + "\n}\n";
}

void write_trace(const Trace& trace, const std::filesystem::path& path) {
  write_file_atomically(path, to_json(trace));
}

}  // namespace lastseat::traces

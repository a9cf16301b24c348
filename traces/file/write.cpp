#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "traces/file/layout.hpp"
#include "traces/names.hpp"
#include "traces/support/json_text.hpp"
#include "traces/support/text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::traces {
namespace {

// Appends the members of one object. Those of the outermost get a line each, and so do the records
// in its lists, which suits diff and grep.
class ObjectWriter {
 public:
  ObjectWriter(std::string& json, bool outermost) : json_(json), outermost_(outermost) {}

  void required(std::string_view key, const auto& value) {
    if (!std::exchange(first_, false)) json_ += ',';
    json_.append(outermost_ ? "\n\"" : "\"").append(key).append("\":");
    write(value);
  }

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

 private:
  template <class Value>
  void write(const Value& value) {
    if constexpr (std::same_as<Value, bool>) {
      json_ += value ? "true" : "false";
    } else if constexpr (std::integral<Value>) {
      const bool exact = std::cmp_less_equal(value, layout::largest_exact_number) &&
                         std::cmp_greater_equal(value, -layout::largest_exact_number);
      json_ += exact ? std::to_string(value) : json_string(std::to_string(value));
    } else if constexpr (std::same_as<Value, Time>) {
      write(value.count());
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      json_ += json_string(value);
    } else if constexpr (Named<Value>) {
      write(stored_name(value));
    } else {
      json_ += '{';
      ObjectWriter inner(json_, false);
      layout::members(inner, value);
      json_ += '}';
    }
  }

  template <class Element>
  void write(const std::vector<Element>& list) {
    const char* gap = outermost_ && std::is_class_v<Element> ? "\n" : "";
    json_ += '[';
    for (const Element& element : list) {
      json_.append(&element == list.data() ? "" : ",").append(gap);
      write(element);
    }
    json_.append(gap).append("]");
  }

  std::string& json_;
  bool outermost_;
  bool first_ = true;
};

}  // namespace

std::string to_json(const Trace& trace) {
  std::string json = "{";
  ObjectWriter writer(json, true);
  writer.required("format", layout::format_name);
  writer.required("schema_version", trace_format_version);
  layout::members(writer, trace);
  return json + "\n}\n";
}

void write_trace(const Trace& trace, const std::filesystem::path& path) {
  write_file_atomically(path, to_json(trace));
}

}  // namespace lastseat::traces

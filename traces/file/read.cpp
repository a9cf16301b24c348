#include <charconv>
#include <concepts>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/stream_parser.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "traces/file/layout.hpp"
#include "traces/names.hpp"
#include "traces/support/json_text.hpp"
#include "traces/support/utf8.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::traces {
namespace {

namespace json = boost::json;

constexpr std::size_t max_trace_bytes = std::size_t{512} << 20;

// The member being read, so that an error can name its line.
struct Cursor {
  std::string_view text;
  std::string_view source;
  std::string_view member;
  std::optional<std::size_t> element;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw BadInput(source, line_of_member(text, member, element), cause);
  }
};

template <class Number>
bool parse_digits(const json::value& value, Number& number, int base) {
  const json::string* text = value.if_string();
  if (text == nullptr) return false;
  const auto [end, error] = std::from_chars(text->begin(), text->end(), number, base);
  return error == std::errc() && end == text->end();
}

// Reads the members that it is asked for. Others may come from a later release, and are left alone.
class ObjectReader {
 public:
  ObjectReader(const json::object& object, Cursor& cursor, bool outermost)
      : object_(object), cursor_(cursor), outermost_(outermost) {}

  void required(std::string_view key, auto& value) {
    if (find(key) == nullptr) cursor_.refuse(fmt::format("\"{}\" is missing", key));
    optional(key, value);
  }

  void optional(std::string_view key, auto& value) {
    if (const json::value* found = find(key)) read(*found, value);
  }

  void name(std::string_view key, std::uint64_t& value) {
    const json::value* found = find(key);
    if (found != nullptr && !parse_digits(*found, value, 16))
      expected("hexadecimal digits in quotes");
  }

  void source_file(std::string_view key, std::string_view& file) { optional(key, file); }

 private:
  const json::value* find(std::string_view key) {
    key_ = key;
    if (outermost_) cursor_ = {cursor_.text, cursor_.source, key, std::nullopt};
    const json::value* found = object_.if_contains(key);
    return found == nullptr || found->is_null() ? nullptr : found;
  }

  [[noreturn]] void expected(std::string_view what) const {
    cursor_.refuse(fmt::format("\"{}\" must be {}", key_, what));
  }

  std::string_view text_of(const json::value& from) const {
    if (!from.is_string()) expected("text");
    return from.get_string();
  }

  void read(const json::value& from, std::string& text) { text = text_of(from); }
  void read(const json::value& from, std::string_view& text) { text = keep(text_of(from)); }

  void read(const json::value& from, bool& flag) {
    if (!from.is_bool()) expected("true or false");
    flag = from.get_bool();
  }

  void read(const json::value& from, Time& time) {
    Time::rep count = 0;
    read(from, count);
    time = Time(count);
  }

  template <std::integral Number>
  void read(const json::value& from, Number& number) {
    boost::system::error_code error;
    number = from.to_number<Number>(error);
    if (error && !parse_digits(from, number, 10)) {
      expected(fmt::format("a whole number from {} to {}", std::numeric_limits<Number>::min(),
                           std::numeric_limits<Number>::max()));
    }
  }

  template <Named Enum>
  void read(const json::value& from, Enum& value) {
    const std::optional<Enum> known = from_stored_name<Enum>(text_of(from));
    if (!known) {
      cursor_.refuse(
          fmt::format("unknown {} \"{}\"; if a newer lastseat wrote this trace, use that", key_,
                      shortened(text_of(from), 60)));
    }
    value = *known;
  }

  template <class Value>
  void read(const json::value& from, std::optional<Value>& value) {
    read(from, value.emplace());
  }

  void read(const json::value& from, std::shared_ptr<const Detail>& detail) {
    auto fresh = std::make_shared<Detail>();
    read(from, *fresh);
    detail = std::move(fresh);
  }

  template <class Element>
  void read(const json::value& from, std::vector<Element>& list) {
    if (!from.is_array()) expected("a list");
    for (const json::value& element : from.get_array()) {
      if (outermost_) cursor_.element = list.size();
      read(element, list.emplace_back());
    }
  }

  template <class Record>
  void read(const json::value& from, Record& record) {
    if (!from.is_object()) expected("made of objects");
    ObjectReader inner(from.get_object(), cursor_, false);
    layout::members(inner, record);
  }

  const json::object& object_;
  Cursor& cursor_;
  bool outermost_;
  std::string_view key_;
};

json::value parse_document(std::string_view text, std::string_view source) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) throw BadInput(source, 1, "the trace is empty");
  if (text[start] != '{')
    throw BadInput(source, line_at(text, start), "this is not a lastseat trace");
  json::stream_parser parser;
  parser.reset(json::make_shared_resource<json::monotonic_resource>());
  boost::system::error_code error;
  const std::size_t read = parser.write(text.data(), text.size(), error);
  if (error)
    throw BadInput(source, line_at(text, read), "the trace is not valid JSON: " + error.message());
  if (!parser.done()) {
    throw BadInput(source, line_at(text, text.size() - 1),
                   "the trace is truncated: it ends in mid-JSON");
  }
  return parser.release();
}

void check_format(ObjectReader& reader, const Cursor& cursor) {
  std::string format;
  reader.optional("format", format);
  if (format != layout::format_name) cursor.refuse("this is not a lastseat trace");
  std::uint32_t version = 0;
  reader.required("schema_version", version);
  if (version == 0) cursor.refuse("\"schema_version\" must be at least 1");
  if (version > trace_format_version) {
    cursor.refuse(fmt::format(
        "a newer lastseat wrote this trace, in format {}; this one reads up to {}, so upgrade it",
        version, trace_format_version));
  }
}

void check_references(const Trace& trace, Cursor cursor) {
  cursor.element.reset();
  cursor.member = "cast";
  for (const std::uint32_t buyer : trace.cast) {
    if (buyer == 0) cursor.refuse("the buyers in \"cast\" are numbered from 1");
  }
  if (!trace.failure) return;
  cursor.member = "failure";
  for (const std::size_t index : trace.failure->evidence) {
    if (index >= trace.events.size()) {
      cursor.refuse(fmt::format("\"evidence\" names event {}, but there are only {}", index,
                                trace.events.size()));
    }
  }
}

}  // namespace

Trace parse_trace(std::string_view text, std::string_view source) {
  const json::value document = parse_document(text, source);
  Cursor cursor{text, source};
  ObjectReader reader(document.get_object(), cursor, true);
  check_format(reader, cursor);
  Trace trace;
  layout::members(reader, trace);
  check_references(trace, cursor);
  return trace;
}

Trace read_trace(const std::filesystem::path& path) {
  return parse_trace(read_text_file(path, max_trace_bytes), path.string());
}

}  // namespace lastseat::traces

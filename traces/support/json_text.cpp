#include "traces/support/json_text.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>

#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

std::size_t closing_quote(std::string_view json, std::size_t opening) {
  std::size_t at = opening + 1;
  while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace

std::string json_string(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(valid_utf8(text)));
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

std::size_t line_of_member(std::string_view json, std::string_view key,
                           std::optional<std::size_t> element) {
  constexpr std::string_view spaces = " \t\r\n";
  int depth = 0;
  bool found = false;
  bool at_start = false;  // Of a member or an element.
  std::size_t elements = 0;
  for (std::size_t at = json.find_first_not_of(spaces); at < json.size();
       at = json.find_first_not_of(spaces, at + 1)) {
    const char symbol = json[at];
    if (at_start && found && depth == 2 && elements++ == element) return line_at(json, at);
    if (symbol == '"') {
      const std::size_t end = closing_quote(json, at);
      if (at_start && depth == 1) found = json.substr(at + 1, end - at - 1) == key;
      if (found && !element) return line_at(json, at);
      at = end;
    }
    if (symbol == '{' || symbol == '[') ++depth;
    if (symbol == '}' || symbol == ']') --depth;
    at_start = symbol == '{' || symbol == '[' || symbol == ',';
  }
  return 1;
}

}  // namespace lastseat::traces

#include "traces/support/json_text.hpp"

#include <algorithm>

#include <boost/json/stream_parser.hpp>

namespace lastseat::traces {

std::size_t line_at(std::string_view text, std::size_t offset) {
  return static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

std::size_t line_of_member(std::string_view json, std::string_view key,
                           std::optional<std::size_t> element) {
  const auto skip_spaces = [&](std::size_t from) {
    return std::min(json.find_first_not_of(" \t\r\n", from), json.size());
  };
  std::size_t mark = skip_spaces(0);  // Of the bracket, comma or colon before the next value.
  const auto next_value = [&] {
    boost::json::stream_parser parser;
    boost::system::error_code error;
    const std::size_t start = skip_spaces(mark + 1);
    mark = skip_spaces(start + parser.write_some(json.substr(start), error));
    return parser.done() ? parser.release() : boost::json::value();
  };
  while (mark < json.size()) {
    const std::size_t start = skip_spaces(mark + 1);
    const boost::json::value name = next_value();
    if (!name.is_string()) break;
    if (name.get_string() == key) {
      if (!element) return line_at(json, start);
      mark = skip_spaces(mark + 1);
      for (std::size_t skipped = 0; skipped < *element; ++skipped) next_value();
      return line_at(json, skip_spaces(mark + 1));
    }
    next_value();
  }
  return 1;
}

}  // namespace lastseat::traces

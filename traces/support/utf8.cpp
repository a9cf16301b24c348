#include "traces/support/utf8.hpp"

#include <algorithm>

#include <utf8.h>

namespace lastseat::traces {

Character first_character(std::string_view text) {
  const std::string_view head = text.substr(0, 4);
  const char* end = head.begin();
  if (utf8::find_invalid(head.begin(), head.end()) == end) return {};
  const char32_t code = utf8::unchecked::next(end);
  return {code, static_cast<std::size_t>(end - head.begin())};
}

std::string valid_utf8(std::string_view text) { return utf8::replace_invalid(text); }

std::size_t character_count(std::string_view text) {
  const std::string valid = valid_utf8(text);
  return static_cast<std::size_t>(utf8::distance(valid.begin(), valid.end()));
}

std::string shortened(std::string_view text, std::size_t most) {
  if (character_count(text) <= most) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = 0; kept + 3 < most; ++kept)
    end += std::max<std::size_t>(first_character(text.substr(end)).bytes, 1);
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace lastseat::traces

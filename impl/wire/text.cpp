#include "impl/wire/text.hpp"

#include <algorithm>
#include <charconv>

#include <utf8.h>

namespace lastseat::impl::live {

std::optional<std::int64_t> parse_digits(std::string_view text) {
  std::int64_t value = 0;
  if (text.find_first_not_of("0123456789") != std::string_view::npos ||
      std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
    return std::nullopt;
  }
  return value;
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text); }

bool is_name(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  return !text.empty() && text.size() <= 255 && std::ranges::none_of(text, is_control) &&
         is_utf8(text);
}

}  // namespace lastseat::impl::live

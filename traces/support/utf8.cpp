#include "traces/support/utf8.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace lastseat::traces {
namespace {

// The lowest code that needs one, two, three and four bytes.
constexpr std::array<char32_t, 4> lowest_code = {0, 0x80, 0x800, 0x10000};

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return {lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
  char32_t code = lead & (0x7fU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!continues_character(byte)) return {};
    code = code << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < lowest_code.at(bytes - 1) || code > 0x10ffff || surrogate) return {};
  return {code, bytes};
}

void append_character(std::string& text, char32_t code) {
  const auto bytes = std::ranges::upper_bound(lowest_code, code) - lowest_code.begin();
  const char32_t marker = bytes == 1 ? 0 : 0xf00U >> bytes;
  text += static_cast<char>(marker | code >> 6 * (bytes - 1));
  for (auto left = bytes - 1; left > 0; --left) {
    text += static_cast<char>(0x80 | (code >> 6 * (left - 1) & 0x3f));
  }
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t bytes = first_character(text).bytes;
    valid += bytes == 0 ? "\uFFFD" : text.substr(0, bytes);
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return valid;
}

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string shortened(std::string_view text, std::size_t most) {
  if (character_count(text) <= most) return std::string(text);
  std::size_t end = 0;
  for (std::size_t kept = 0; kept + 3 < most; ++kept) {
    ++end;
    while (continues_character(text[end])) ++end;
  }
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace lastseat::traces

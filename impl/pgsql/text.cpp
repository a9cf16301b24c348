#include "impl/pgsql/text.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <utf8.h>

#include "impl/ports/sql.hpp"

namespace lastseat::impl::pgsql {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

std::size_t next_character(std::string_view text, std::size_t at) {
  do ++at;
  while (at < text.size() && continues_character(text[at]));
  return at;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view spaces = " \t\n\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lowered(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }
std::string raised(std::string_view text) { return absl::AsciiStrToUpper(std::string(text)); }

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (; count > 0 && end < text.size(); --count) end = next_character(text, end);
  return text.substr(0, end);
}

std::string identifier(std::string_view name) {
  return '"' + absl::StrReplaceAll(std::string(name), {{"\"", "\"\""}}) + '"';
}

std::string version_4_uuid(std::uint64_t high, std::uint64_t low) {
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, high >> 16 & 0xffff,
                     high & 0xfff, 0x8000 | low >> 50, low & 0xffffffffffff);
}

bool is_utf8(std::string_view text) {
  return text.find('\0') == std::string_view::npos && utf8::is_valid(text);
}

bool matches_like(std::string_view text, std::string_view pattern) {
  std::size_t at = 0;
  std::size_t next = 0;
  // Where to try again if the latest % has taken too little.
  std::size_t retry_at = 0;
  std::size_t retry_next = 0;
  while (at < text.size()) {
    const bool more = next < pattern.size();
    const std::size_t literal = next + (more && pattern[next] == '\\' ? 1 : 0);
    if (more && literal == pattern.size()) {
      throw UnsupportedSql("a LIKE pattern that ends with a backslash", 0);
    }
    if (more && pattern[next] == '%') {
      retry_next = ++next;
      retry_at = at;
    } else if (more && pattern[next] == '_') {
      at = next_character(text, at);
      ++next;
    } else if (more && pattern[literal] == text[at]) {
      ++at;
      next = literal + 1;
    } else if (retry_next > 0) {
      at = retry_at = next_character(text, retry_at);
      next = retry_next;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('%', next) == std::string_view::npos;
}

}  // namespace lastseat::impl::pgsql

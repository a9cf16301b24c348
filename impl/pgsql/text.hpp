#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Text is UTF-8 in the "C" locale: it sorts by bytes, and only ASCII letters have a case.
namespace lastseat::impl::pgsql {

inline constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

std::string_view trimmed(std::string_view text);
std::string lowered(std::string_view text);
std::string raised(std::string_view text);
std::size_t count_characters(std::string_view text);
std::string_view first_characters(std::string_view text, std::size_t count);
// A name, quoted so that SQL reads it as written.
std::string identifier(std::string_view name);
std::string version_4_uuid(std::uint64_t high, std::uint64_t low);
bool is_utf8(std::string_view text);
bool matches_like(std::string_view text, std::string_view pattern);

template <typename Items, typename Write>
std::string separated(const Items& items, std::string_view separator, Write write) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += separator;
    text += write(item);
  }
  return text;
}

}  // namespace lastseat::impl::pgsql

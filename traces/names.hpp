#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "traces/trace.hpp"

// What stored files call each enumerator. Enumerators may move; these words may never change.
namespace lastseat::traces {

std::span<const std::string_view> names_for(Kind);
std::span<const std::string_view> names_for(Role);
std::span<const std::string_view> names_for(Route);
std::span<const std::string_view> names_for(Standing);
std::span<const std::string_view> names_for(Origin);
std::span<const std::string_view> names_for(Fault);
std::span<const std::string_view> names_for(Nature);
std::span<const std::string_view> names_for(TimeMode);
std::span<const std::string_view> names_for(RowChange::Write);

template <class Enum>
concept Named = requires(Enum value) { names_for(value); };

template <Named Enum>
std::string_view stored_name(Enum value) {
  return names_for(value)[static_cast<std::size_t>(value)];
}

template <Named Enum>
std::optional<Enum> from_stored_name(std::string_view name) {
  const std::span<const std::string_view> names = names_for(Enum{});
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (names[at] == name) return static_cast<Enum>(at);
  }
  return std::nullopt;
}

}  // namespace lastseat::traces

#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "impl/wire/bad_message.hpp"

namespace lastseat::impl::live {

// How an enumeration is spelled on the wire. A value is written with the first of its names.
template <class Enum, std::size_t Size>
struct WireNames {
  using Entry = std::pair<std::string_view, Enum>;

  std::string_view name(Enum value) const {
    return std::ranges::find(entries, value, &Entry::second)->first;
  }

  std::optional<Enum> find(std::string_view name) const {
    const auto* const entry = std::ranges::find(entries, name, &Entry::first);
    if (entry == entries.end()) return std::nullopt;
    return entry->second;
  }

  Enum at(std::string_view name) const {
    const std::optional<Enum> value = find(name);
    if (!value) throw BadMessage("unknown status \"" + std::string(name) + "\"");
    return *value;
  }

  std::array<Entry, Size> entries;
};

}  // namespace lastseat::impl::live

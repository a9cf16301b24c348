#pragma once

#include <cstdint>
#include <initializer_list>

#include "traces/event.hpp"

namespace lastseat::model {

class Kinds {
 public:
  constexpr Kinds() = default;
  constexpr Kinds(std::initializer_list<traces::Kind> kinds) {
    for (const traces::Kind kind : kinds) bits_ |= bit(kind);
  }

  constexpr bool contains(traces::Kind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr Kinds operator|(Kinds other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  static_assert(traces::kind_count <= 64);
  static constexpr std::uint64_t bit(traces::Kind kind) {
    return std::uint64_t{1} << static_cast<unsigned>(kind);
  }

  std::uint64_t bits_ = 0;
};

}  // namespace lastseat::model

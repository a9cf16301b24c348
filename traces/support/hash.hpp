#pragma once

#include <cstdint>

namespace lastseat::traces {

// Folds `value` into `hash`, in order. The finaliser is SplitMix64's, which is a bijection, so two
// values never collide under the same hash. Traces depend on these exact bits.
[[gnu::always_inline]] constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  std::uint64_t bits = hash * 0x9e3779b97f4a7c15 + value + 0x632be59bd9b4e019;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// The hash of a few integers or enumerators.
template <class... Values>
constexpr std::uint64_t hash_of(Values... values) {
  std::uint64_t hash = 0;
  ((hash = mix(hash, static_cast<std::uint64_t>(values))), ...);
  return hash;
}

}  // namespace lastseat::traces

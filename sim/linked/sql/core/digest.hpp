#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "impl/pgsql/types.hpp"

namespace lastseat::sim::sql {

class Digest {
 public:
  template <typename... Parts>
  explicit Digest(const Parts&... parts) {
    add(parts...);
  }

  template <typename... Parts>
  Digest& add(const Parts&... parts) {
    (mix(parts), ...);
    return *this;
  }

  std::uint64_t value() const { return state_; }

 private:
  // SplitMix64's finaliser.
  template <typename Number>
    requires std::is_integral_v<Number> || std::is_enum_v<Number>
  [[gnu::always_inline]] void mix(Number number) {
    std::uint64_t mixed = (state_ ^ static_cast<std::uint64_t>(number)) + 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    state_ = mixed ^ mixed >> 31;
  }

  void mix(const impl::Value& value) {
    mix(value.index());
    if (const auto* text = std::get_if<std::string>(&value)) {
      mix(impl::text_hash(impl::pgsql::is_marked(*text) ? impl::pgsql::significant_part(*text)
                                                        : *text));
    } else if (!impl::pgsql::is_null(value)) {
      mix(impl::pgsql::number_in(value));
    }
  }

  void mix(std::span<const impl::Value> values) {
    for (const impl::Value& value : values) mix(value);
  }

  std::uint64_t state_ = 0;
};

}  // namespace lastseat::sim::sql

#pragma once

#include <cstdint>
#include <string_view>

#include "impl/pgsql/functions.hpp"

namespace lastseat::impl::pgsql {

// PostgreSQL's numeric, up to 38 digits. Anything longer is refused.
struct Decimal {
  __extension__ using Digits = __int128;

  static Decimal parse(std::string_view text);
  // Of an integer, or of a value of this type.
  static Decimal of(const Value& value);

  Value value() const;
  // Halves go away from zero. A negative count rounds to tens, hundreds and so on.
  Decimal rounded(std::int64_t places) const;
  // As a column of type numeric(precision, places) stores it.
  Decimal fitted(std::int64_t precision, std::int64_t places) const;
  Value as_integer(Type type) const;

  Digits digits = 0;
  std::int64_t scale = 0;  // How many of them follow the point.
};

Decimal calculate(Function arithmetic, Decimal left, Decimal right);

}  // namespace lastseat::impl::pgsql

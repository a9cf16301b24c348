#pragma once

#include <span>
#include <string>
#include <string_view>

#include "impl/pgsql/functions.hpp"

// A range is held as the text that PostgreSQL prints for it, so equal ranges are equal texts.
namespace lastseat::impl::pgsql {

Type element_of(Type range);
std::string parse_range(std::string_view text, Type type);
// `type` is that of the range, whether it is the result or the first argument.
Value apply_to_range(Function function, std::span<const Value> arguments, Type type);

}  // namespace lastseat::impl::pgsql

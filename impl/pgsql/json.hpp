#pragma once

#include <string>
#include <string_view>

#include "impl/pgsql/types.hpp"

namespace lastseat::impl::pgsql {

// A json is kept as it was written, and a jsonb as PostgreSQL prints it.
std::string parse_json(std::string_view text, Type type);

}  // namespace lastseat::impl::pgsql

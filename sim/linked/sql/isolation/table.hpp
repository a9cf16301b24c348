#pragma once

#include <span>
#include <string>

namespace lastseat::sim::sql::isolation {

// Rows as libpq's PQprint lays them out, which measures in bytes and aligns by look, not by type.
std::string print_table(std::span<const std::string> columns, std::span<const std::string> cells);

}  // namespace lastseat::sim::sql::isolation

#pragma once

#include <vector>

#include "impl/ports/database.hpp"
#include "impl/service/service.hpp"

namespace lastseat::impl::live {

enum class DatabaseKind { sqlite, postgres };

// Runs those of `migrations` that the database has not had, all or none, and one server at a time.
// Throws std::runtime_error if it has had one that this version does not know.
Task<void> migrate(Database& database, DatabaseKind kind, const std::vector<Migration>& migrations);

}  // namespace lastseat::impl::live

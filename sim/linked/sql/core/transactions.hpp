#pragma once

#include <cstddef>
#include <string>

#include "sim/linked/sql/core/database.hpp"

namespace lastseat::sim::sql {

void begin_transaction(Database& database, Session& session);
void commit_transaction(Database& database, Session& session);
void abort_transaction(Database& database, Session& session);

void add_savepoint(Session& session, const std::string& name);
// Each takes a position in the session's levels.
void release_savepoint(Database& database, Session& session, std::size_t level);
void roll_back_to(Database& database, Session& session, std::size_t level);

// The current subtransaction's place in the order of transaction ids, given out on first use.
std::uint64_t take_rank(Database& database, Session& session);

Version& create_version(Database& database, Session& session, TableStore& table, Cells& values,
                        std::uint32_t command);
void delete_version(Database& database, Session& session, Version& version, std::uint32_t command);
// Undoes the latest create_version or delete_version.
void undo_last_write(Database& database, Session& session);

// As a failover to a standby that is behind does. Sequences keep their places.
void undo_commits_after(Database& database, std::uint64_t snapshot);

// Call after each turn of a session. Keeps what its snapshots can see, and prunes what none can.
void update_horizon(Database& database, Session& session);

}  // namespace lastseat::sim::sql

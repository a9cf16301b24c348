#include "sim/linked/sql/control.hpp"

#include <array>

#include "sim/linked/sql/core/transactions.hpp"

namespace lastseat::sim::sql {
namespace {

using pgsql::Command;
using pgsql::Deferral;

std::string outside_block(const std::string& command) {
  return command + " can only be used in transaction blocks";
}

void set_modes(Session& session, const pgsql::Statement& statement) {
  const auto require_start = [&](const std::string& mode, const char* nested) {
    if (session.levels.size() > 1 &&
        !(session.first_snapshot && mode.find("ISOLATION") != mode.npos))
      throw SqlError("25001", nested);
    if (session.first_snapshot) throw SqlError("25001", mode + " before any query");
  };
  const auto level =
      static_cast<pgsql::Isolation>(int{session.repeatable_read} + int{session.serializable});
  if (statement.isolation && statement.isolation != level) {
    require_start("SET TRANSACTION ISOLATION LEVEL must be called",
                  "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction");
    session.isolate(*statement.isolation);
  }
  if (statement.read_only == false && session.settings.read_only) {
    require_start("transaction read-write mode must be set",
                  "cannot set transaction read-write mode inside a read-only transaction");
  }
  session.settings.read_only = statement.read_only.value_or(session.settings.read_only);
  if (!statement.deferrable) return;
  require_start("SET TRANSACTION [NOT] DEFERRABLE must be called",
                "SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction");
  session.deferrable = *statement.deferrable;
}

void require_deferrable(const pgsql::Catalog& catalog, const std::string& name, bool to_defer) {
  bool found = false;
  const auto look = [&](const std::string& own, Deferral deferral) {
    if (own == name && to_defer && deferral == Deferral::never)
      throw SqlError("42809", "constraint " + in_quotes(name) + " is not deferrable");
    found = found || own == name;
  };
  for (const auto& table : catalog.tables) {
    if (!table) continue;
    for (const pgsql::Index& index : table->indexes)
      look(index.constraint ? index.name : "", index.deferral);
    for (const pgsql::ForeignKey& key : table->foreign_keys) look(key.name, key.deferral);
    for (const pgsql::Check& check : table->checks) look(check.name, Deferral::never);
  }
  if (!found) throw SqlError("42704", "constraint " + in_quotes(name) + " does not exist");
}

std::size_t savepoint_named(const Session& session, const std::string& name, const char* command) {
  if (session.block == Session::Block::single) throw SqlError("25P01", outside_block(command));
  for (std::size_t level = session.levels.size(); level > 1; --level) {
    if (session.levels[level - 1].name == name) return level - 1;
  }
  throw SqlError("3B001", "savepoint " + in_quotes(name) + " does not exist");
}

}  // namespace

void run_control(Database& database, Session& session, const pgsql::Statement& statement,
                 bool alone) {
  const bool in_block = session.block != Session::Block::single;
  const auto warn = [&](std::string_view message) { database.notify(session, "WARNING", message); };
  switch (statement.command) {
    case Command::begin:
      if (in_block) warn("there is already a transaction in progress");
      // This comes first so that an error in it ends the transaction instead of failing the block.
      set_modes(session, statement);
      session.block = Session::Block::open;
      return;
    case Command::commit:
    case Command::rollback:
      if (!in_block) warn("there is no transaction in progress");
      if (statement.command == Command::rollback || session.block == Session::Block::failed) {
        return abort_transaction(database, session);
      }
      // The backend commits it, as it does a lone statement's. An error then ends it for good.
      if (session.levels.size() > 1) release_savepoint(database, session, 1);
      session.block = Session::Block::single;
      return;
    case Command::savepoint:
      if (!in_block) throw SqlError("25P01", outside_block("SAVEPOINT"));
      return add_savepoint(session, statement.name);
    case Command::release:
      return release_savepoint(database, session,
                               savepoint_named(session, statement.name, "RELEASE SAVEPOINT"));
    case Command::rollback_to:
      roll_back_to(database, session,
                   savepoint_named(session, statement.name, "ROLLBACK TO SAVEPOINT"));
      session.block = Session::Block::open;
      return;
    case Command::set_transaction:
      if (!in_block && alone) warn(outside_block("SET TRANSACTION"));
      return set_modes(session, statement);
    case Command::set_constraints:
      if (!in_block && alone) warn(outside_block("SET CONSTRAINTS"));
      for (const std::string& name : statement.constraints) {
        if (!name.empty()) require_deferrable(database.catalog, name, *statement.deferrable);
        session.timings.push_back({name, *statement.deferrable, session.xid()});
      }
      return;
    default:
      if (statement.local && !in_block && alone) warn(outside_block("SET LOCAL"));
      session.settings.set(statement.name, statement.value, session.defaults);
      if (!statement.local) session.lasting.set(statement.name, statement.value, session.defaults);
  }
}

void require_writable(const pgsql::Statement& statement) {
  if (!statement.query) throw UnsupportedSql("DDL in a read-only transaction", 0);
  constexpr std::array writes = {"INSERT", "UPDATE", "DELETE"};
  constexpr std::array locks = {"KEY SHARE", "SHARE", "NO KEY UPDATE", "UPDATE"};
  if (statement.query->writes())
    throw read_only_error(writes.at(static_cast<std::size_t>(statement.query->kind) -
                                    static_cast<std::size_t>(Query::Kind::insert)));
  for (const Query& query : statement.arena->queries) {
    if (query.locks())
      throw read_only_error(std::string("SELECT FOR ") +
                            locks.at(static_cast<std::size_t>(query.row_locks[0].lock.mode)));
  }
  if (!statement.writing_with.empty()) throw read_only_error("SELECT");
}

void fail_transaction(Database& database, Session& session) {
  const bool in_block =
      session.block == Session::Block::open || session.block == Session::Block::failed;
  if (session.levels.size() > 1) {
    roll_back_to(database, session, session.levels.size() - 1);
  } else {
    abort_transaction(database, session);
  }
  if (in_block) session.block = Session::Block::failed;
}

}  // namespace lastseat::sim::sql

#include "sim/linked/sql/control.hpp"

#include "sim/linked/sql/core/transactions.hpp"

namespace lastseat::sim::sql {
namespace {

using pgsql::Command;

std::string outside_block(const std::string& command) {
  return command + " can only be used in transaction blocks";
}

void set_isolation(Session& session, std::optional<bool> repeatable_read) {
  if (!repeatable_read || *repeatable_read == session.repeatable_read) return;
  if (session.first_snapshot) {
    throw SqlError("25001", "SET TRANSACTION ISOLATION LEVEL must be called before any query");
  }
  if (session.levels.size() > 1) {
    throw SqlError("25001",
                   "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction");
  }
  session.repeatable_read = *repeatable_read;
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
      set_isolation(session, statement.repeatable_read);
      session.block = Session::Block::open;
      return;
    case Command::commit:
    case Command::rollback:
      if (!in_block) warn("there is no transaction in progress");
      if (statement.command == Command::rollback || session.block == Session::Block::failed) {
        return abort_transaction(database, session);
      }
      return commit_transaction(database, session);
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
      return set_isolation(session, statement.repeatable_read);
    default:
      if (statement.local && !in_block && alone) warn(outside_block("SET LOCAL"));
      session.settings.set(statement.name, statement.value, session.defaults);
      if (!statement.local) session.lasting.set(statement.name, statement.value, session.defaults);
  }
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

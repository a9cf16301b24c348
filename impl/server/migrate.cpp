#include "impl/server/migrate.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

namespace lastseat::impl::live {

namespace {

// On SQLite, BEGIN has taken the only write lock. The key is "lastseat" in ASCII.
Task<void> lock_history(Transaction& tx, DatabaseKind kind) {
  if (kind == DatabaseKind::postgres) {
    co_await tx.run("SET LOCAL lock_timeout = 0");
    co_await tx.run("SELECT pg_advisory_xact_lock(7809650172826575220)");
    // IF NOT EXISTS asks for the right to create a table even when there is nothing to create.
    const Result found = co_await tx.run("SELECT to_regclass('lastseat_migrations') IS NOT NULL");
    if (found.row().boolean(0)) co_return;
  }
  co_await tx.run("CREATE TABLE IF NOT EXISTS lastseat_migrations (name text PRIMARY KEY)");
}

Task<void> run_missing(Database& database, DatabaseKind kind,
                       const std::vector<Migration>& migrations) {
  Transaction tx = co_await database.begin();
  co_await lock_history(tx, kind);

  std::vector<std::string> known = known_migrations();
  for (const Migration& migration : migrations) known.push_back(migration.name);
  const Result history = co_await tx.run("SELECT name FROM lastseat_migrations");
  std::set<std::string> applied;
  for (const Row row : history.rows()) {
    if (std::ranges::count(known, row.text(0)) == 0) {
      throw std::runtime_error("the database has had the migration \"" + row.text(0) +
                               "\", so it belongs to a newer version of lastseat-server");
    }
    applied.insert(row.text(0));
  }

  for (const Migration& migration : migrations) {
    if (applied.contains(migration.name)) continue;
    for (const Sql& statement : migration.statements) co_await tx.run(statement);
    co_await tx.run("INSERT INTO lastseat_migrations (name) VALUES ($1)", migration.name);
  }
  co_await tx.commit();
}

}  // namespace

Task<void> migrate(Database& database, DatabaseKind kind,
                   const std::vector<Migration>& migrations) {
  try {
    co_await run_missing(database, kind, migrations);
  } catch (const SqlError& error) {
    if (error.sqlstate() != "42501") throw;
    throw std::runtime_error(std::string("this role cannot migrate the database (") + error.what() +
                             "); start the server once, with these flags, as the tables' owner");
  }
}

}  // namespace lastseat::impl::live

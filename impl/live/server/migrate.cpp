#include "impl/live/server/migrate.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>

namespace lastseat::impl::live {

Task<void> migrate(Database& database, DatabaseKind kind,
                   const std::vector<Migration>& migrations) {
  Transaction tx = co_await database.begin();
  // On SQLite, BEGIN has taken the only write lock. The key is "lastseat" in ASCII.
  if (kind == DatabaseKind::postgres) {
    co_await tx.run("SET LOCAL lock_timeout = 0");
    co_await tx.run("SELECT pg_advisory_xact_lock(7809650172826575220)");
  }
  co_await tx.run("CREATE TABLE IF NOT EXISTS lastseat_migrations (name text PRIMARY KEY)");

  const std::vector<std::string> known = known_migrations();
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

}  // namespace lastseat::impl::live

#include "sim/lockstep/table_snapshot.hpp"

#include <fmt/format.h>

namespace lastseat::sim::lockstep {
namespace {

constexpr const char* list_tables = R"(
  SELECT format('%I.%I', nspname, relname),
         (SELECT coalesce(string_agg(quote_ident(attname), ','), '') FROM pg_attribute
          WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''),
         pg_class.oid
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relkind = 'r' AND relpersistence <> 't'
    AND nspname NOT IN ('pg_catalog', 'information_schema')
  ORDER BY pg_class.oid)";

// An INFO reaches the client whatever it has asked to hear.
constexpr const char* create_teller = R"(
  CREATE SCHEMA lastseat;
  CREATE FUNCTION lastseat.tell() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    RAISE INFO USING ERRCODE = '{}',
      MESSAGE = json_build_array(TG_TABLE_NAME, to_json(OLD), to_json(NEW))::text;
    RETURN NULL;
  END $$)";

}  // namespace

TableSnapshot::TableSnapshot(PostgresServer& server, bool tell_changes) : server_(server) {
  server.query("SET statement_timeout = 0");
  if (tell_changes)
    server.query(fmt::format(fmt::runtime(create_teller), PostgresSession::row_change_code));
  std::vector<std::string> marks;
  for (const std::vector<std::string>& row : server.query(list_tables)) {
    const std::string& name = row.at(0);
    const std::string copy = fmt::format("pg_temp.lastseat_{}", tables_.size());
    marks.push_back(
        fmt::format("SELECT {}, concat(count(*), ' ', max(xmin::text::bigint), ' ', "
                    "pg_relation_size({})) FROM ONLY {}",
                    tables_.size(), row.at(2), name));
    Table& table = tables_.emplace_back(Table{name});
    if (!server.query(fmt::format("SELECT FROM ONLY {} LIMIT 1", name)).empty()) {
      server.query(fmt::format("CREATE TABLE {} AS SELECT {} FROM ONLY {}", copy, row.at(1), name));
      table.refill = fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE TABLE {};", name,
                                 row.at(1), copy);
    }
    if (tell_changes) {
      server.query(fmt::format(
          "CREATE TRIGGER lastseat_{} AFTER INSERT OR UPDATE OR DELETE ON {} FOR EACH ROW EXECUTE "
          "FUNCTION lastseat.tell()",
          tables_.size(), name));
    }
  }
  if (!marks.empty())
    server.query(fmt::format("PREPARE marks AS {}", fmt::join(marks, " UNION ALL ")));
}

std::vector<std::vector<std::string>> TableSnapshot::marks() {
  return tables_.empty() ? std::vector<std::vector<std::string>>() : server_.query("EXECUTE marks");
}

// Deleting is many times quicker than truncating. The vacuum then puts the rows in the same places
// every time, which decides the order of a scan.
void TableSnapshot::restore() {
  std::vector<std::string_view> written;
  std::string deletes;
  std::string refills;
  for (const std::vector<std::string>& row : marks()) {
    const Table& table = tables_.at(std::stoul(row.at(0)));
    if (table.mark == row.at(1)) continue;
    written.emplace_back(table.name);
    deletes += fmt::format("DELETE FROM ONLY {};", table.name);
    refills += table.refill;
  }
  if (written.empty()) return;
  // A replica fires no triggers, those of foreign keys included.
  server_.query("SET session_replication_role = replica;" + deletes);
  // Truncation would wait for a transaction that a driver has left open after a read.
  server_.query(fmt::format("VACUUM (TRUNCATE {}) {}", !server_.has_open_transactions(),
                            fmt::join(written, ", ")));
  server_.query(refills + "RESET session_replication_role");
  for (const std::vector<std::string>& row : marks())
    tables_.at(std::stoul(row.at(0))).mark = row.at(1);
}

}  // namespace lastseat::sim::lockstep

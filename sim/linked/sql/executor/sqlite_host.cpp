#include "sim/linked/sql/executor/sqlite_host.hpp"

#include <mutex>
#include <optional>

#include <sqlite3.h>

#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/scan.hpp"

namespace lastseat::sim::sql {
namespace {

constexpr int first_argument = static_cast<int>(pgsql::max_columns);
constexpr int max_arguments = 18;  // The scan's number, 15 keys and two bounds.

struct RowsTable : sqlite3_vtab {
  SqliteHost* host;
};

struct RowsCursor : sqlite3_vtab_cursor {
  const Query* query = nullptr;
  Keys keys;
  std::optional<Scan> scan;
  const Value* row = nullptr;
  // A version's address, or a row's number in its query. It is only ever handed back.
  sqlite3_int64 rowid = 0;

  SqliteHost& host() const { return *static_cast<RowsTable*>(pVtab)->host; }

  void start(std::span<sqlite3_value*> arguments) {
    Execution& execution = host().execution();
    const VirtualScan& wanted =
        execution.plan().scans.at(static_cast<std::size_t>(sqlite3_value_int(arguments[0])));
    query = wanted.query;
    rowid = -1;
    if (query) return;
    keys.clear();
    for (const Expr* key : wanted.path.keys) {
      keys.push_back(pgsql::read_value(arguments[keys.size() + 1], key->type));
    }
    scan.emplace(execution.database(), wanted.path, execution.snapshot(), keys);
  }

  void advance() {
    host().execution().spend();
    if (query) {
      row = host().execution().row_of(*query, static_cast<std::size_t>(++rowid));
      return;
    }
    const Version* version = scan->next();
    row = version ? version->values.data() : nullptr;
    rowid = reinterpret_cast<sqlite3_int64>(version);
  }
};

RowsCursor& as_rows(sqlite3_vtab_cursor* cursor) { return *static_cast<RowsCursor*>(cursor); }

int connect_rows(sqlite3* connection, void* host, int, const char* const*, sqlite3_vtab** table,
                 char**) {
  std::string schema = "CREATE TABLE x(c0";
  for (int at = 1; at < first_argument + max_arguments; ++at) {
    schema += ", c" + std::to_string(at) + (at < first_argument ? "" : " HIDDEN");
  }
  *table = new RowsTable{{}, static_cast<SqliteHost*>(host)};
  return sqlite3_declare_vtab(connection, (schema + ")").c_str());
}

// xBestIndex. The access path is already chosen, so this only accepts the call's arguments.
int accept_arguments(sqlite3_vtab*, sqlite3_index_info* info) {
  for (int at = 0; at < info->nConstraint; ++at) {
    const auto& constraint = info->aConstraint[at];
    if (constraint.iColumn < first_argument || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ)
      continue;
    if (constraint.usable == 0) return SQLITE_CONSTRAINT;
    info->aConstraintUsage[at] = {constraint.iColumn - first_argument + 1, 1};
  }
  info->estimatedCost = 1;
  info->estimatedRows = 1;
  return SQLITE_OK;
}

constexpr sqlite3_module rows_module = {
    .xConnect = connect_rows,
    .xBestIndex = accept_arguments,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<RowsTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new RowsCursor;
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &as_rows(cursor);
          return SQLITE_OK;
        },
    .xFilter =
        [](sqlite3_vtab_cursor* cursor, int, const char*, int count, sqlite3_value** arguments) {
          RowsCursor& rows = as_rows(cursor);
          const auto start = [&] {
            rows.start({arguments, static_cast<std::size_t>(count)});
            rows.advance();
          };
          return rows.host().bridge().attempt(start) ? SQLITE_OK : SQLITE_ERROR;
        },
    .xNext =
        [](sqlite3_vtab_cursor* cursor) {
          RowsCursor& rows = as_rows(cursor);
          return rows.host().bridge().attempt([&] { rows.advance(); }) ? SQLITE_OK : SQLITE_ERROR;
        },
    .xEof = [](sqlite3_vtab_cursor* cursor) { return as_rows(cursor).row ? 0 : 1; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          // Were SQLite to test an argument itself, every row would silently fail the test.
          if (column >= first_argument) return SQLITE_ERROR;
          pgsql::return_value(context, as_rows(cursor).row[column]);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* rowid) {
          *rowid = as_rows(cursor).rowid;
          return SQLITE_OK;
        },
};

sqlite3* open_connection() {
  // Memory statistics would take a global lock at every allocation.
  static std::once_flag configured;
  std::call_once(configured, [] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_initialize();
  });
  sqlite3* connection = nullptr;
  if (sqlite3_open_v2(":memory:", &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      nullptr) != SQLITE_OK) {
    sqlite3_close(connection);
    throw std::bad_alloc();
  }
  sqlite3_exec(connection, "PRAGMA temp_store = MEMORY", nullptr, nullptr, nullptr);
  return connection;
}

}  // namespace

void FinalizeStatement::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

SqliteHost::SqliteHost()
    : connection_(open_connection(), sqlite3_close_v2),
      bridge_(connection_.get(),
              [this](Function function, std::span<const Value> arguments, pgsql::Type) {
                return execution_->ask(function, arguments);
              }) {
  sqlite3_create_module(connection_.get(), "engine_rows", &rows_module, this);
  // Numerics and padded texts compare by their values.
  sqlite3_create_collation(
      connection_.get(), "BINARY", SQLITE_UTF8, nullptr,
      [](void*, int left_size, const void* left, int right_size, const void* right) {
        return pgsql::compare_texts(
            {static_cast<const char*>(left), static_cast<std::size_t>(left_size)},
            {static_cast<const char*>(right), static_cast<std::size_t>(right_size)});
      });
  // Otherwise a statement could be planned again for the values bound to it.
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_ENABLE_QPSG, 1, nullptr);
}

std::unique_ptr<sqlite3_stmt, FinalizeStatement> SqliteHost::prepare(const std::string& sql,
                                                                     std::size_t offset) {
  sqlite3_stmt* statement = nullptr;
  const int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr);
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status != SQLITE_OK) {
    throw UnsupportedSql(
        std::string("this query (SQLite: ") + sqlite3_errmsg(connection_.get()) + ")", offset);
  }
  return {statement, {}};
}

Cells SqliteHost::run(Execution& execution, const Block& block,
                      std::span<const pgsql::Type> types) {
  execution_ = &execution;
  sqlite3_stmt* statement = block.sqlite.get();
  for (int position = 1; const Expr* binding : block.bindings) {
    pgsql::bind_value(statement, position++, execution.given(*binding));
  }
  Cells cells;
  int status = SQLITE_ROW;
  bridge_.attempt([&] {
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      execution.spend();
      for (int column = 0; const pgsql::Type type : types) {
        cells.push_back(pgsql::read_column(statement, column++, type));
      }
    }
  });
  const std::string message = status == SQLITE_DONE ? "" : sqlite3_errmsg(connection_.get());
  sqlite3_reset(statement);
  bridge_.rethrow();
  if (status == SQLITE_NOMEM) throw std::bad_alloc();
  if (status != SQLITE_DONE) throw UnsupportedSql("this query (SQLite: " + message + ")", 0);
  return cells;
}

}  // namespace lastseat::sim::sql

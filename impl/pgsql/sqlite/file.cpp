#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <sqlite3.h>

#include "impl/pgsql/parsed_sql.hpp"
#include "impl/pgsql/sqlite/bridge.hpp"
#include "impl/pgsql/sqlite/file_translator.hpp"
#include "impl/pgsql/sqlite_file.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

constexpr int file_format = 1;
constexpr int pages_between_checkpoints = 1000;  // SQLite's own default.

using Handle = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Compiled = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

Handle open_file(const std::string& path) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Handle handle(opened, sqlite3_close_v2);
  if (status != SQLITE_OK) throw std::runtime_error(path + ": " + sqlite3_errstr(status));
  return handle;
}

const char* sqlstate_of(int code) {
  switch (code) {
    case SQLITE_CONSTRAINT_UNIQUE:
    case SQLITE_CONSTRAINT_PRIMARYKEY: return "23505";
    case SQLITE_CONSTRAINT_CHECK: return "23514";
    case SQLITE_CONSTRAINT_NOTNULL: return "23502";
    case SQLITE_CONSTRAINT_TRIGGER:
    case SQLITE_CONSTRAINT_FOREIGNKEY: return "23503";
    case SQLITE_FULL: return "53100";
    default:
      return (code & 0xff) == SQLITE_BUSY || (code & 0xff) == SQLITE_LOCKED ? "55P03" : "58030";
  }
}

std::string random_uuid() {
  std::array<std::uint64_t, 2> bits{};
  sqlite3_randomness(sizeof bits, bits.data());
  return version_4_uuid(bits[0], bits[1]);
}

}  // namespace

class SqliteFile::Connection {
 public:
  Connection(const std::string& path, std::function<Instant()> clock, Duration patience)
      : handle_(open_file(path)),
        clock_(std::move(clock)),
        bridge_(handle_.get(), [this](Function function, std::span<const Value> arguments, Type) {
          return ask(function, arguments);
        }) {
    sqlite3_busy_timeout(handle(), static_cast<int>(patience.count() / 1000));
    try {
      set_up(patience);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + ": " + error.what());
    }
  }

  sqlite3* handle() const { return handle_.get(); }
  bool in_transaction() const { return in_block_; }

  Result execute(const Sql& sql, std::span<const Value> parameters) {
    try {
      Text& text = prepare(sql);
      Result result;
      for (std::size_t index = 0; index < text.parsed.size(); ++index) {
        result = run_statement(text, index, parameters);
      }
      if (!in_block_) end("COMMIT");
      return result;
    } catch (const SqlError& error) {
      fail();
      return {.failure = error.failure()};
    } catch (...) {
      fail();
      throw;
    }
  }

  bool only_reads(const Sql& sql, std::span<const Value> parameters) {
    try {
      Text& text = prepare(sql);
      return text.parsed.size() == 1 && text.parsed.command(0) == Command::query &&
             plan(text, 0, parameters).only_reads;
    } catch (const SqlError&) {
      return false;
    }
  }

 private:
  struct Plan {
    Compiled compiled{nullptr, sqlite3_finalize};
    std::vector<Type> columns;
    bool writes = false;
    bool only_reads = false;
  };

  struct Text {
    ParsedSql parsed;
    std::map<std::pair<std::size_t, std::vector<Type>>, Plan> plans;

    explicit Text(std::string_view text) : parsed(text) {}
  };

  // The switch upgrades a read lock, so SQLite fails it at once if another process is writing.
  void start_log(Duration patience) {
    constexpr std::chrono::milliseconds pause(10);
    for (;; patience -= pause) {
      const int status = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", {}, {}, {});
      if (status == SQLITE_OK) return;
      if (status != SQLITE_BUSY || patience < pause) raise();
      sqlite3_sleep(pause.count());
    }
  }

  void set_up(Duration patience) {
    const std::int64_t format =
        internal("PRAGMA user_version", {}, {Type::bigint}).row().integer(0);
    if (format > file_format)
      throw std::runtime_error("the file is from a newer version of lastseat");
    start_log(patience);
    script("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    // In place of SQLite's automatic checkpoint.
    sqlite3_wal_hook(
        handle(),
        [](void* due, sqlite3* /*handle*/, const char* /*schema*/, int pages) {
          *static_cast<bool*>(due) = pages >= pages_between_checkpoints;
          return SQLITE_OK;
        },
        &checkpoint_due_);
    if (format == 0) {
      script(fmt::format(
          "BEGIN IMMEDIATE;"
          "CREATE TABLE IF NOT EXISTS pg_ddl (id INTEGER PRIMARY KEY, script TEXT, statement "
          "INTEGER);"
          "CREATE TABLE IF NOT EXISTS pg_sequences (id INTEGER PRIMARY KEY, last INTEGER);"
          "PRAGMA user_version = {}; COMMIT",
          file_format));
    }
    learn_schema();
  }

  [[noreturn]] void raise() {
    bridge_.rethrow();
    throw SqlError(sqlstate_of(sqlite3_extended_errcode(handle())), sqlite3_errmsg(handle()));
  }

  void script(const std::string& sql) {
    if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) raise();
  }

  Compiled compile(const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    const int status = sqlite3_prepare_v2(handle(), sql.c_str(), -1, &statement, nullptr);
    if (status == SQLITE_ERROR) {
      throw UnsupportedSql(fmt::format("on SQLite, this statement ({})", sqlite3_errmsg(handle())),
                           0);
    }
    if (status != SQLITE_OK) raise();
    return {statement, sqlite3_finalize};
  }

  Result step(sqlite3_stmt* statement, std::span<const Value> parameters,
              std::span<const Type> columns) {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> in_use(statement, sqlite3_reset);
    for (int position = 1; const Value& value : parameters)
      bind_value(statement, position++, value);
    Result result{.column_count = columns.size()};
    for (int status = 0; (status = sqlite3_step(statement)) != SQLITE_DONE; ++result.affected) {
      if (status != SQLITE_ROW) raise();
      for (int at = 0; const Type type : columns)
        result.cells.push_back(read_column(statement, at++, type));
    }
    return result;
  }

  Result internal(std::string_view sql, const std::vector<Value>& parameters = {},
                  const std::vector<Type>& columns = {}) {
    auto found = internals_.find(sql);
    if (found == internals_.end()) found = internals_.emplace(sql, compile(std::string(sql))).first;
    return step(found->second.get(), parameters, columns);
  }

  // Catches up with DDL that any connection has committed, and says whether there was some.
  bool learn_schema() {
    const Result found = internal("SELECT script, statement FROM pg_ddl WHERE id > ?1 ORDER BY id",
                                  {ddl_known_}, {Type::text, Type::bigint});
    for (const Row& row : found.rows()) {
      const auto index = static_cast<std::size_t>(row.integer(1));
      catalog_ = ParsedSql(row.text(0)).bind(index, catalog_, {}).catalog.value_or(catalog_);
      ++ddl_known_;
    }
    if (found.empty()) return false;
    for (auto& [sql, text] : texts_) text.plans.clear();
    return true;
  }

  Text& prepare(const Sql& sql) {
    const auto found = texts_.find(sql.text());
    if (found != texts_.end()) return found->second;
    if (texts_.size() == 4096) texts_.clear();
    return texts_.try_emplace(std::string(sql.text()), sql.text()).first->second;
  }

  const Plan& plan(Text& text, std::size_t index, std::span<const Value> parameters) {
    std::pair<std::size_t, std::vector<Type>> key(index, parameters.size());
    std::ranges::transform(parameters, key.second.begin(), type_of);
    if (const auto found = text.plans.find(key); found != text.plans.end()) return found->second;
    learn_schema();
    const Statement statement = text.parsed.bind(index, catalog_, key.second);
    if (!statement.writing_with.empty()) {
      throw UnsupportedSql("on SQLite, a write inside WITH", statement.writing_with[0]->offset);
    }
    const Query& query = *statement.query;
    const bool draws = std::ranges::any_of(statement.arena->expressions, [](const Expr& part) {
      return part.calls(Function::next_value);
    });
    Plan made{compile(FileTranslator().statement(query)), query.types, query.writes(),
              !query.writes() && !draws};
    return text.plans[key] = std::move(made);
  }

  Result run_statement(Text& text, std::size_t index, std::span<const Value> parameters) {
    const Command command = text.parsed.command(index);
    if (command == Command::commit || command == Command::rollback) {
      in_block_ = false;
      end(std::exchange(failed_, false) || command == Command::rollback ? "ROLLBACK" : "COMMIT");
      return {};
    }
    if (failed_ && command != Command::rollback_to) throw transaction_aborted();
    if (command == Command::begin || command == Command::define || text.parsed.size() > 1) begin();
    statement_began_ = clock_();
    if (command == Command::query) {
      const Plan* planned = &plan(text, index, parameters);
      if (!planned->only_reads && begin()) planned = &plan(text, index, parameters);
      Result result = step(planned->compiled.get(), parameters, planned->columns);
      if (planned->writes) result.affected = sqlite3_changes64(handle());
      return result;
    }
    const Statement statement = text.parsed.bind(index, catalog_, {});
    if (statement.catalog) define(*statement.catalog, text.parsed, index);
    if (command == Command::savepoint) script("SAVEPOINT " + identifier(statement.name));
    if (command == Command::release) script("RELEASE " + identifier(statement.name));
    if (command == Command::rollback_to) {
      script("ROLLBACK TO " + identifier(statement.name));
      failed_ = false;
      forget_undone_schema();
    }
    in_block_ = in_block_ || command == Command::begin;
    return {};
  }

  void define(const Catalog& next, const ParsedSql& source, std::size_t index) {
    defined_ = true;
    script(FileTranslator().migration(catalog_, next));
    internal("INSERT INTO pg_ddl (script, statement) VALUES (?1, ?2)",
             {source.text(), static_cast<std::int64_t>(index)});
    learn_schema();
  }

  // Before 3.51.3, a checkpoint that runs while another connection restarts the log can lose
  // transactions (https://sqlite.org/wal.html#walresetbug). So this connection holds the write lock
  // while a second one checkpoints. If that fails, the next commit makes it due again.
  void checkpoint() {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(sqlite3_db_filename(handle(), "main"), &opened, SQLITE_OPEN_READWRITE, {});
    const Handle second(opened, sqlite3_close_v2);
    if (status != SQLITE_OK) return;
    internal("BEGIN IMMEDIATE");
    sqlite3_exec(second.get(), "PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(PASSIVE)", {}, {},
                 {});
    internal("ROLLBACK");
  }

  // Says whether it found the schema changed.
  bool begin() {
    if (sqlite3_get_autocommit(handle()) == 0) return false;
    if (std::exchange(checkpoint_due_, false)) checkpoint();
    internal("BEGIN IMMEDIATE");
    began_ = statement_began_ = clock_();
    return learn_schema();
  }

  void end(std::string_view command) {
    if (sqlite3_get_autocommit(handle()) == 0) internal(command);
    if (command == "ROLLBACK") forget_undone_schema();
    defined_ = false;
  }

  void forget_undone_schema() {
    if (!defined_) return;
    catalog_ = {};
    ddl_known_ = 0;
    for (auto& [sql, text] : texts_) text.plans.clear();
    learn_schema();
  }

  void fail() {
    failed_ = in_block_;
    if (!in_block_) end("ROLLBACK");
  }

  Value ask(Function function, std::span<const Value> arguments) {
    const bool within = sqlite3_get_autocommit(handle()) == 0;
    switch (function) {
      case Function::transaction_time: return within ? began_ : statement_began_;
      case Function::statement_time: return statement_began_;
      case Function::clock_time: return clock_();
      case Function::random_uuid: return random_uuid();
      case Function::set_config: return arguments[1];
      case Function::try_advisory_lock: return true;
      case Function::next_value: {
        const Sequence& sequence =
            *catalog_.sequences.at(static_cast<std::size_t>(number_in(arguments[0])));
        const Result drawn = internal(
            "INSERT INTO pg_sequences VALUES (?1, ?2) ON CONFLICT DO UPDATE SET last = last + ?3 "
            "RETURNING last",
            {arguments[0], sequence.start, sequence.increment}, {Type::bigint});
        if (drawn.row().integer(0) > sequence.last) throw sequence.exhausted();
        return drawn.cells[0];
      }
      default: return std::string();
    }
  }

  Handle handle_;
  std::function<Instant()> clock_;
  SqliteBridge bridge_;
  Catalog catalog_;
  std::int64_t ddl_known_ = 0;
  std::map<std::string, Text, std::less<>> texts_;
  std::map<std::string_view, Compiled> internals_;
  Instant began_;
  Instant statement_began_;
  bool in_block_ = false;
  bool failed_ = false;
  bool defined_ = false;
  bool checkpoint_due_ = false;
};

SqliteFile::SqliteFile(const std::string& path, std::function<Instant()> clock, Duration patience)
    : connection_(std::make_unique<Connection>(path, std::move(clock), patience)) {}

SqliteFile::~SqliteFile() = default;

Result SqliteFile::execute(const Sql& sql, std::span<const Value> parameters) {
  return connection_->execute(sql, parameters);
}

bool SqliteFile::only_reads(const Sql& sql, std::span<const Value> parameters) {
  return connection_->only_reads(sql, parameters);
}

bool SqliteFile::in_transaction() const { return connection_->in_transaction(); }

}  // namespace lastseat::impl::pgsql

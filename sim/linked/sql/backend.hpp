#pragma once

#include <exception>
#include <optional>
#include <span>
#include <vector>

#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/foreign_keys.hpp"
#include "sim/linked/sql/executor/sqlite_host.hpp"
#include "sim/linked/sql/plan_cache.hpp"

namespace lastseat::sim::sql {

struct Server {
  Database database;
  SqliteHost sqlite;
  ForeignKeys foreign_keys;
  PlanCache plans;
  ExecutorContext context{database, sqlite, foreign_keys};
  std::uint64_t edition = 0;  // Of the schema. It never repeats.
  bool days_mentioned = false;
};

// Serves one session, as a PostgreSQL backend does: it takes a text through its statements, and
// turns errors into failed transactions.
class Backend {
 public:
  Backend(Server& server, SessionId id) : server_(server), database_(server.database) {
    session_.id = id;
  }

  Session& session() { return session_; }

  void connect(const SessionSettings& settings);
  void disconnect();
  std::optional<impl::Result> execute(const impl::Sql& sql, std::span<const Value> parameters);
  std::optional<impl::Result> resume();
  std::optional<impl::Instant> deadline() const;
  std::optional<impl::Result> expire();
  impl::Result cancel();

 private:
  std::optional<impl::Result> proceed();
  void start_statement();
  Task<Done> run_plan();
  Task<Done> await_safe_snapshot();
  bool ends_transaction() const;
  Task<Done> conclude_statement();
  void show_rows();
  void abandon();
  impl::Result fail(const SqlError& error);
  impl::Result fail(const std::exception_ptr& error);
  void end_turn();

  Server& server_;
  Database& database_;
  Session session_;

  Prepared* prepared_ = nullptr;
  std::size_t index_ = 0;  // Of the statement in its text.
  const Plan* plan_ = nullptr;
  impl::Result result_;
  std::vector<PendingCheck> checks_;
  Task<Done> task_;
};

}  // namespace lastseat::sim::sql

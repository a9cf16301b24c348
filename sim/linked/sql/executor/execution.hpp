#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "sim/linked/sql/core/row_locks.hpp"
#include "sim/linked/sql/core/task.hpp"
#include "sim/linked/sql/executor/plan.hpp"

namespace lastseat::sim::sql {

class ForeignKeys;

// The state that all statements of one engine share.
struct ExecutorContext {
  Database& database;
  SqliteHost& sqlite;
  ForeignKeys& foreign_keys;
  // Rows that the present call may still handle before it is refused as too large.
  std::uint64_t budget = never;
};

// One run of one plan, on one snapshot. Each group of members has a file of its own.
class Execution {
 public:
  // A foreign key's own queries may have to see what the transaction's snapshot cannot.
  enum class View : std::uint8_t { usual, latest };

  Execution(ExecutorContext& context, Session& session, const Plan& plan,
            std::span<const Value> parameters, std::vector<PendingCheck>& checks,
            View view = View::usual);
  ~Execution();
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  // Leaves the foreign keys' checks pending.
  Task<Done> run(impl::Result& result);  // select.cpp
  void change_schema();                  // schema.cpp

  // For SQLite's callbacks.
  const Plan& plan() const { return plan_; }
  const Database& database() const { return database_; }
  const Snapshot& snapshot() const { return snapshot_; }
  const Value& given(const Expr& column_or_parameter) const;
  const Value* row_of(const Query& query, std::size_t number);
  Value ask(Function function, std::span<const Value> arguments);
  void spend();

 private:
  using Versions = boost::container::small_vector<Version*, 8>;

  // A source's current row. A null version is a query's row, or an outer join's missing one.
  struct Current {
    const Value* values = nullptr;
    Version* version = nullptr;
  };

  // A query's rows so far. It is run no further than its readers need.
  struct Relation {
    std::vector<Cells> rows;
    Cells next;
    Stream producer;
    bool started = false;
    bool finished = false;
    bool sorted = false;
  };

  // evaluate.cpp
  const Value& look(const Expr& expr, Value& scratch);
  Value evaluate(const Expr& expr);
  bool holds(const Expr& condition);
  Value evaluate_call(const Expr& expr);
  Value evaluate_logic(const Expr& expr);
  Value evaluate_list(const Expr& expr);
  Value answer(const Expr& subquery);
  Value is_among(const Expr& subquery);
  Task<bool> read_for(const Expr& subquery);
  // These four may wait.
  Task<Value> compute(const Expr& expr);
  Task<Value> compute_logic(const Expr& expr);
  Task<Done> project(const Exprs& values, Cells& row);
  Task<bool> passes(const Block& block);
  Task<Done> project_waiting(const Exprs& values, Cells& row);
  Task<bool> passes_waiting(const Block& block);

  // environment.cpp
  Value draw_from(std::size_t sequence);
  Value make_uuid();
  Value unlock_advisory(std::span<const Value> arguments);
  Value unlock_all_advisory();
  Task<Value> ask_waiting(Function function, const Cells& arguments);

  // select.cpp: these streams put each row of a query in `row`.
  Stream produce(const Query& query, Cells& row);
  Stream select(const Query& query, Cells& row);
  Stream combined(const Query& query, Cells& row);
  Stream listed(const Query& query, Cells& row);
  Stream series(const Query& query, Cells& row);
  Relation& relation(const Query& query);
  Task<bool> fill(const Query& query, std::size_t count);
  Task<bool> fill_further(const Query& query, std::size_t count);
  Task<Done> fill_inputs(const Query& query);
  Task<bool> lock_rows(const Query& query, Cells& row);
  Task<bool> still_matches(const Query& query, std::span<const Current> before);

  // matches.cpp: these streams set the current row of each of a query's sources.
  Stream matches(const Query& query);
  Stream table_matches(const Query& query);
  Stream query_matches(const Query& query);
  Stream looped_matches(const Query& query);
  void run_loops(const Query& query, std::span<const JoinLoop> loops, Versions& found);
  Stream joined_matches(const Query& query);
  Stream sorted_matches(const Query& query);
  Stream matches_to_lock(const Query& query);
  Stream matches_either_way(const Query& query);
  void set_row(std::size_t source, Version* version);

  // modify.cpp and constraints.cpp
  Stream modify(const Query& query, Cells& row);
  Task<Version*> insert_row(const Query& query, Cells& values);
  Task<Version*> change_row(const Query& query, Cells& values);
  Task<bool> resolve_conflict(const Query& query, Version*& rival, const Cells& proposed);
  Task<LockResult> update_version(const Query& query, Version*& version, Cells& values);
  Task<LockResult> remove_version(Version& version);
  void announce(Version* before, Version* after);
  void validate(const TableStore& table, Cells& values);
  bool belongs_in(const TableStore& table, std::size_t index, const Cells& values);
  Task<bool> link(Version& version, Version* predecessor, std::span<const std::size_t> arbiters);
  void before_overwriting(const Version& version) const;

  // schema.cpp
  void rebuild(TableStore& table, std::shared_ptr<const pgsql::Table> definition);

  ExecutorContext& context_;
  Database& database_;
  Session& session_;
  const Plan& plan_;
  std::span<const Value> parameters_;
  std::vector<PendingCheck>& checks_;
  std::vector<PendingCheck> rechecks_;  // Of the row being written. They follow its foreign keys.
  View view_;
  Snapshot snapshot_;
  RowLocks locks_;
  boost::container::small_vector<Current, 6> current_;  // By source.
  LockMode update_mode_ = LockMode::update;             // What the last update needed.
  std::vector<Relation> relations_;                     // By query; empty until needed.
};

SqlError violation_of(const pgsql::Index& constraint);
SqlError serialization_failure(LockResult outcome = LockResult::updated);

}  // namespace lastseat::sim::sql

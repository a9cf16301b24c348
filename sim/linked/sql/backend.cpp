#include "sim/linked/sql/backend.hpp"

#include <stdexcept>
#include <utility>

#include "sim/linked/sql/control.hpp"
#include "sim/linked/sql/core/locks.hpp"
#include "sim/linked/sql/core/transactions.hpp"
#include "sim/linked/sql/executor/pending_checks.hpp"

namespace lastseat::sim::sql {
namespace {

// An interval is one length here, but PostgreSQL keeps its days apart and prints them so.
void check_printable(const Expr* source, const Value& value, bool days_mentioned) {
  const auto* length = std::get_if<impl::Duration>(&value);
  if (!length || (!days_mentioned && std::chrono::abs(*length) < std::chrono::days(1))) return;
  if (source->calls(Function::subtract) && is_time(source->arguments[0]->type)) return;
  throw UnsupportedSql("printing an interval that may count days", source->offset);
}

}  // namespace

void Backend::connect(const SessionSettings& settings) {
  session_.connected = true;
  session_.terminated = false;
  session_.rank = 0;
  session_.defaults = {.lock_timeout = settings.lock_timeout,
                       .idle_timeout = settings.idle_in_transaction_timeout};
  session_.settings = session_.lasting = session_.defaults;
}

void Backend::disconnect() {
  if (!std::exchange(session_.connected, false)) return;
  abandon();
  abort_transaction(database_, session_);
  release_advisory_locks(database_, session_, 0);
  session_.footprint.clear();
  end_turn();
}

std::optional<impl::Result> Backend::execute(const impl::Sql& sql,
                                             std::span<const Value> parameters) {
  if (!session_.connected || session_.busy)
    throw std::logic_error("the session is closed or waiting");
  if (session_.terminated) {
    return impl::Result{.failure = {{"08006", "server closed the connection unexpectedly"}}};
  }
  if (database_.schema_in_doubt) {
    throw UnsupportedSql("going on after a change of schema was rolled back", 0);
  }
  database_.accesses.used_schema(false);
  session_.busy = true;
  session_.last_active = database_.now;
  session_.parameters.assign(parameters.begin(), parameters.end());
  session_.trail = Digest(sql.hash());
  result_ = {};
  index_ = 0;
  try {
    prepared_ = &server_.plans.prepare(sql, database_);
    if (prepared_->parsed_sql().size() > 0) start_statement();
  } catch (...) {
    return fail(std::current_exception());
  }
  return proceed();
}

std::optional<impl::Result> Backend::resume() {
  if (!session_.suspended || session_.wait.what != Wait::For::nothing) {
    throw std::logic_error("the session has not been woken");
  }
  std::erase(database_.woken, &session_);
  database_.accesses.used_waits();
  // The resumed statement may use any resource that it held or waited for, so report them all.
  database_.accesses.released(session_);
  std::exchange(session_.suspended, nullptr).resume();
  return proceed();
}

// Sees how the running statement stands, and runs those after it.
std::optional<impl::Result> Backend::proceed() {
  try {
    while (task_.ready() && index_ < prepared_->parsed_sql().size()) {
      task_ = Task<Done>();
      if (ends_transaction()) commit_transaction(database_, session_);
      if (database_.client_listener) show_rows();
      if (++index_ < prepared_->parsed_sql().size()) start_statement();
    }
  } catch (...) {
    halting_error = std::current_exception();
  }
  if (halting_error) return fail(std::exchange(halting_error, nullptr));
  if (!task_.ready()) {
    update_horizon(database_, session_);
    return std::nullopt;
  }
  end_turn();
  for (Value& cell : result_.cells) {
    auto* const text = std::get_if<std::string>(&cell);
    if (text && pgsql::is_marked(*text)) text->erase(0, 1);
  }
  return std::move(result_);
}

void Backend::start_statement() {
  using pgsql::Command;
  const Command command = prepared_->parsed_sql().command(index_);
  if (session_.block == Session::Block::none) begin_transaction(database_, session_);
  if (session_.block == Session::Block::failed && command != Command::commit &&
      command != Command::rollback && command != Command::rollback_to) {
    throw pgsql::transaction_aborted();
  }
  const bool reads = command == Command::query || command == Command::define;
  if (reads && database_.schema_changer && database_.schema_changer != &session_) {
    throw UnsupportedSql("a query while another transaction is changing the schema", 0);
  }
  if (reads && !session_.first_snapshot) {
    session_.first_snapshot = database_.commits;
    if (session_.serializable) database_.conflicts.begin(session_);
  }
  session_.statement_deadline.reset();
  if (session_.settings.statement_timeout.count() > 0) {
    session_.statement_deadline = database_.now + session_.settings.statement_timeout;
  }
  session_.trail.add(index_);
  plan_ = &prepared_->plan(server_.context, server_.edition, index_, session_.parameters);
  const pgsql::Statement& statement = plan_->statement;
  if (statement.mentions_days) server_.days_mentioned = true;
  for (const std::string& notice : statement.notices) database_.notify(session_, "NOTICE", notice);
  if (index_ > 0) result_ = {};
  if (!reads) run_control(database_, session_, statement, prepared_->parsed_sql().size() == 1);
  if (reads && session_.settings.read_only) require_writable(statement);
  if (!reads && !session_.serial && session_.deferred.empty()) return;
  task_ = reads ? run_plan() : conclude_statement();
  task_.advance();
}

bool Backend::ends_transaction() const {
  const pgsql::ParsedSql& text = prepared_->parsed_sql();
  return session_.block == Session::Block::single &&
         (index_ + 1 == text.size() || text.command(index_) == pgsql::Command::commit);
}

// All that can still fail or wait before the statement's answer is sent.
Task<Done> Backend::conclude_statement() {
  const bool commits = ends_transaction();
  if (commits || plan_->statement.command == pgsql::Command::set_constraints)
    co_await run_deferred_checks(server_.context, session_, commits);
  if (commits && session_.serial) database_.conflicts.prepare_commit(*session_.serial);
  co_return Done{};
}

// A read-only transaction can put off its start until no anomaly can involve it.
Task<Done> Backend::await_safe_snapshot() {
  ConflictGraph& graph = database_.conflicts;
  for (;;) {
    if (graph.is_unsafe(*session_.serial)) {
      graph.end(session_, never);
      session_.first_snapshot = database_.commits;
      graph.begin(session_);
    }
    Session* const threat = graph.threat_to(*session_.serial);
    if (!threat) break;
    const Xid whole{threat, threat->first_serial};
    co_await wait_for_transaction(database_, session_, whole);
  }
  graph.end(session_, never);
  co_return Done{};
}

Task<Done> Backend::run_plan() {
  if (session_.deferrable && session_.serial && session_.serial->read_only)
    co_await await_safe_snapshot();
  checks_.clear();
  Execution execution(server_.context, session_, *plan_, session_.parameters, checks_);
  if (plan_->statement.query) {
    co_await execution.run(result_);
  } else if (plan_->statement.catalog) {
    ++server_.edition;
    execution.change_schema();
  }
  if (!checks_.empty())
    co_await run_checks(server_.context, session_, checks_, plan_->statement.query != nullptr);
  if (session_.serial || !session_.deferred.empty()) co_await conclude_statement();
  co_return Done{};
}

void Backend::show_rows() {
  if (result_.column_count == 0) return database_.client_listener->finished(session_.id, {}, {});
  const Query& query = *plan_->statement.query;
  std::vector<std::string> cells;
  for (const Value& value : result_.cells) {
    const std::size_t column = cells.size() % result_.column_count;
    check_printable(query.targets[column], value, server_.days_mentioned);
    cells.push_back(format_value(value, query.types[column]));
  }
  database_.client_listener->finished(session_.id, query.names, cells);
}

void Backend::abandon() {
  task_ = Task<Done>();
  session_.suspended = nullptr;
  stop_waiting(database_, session_);
}

impl::Result Backend::fail(const SqlError& error) {
  abandon();
  fail_transaction(database_, session_);
  end_turn();
  return {.failure = error.failure()};
}

impl::Result Backend::fail(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const SqlError& known) {
    return fail(known);
  } catch (const UnsupportedSql& refusal) {
    const bool parsed = prepared_ && index_ < prepared_->parsed_sql().size();
    const std::size_t offset =
        refusal.offset() == 0 && parsed ? prepared_->parsed_sql().offset(index_) : refusal.offset();
    fail(SqlError("0A000", refusal.what()));
    throw pgsql::located(refusal, offset);
  } catch (...) {
    fail(SqlError("XX000", "internal error"));
    throw;
  }
}

impl::Result Backend::cancel() {
  if (!session_.busy) throw std::logic_error("the session has nothing to cancel");
  return fail({"57014", "canceling statement due to user request"});
}

void Backend::end_turn() {
  session_.busy = false;
  session_.last_active = database_.now;
  prepared_ = nullptr;
  update_horizon(database_, session_);
}

std::optional<impl::Instant> Backend::deadline() const {
  if (!session_.busy) {
    const impl::Duration allowed = session_.settings.idle_timeout;
    if (session_.block == Session::Block::none || allowed.count() == 0) return std::nullopt;
    return session_.last_active + allowed;
  }
  std::optional<impl::Instant> first;
  if (session_.wait.what == Wait::For::nothing) return first;
  for (const auto& due :
       {session_.wait.deadlock_check, session_.wait.end, session_.statement_deadline}) {
    if (due && (!first || *due < *first)) first = due;
  }
  return first;
}

std::optional<impl::Result> Backend::expire() {
  const std::optional<impl::Instant> due = deadline();
  if (!due || *due > database_.now) return std::nullopt;
  if (!session_.busy) {
    disconnect();
    session_.connected = session_.terminated = true;
    return impl::Result{
        .failure = {{"25P03", "terminating connection due to idle-in-transaction timeout"}}};
  }
  Wait& wait = session_.wait;
  if (due == wait.deadlock_check) {
    wait.deadlock_check.reset();
    if (is_deadlocked(database_, session_)) return fail(deadlock_error());
    return expire();
  }
  if (due != wait.end) return fail({"57014", "canceling statement due to statement timeout"});
  if (wait.what != Wait::For::time)
    return fail({"55P03", "canceling statement due to lock timeout"});
  wake(database_, session_);
  return std::nullopt;
}

}  // namespace lastseat::sim::sql

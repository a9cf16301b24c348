#include "sim/linked/database_server.hpp"

#include <algorithm>

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

constexpr Duration wake_up_time = 30us;
constexpr Topic row_order_topic(Nature::timing, "row-order");

std::size_t index_of(sql::SessionId session) { return static_cast<std::size_t>(session); }

// The resource that makes all steps on one connection dependent.
std::uint64_t resource_of(const Connection& connection) {
  return (connection.lease / "connection").hash;
}

impl::Result session_ended() {
  return {.failure = impl::SqlFailure{std::string(impl::sqlstate::idle_in_transaction_timeout),
                                      "the server has ended this session"}};
}

bool is_commit(std::string_view sql, bool in_transaction) {
  return in_transaction
             ? sql == "COMMIT"
             : !sql.starts_with("SELECT") && !sql.starts_with("BEGIN") && sql != "ROLLBACK";
}

}  // namespace

void SqlCall::arrive() { server.receive(*this); }
void SqlCall::never_arrives() { server.statement_lost(*connection); }

DatabaseServer::DatabaseServer(Context& context, Network& network, sql::Engine& engine,
                               const impl::Needs& needs)
    : context_(context),
      network_(network),
      engine_(engine),
      replicas_(context, engine, needs, [this] { end_sessions(); }),
      notes_(context.opening()),
      core_free_at_(context.scenario.cluster.database_cores) {
  engine_.leave_order_to(this);
  if (context.describing()) engine_.listen(&notes_);
  if (context.options.explorer != nullptr) engine_.listen(static_cast<AccessListener*>(this));
}

DatabaseServer::~DatabaseServer() {
  engine_.leave_order_to(nullptr);
  engine_.listen(static_cast<sql::RowListener*>(nullptr));
  engine_.listen(static_cast<AccessListener*>(nullptr));
  for (const Shared<Connection>& connection : by_session_) {
    if (connection) connection->waiting.reset();
  }
}

void DatabaseServer::accessed(std::uint64_t resource, bool written) {
  // BEGIN takes no snapshot and no lock.
  if (!beginning_) context_.touch(resource, written);
}

bool DatabaseServer::goes_backwards(sql::SessionId /*session*/) {
  if (context_.choose({running_->name / "row order", row_order_topic, 2, 300}) == 0) return false;
  Event event = running_->event(Kind::counted, "rows-locked-in-reverse");
  context_.record(event);
  return true;
}

void DatabaseServer::end_sessions() {
  // A copy, since closing a connection empties its place.
  for (const Shared<Connection>& connection : std::vector(by_session_)) {
    if (!connection) continue;
    close(*connection);
    if (const Shared<SqlCall> call = std::move(connection->waiting))
      finish(*connection, *call, session_ended());
  }
}

void DatabaseServer::receive(SqlCall& call) {
  Connection& connection = *call.connection;
  context_.touch(resource_of(connection), true);
  if (connection.closed) {
    finish(connection, call, session_ended());
    return;
  }
  if (!connection.session) {
    connection.session = engine_.connect(
        {impl::Database::lock_timeout, impl::Database::idle_in_transaction_timeout});
    by_session_.resize(std::max(by_session_.size(), index_of(*connection.session) + 1));
    by_session_[index_of(*connection.session)] = call.connection;
  }
  ++context_.summary.statements;
  engine_.set_rank(*connection.session, connection.lease.hash);
  engine_.set_time(context_.now());
  if (replicas_.exist() && is_commit(call.statement.sql.text(), in_transaction(connection)))
    replicas_.before_commit(call);
  if (call.statement.for_replica) {
    std::optional<impl::Result> answer = replicas_.stale_answer(call.statement);
    call.stale = answer.has_value();
    if (answer) return finish(connection, call, std::move(*answer));
  }
  running_ = &call;
  constexpr std::uint64_t begin = impl::text_hash("BEGIN");
  beginning_ = call.statement.sql.hash() == begin;
  std::optional<impl::Result> result =
      engine_.execute(*connection.session, call.statement.sql, call.statement.parameters);
  beginning_ = false;
  carry_on(call.connection, call, std::move(result));
}

void DatabaseServer::carry_on(const Shared<Connection>& connection, SqlCall& call,
                              std::optional<impl::Result> result) {
  if (result) {
    finish(*connection, call, std::move(*result));
  } else {
    connection->waiting = &call;
    if (!std::exchange(call.has_waited, true)) {
      Event event = call.event(Kind::lock_wait, call.statement.sql.text());
      context_.record(event);
    }
  }
  set_alarm(connection);
  wake_waiters();
}

void DatabaseServer::finish(Connection& connection, SqlCall& call, impl::Result result) {
  constexpr std::uint64_t commit = impl::text_hash("COMMIT");
  const std::uint64_t reply = fingerprint(result);
  Event event = call.event(Kind::statement, call.statement.sql.text());
  event.key = connection.lease.hash;
  event.locking =
      !connection.closed && !connection.dropped && engine_.holds_row_locks(*connection.session);
  event.quantity = result.affected;
  if (call.stale) event.fault = Fault::replica_lag;
  event.content = traces::mix(call.content, reply);
  if (result.failure) event.outcome = traces::keep(result.failure->sqlstate);
  if (context_.describing())
    event.detail = notes_.describe(connection.session, call.statement, result);
  context_.record(event);
  const bool commits = call.statement.sql.hash() == commit && !result.failure;
  if (commits) call.caller->note_commit(call.task);
  call.lasting = commits || (result.affected > 0 && !in_transaction(connection) &&
                             !call.statement.sql.text().starts_with("SELECT"));

  call.result = std::move(result);
  connection.busy = false;
  network_.answer(call, reply, take_a_core());
  close_if_dropped(connection);
}

// The effect is immediate, but the reply waits for a core, so that overload shows as a queue.
Duration DatabaseServer::take_a_core() {
  Duration& free_at = *std::ranges::min_element(core_free_at_);
  free_at = std::max(free_at, context_.kernel.now()) + context_.scenario.cluster.statement_time;
  return free_at - context_.kernel.now();
}

void DatabaseServer::statement_lost(Connection& connection) {
  connection.busy = false;
  drop(connection, true);
}

void DatabaseServer::drop(Connection& connection, bool noticed) {
  context_.touch(resource_of(connection), true);
  connection.dropped = true;
  connection.drop_noticed |= noticed;
  close_if_dropped(connection);
  wake_waiters();
}

void DatabaseServer::close_if_dropped(Connection& connection) {
  if (connection.dropped && !connection.busy &&
      (connection.drop_noticed || !in_transaction(connection))) {
    close(connection);
  }
}

void DatabaseServer::close(Connection& connection) {
  if (std::exchange(connection.closed, true) || !connection.session) return;
  context_.kernel.event_queue().cancel(connection.alarm);
  engine_.set_time(context_.now());
  engine_.disconnect(*connection.session);
  by_session_[index_of(*std::exchange(connection.session, std::nullopt))].reset();
}

bool DatabaseServer::in_transaction(const Connection& connection) const {
  return connection.session && engine_.in_transaction(*connection.session);
}

// A woken statement goes on in a step of its own, since a newcomer may get to the row first.
void DatabaseServer::wake_waiters() {
  while (const std::optional<sql::SessionId> session = engine_.take_woken()) {
    const Shared<Connection>& connection = by_session_[index_of(*session)];
    context_.touch(resource_of(*connection), true);
    context_.kernel.event_queue().cancel(connection->alarm);
    connection->alarm_time.reset();
    context_.kernel.send(connection->waiting->name / "resume", 0, wake_up_time, [this, connection] {
      context_.touch(resource_of(*connection), true);
      const Shared<SqlCall> call = std::move(connection->waiting);
      if (!call) return;  // A failover has ended it meanwhile.
      running_ = call.get();
      context_.touch(call->caller->health(), false);
      engine_.set_time(context_.now());
      carry_on(connection, *call, engine_.resume(*connection->session));
    });
  }
}

void DatabaseServer::set_alarm(const Shared<Connection>& connection) {
  if (connection->closed) return;
  const std::optional<Instant> due = engine_.deadline(*connection->session);
  if (due == connection->alarm_time) return;
  // Keeping an earlier alarm is harmless and faster, but equal states would then hash differently.
  const bool rings_in_time = connection->alarm_time && (!due || connection->alarm_time < due);
  if (rings_in_time && !context_.kernel.untimed()) return;
  context_.kernel.event_queue().cancel(connection->alarm);
  connection->alarm_time = due;
  if (!due) return;
  connection->alarm =
      context_.kernel.event_queue().add(connection->lease / "alarm", 0, *due - context_.now(),
                                        [this, connection] { on_alarm(connection); });
}

void DatabaseServer::on_alarm(const Shared<Connection>& connection) {
  context_.touch(Explorer::everything, true);
  connection->alarm_time.reset();
  const std::optional<Instant> due = engine_.deadline(*connection->session);
  if (due && *due <= context_.now()) {
    engine_.set_time(context_.now());
    std::optional<impl::Result> failure = engine_.expire(*connection->session);
    if (failure && connection->waiting) {
      const Shared<SqlCall> call = std::move(connection->waiting);
      finish(*connection, *call, std::move(*failure));
    } else if (failure) {
      context_.count("idle-transaction-ended", {Role::database});
      close(*connection);
    }
  }
  set_alarm(connection);
  wake_waiters();
}

std::uint64_t DatabaseServer::state_hash() const {
  std::vector<std::uint64_t> names(by_session_.size());
  for (std::size_t session = 0; session < names.size(); ++session) {
    const Connection* const connection = by_session_[session].get();
    if (connection == nullptr || connection->lease == Name()) continue;
    // An idle connection is equivalent to a new one, so the hash leaves it out.
    if (!connection->waiting && !in_transaction(*connection)) continue;
    names[session] =
        traces::hash_of(connection->lease.hash, connection->dropped, connection->drop_noticed);
  }
  replicas_.name_sessions(names);
  return engine_.state_hash(names);
}

}  // namespace lastseat::sim

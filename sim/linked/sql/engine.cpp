#include "sim/linked/sql/engine.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "sim/linked/sql/backend.hpp"
#include "sim/linked/sql/checkpoint.hpp"
#include "sim/linked/sql/core/locks.hpp"
#include "sim/linked/sql/core/transactions.hpp"

namespace lastseat::sim::sql {

struct Engine::State {
  Server server;
  Checkpoint checkpoint;
  std::vector<std::unique_ptr<Backend>> backends;
  std::size_t first_free = 0;  // No backend before this one is free.

  Backend& backend(SessionId session) { return *backends.at(static_cast<std::size_t>(session)); }
};

Engine::Engine(RowOrder order) : state_(std::make_unique<State>()) {
  state_->server.database.heap_order = order == RowOrder::heap;
}

Engine::~Engine() = default;

void Engine::checkpoint() { state_->checkpoint = Checkpoint(state_->server.database); }

void Engine::restore() {
  Server& server = state_->server;
  Database& database = server.database;
  AccessListener* listener = std::exchange(database.accesses.listener, nullptr);
  for (Session* session : database.sessions) state_->backend(session->id).disconnect();
  database.accesses.listener = listener;
  database.sessions.clear();
  state_->first_free = 0;
  const bool new_schema = database.schema_changes > 0;
  state_->checkpoint.restore(database);
  if (new_schema) {
    ++server.edition;
    server.foreign_keys.load(database.catalog);
    server.days_mentioned = false;
  }
}

void Engine::set_time(impl::Instant now) { state_->server.database.now = now; }
impl::Instant Engine::time() const { return state_->server.database.now; }

SessionId Engine::connect(const SessionSettings& settings) {
  std::vector<Session*>& sessions = state_->server.database.sessions;
  std::size_t& id = state_->first_free;
  while (id < sessions.size() && sessions[id]->connected) ++id;
  const auto session = static_cast<SessionId>(id);
  if (id == state_->backends.size())
    state_->backends.push_back(std::make_unique<Backend>(state_->server, session));
  if (id == sessions.size()) sessions.push_back(&state_->backend(session).session());
  state_->backend(session).connect(settings);
  return session;
}

void Engine::set_rank(SessionId session, std::uint64_t rank) {
  state_->backend(session).session().rank = rank;
}

void Engine::disconnect(SessionId session) {
  state_->backend(session).disconnect();
  state_->first_free = std::min(state_->first_free, static_cast<std::size_t>(session));
}

std::optional<impl::Result> Engine::execute(SessionId session, const impl::Sql& sql,
                                            std::span<const impl::Value> parameters) {
  return state_->backend(session).execute(sql, parameters);
}

std::optional<SessionId> Engine::take_woken() {
  std::deque<Session*>& woken = state_->server.database.woken;
  if (woken.empty()) return std::nullopt;
  const SessionId session = woken.front()->id;
  woken.pop_front();
  return session;
}

std::optional<impl::Result> Engine::resume(SessionId session) {
  return state_->backend(session).resume();
}

std::optional<impl::Instant> Engine::deadline(SessionId session) const {
  return state_->backend(session).deadline();
}

std::optional<impl::Result> Engine::expire(SessionId session) {
  return state_->backend(session).expire();
}

impl::Result Engine::cancel(SessionId session) { return state_->backend(session).cancel(); }

SessionId Engine::freeze() {
  const SessionId session = connect();
  execute(session, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1; SAVEPOINT frozen");
  return session;
}

impl::Result Engine::ask_frozen(SessionId frozen, const impl::Sql& sql,
                                std::span<const impl::Value> parameters) {
  state_->backend(frozen).session().began = time();
  impl::Result result = execute(frozen, sql, parameters).value();
  if (result.failure) execute(frozen, "ROLLBACK TO frozen");
  return result;
}

void Engine::rewind_to(SessionId frozen) {
  undo_commits_after(state_->server.database,
                     state_->backend(frozen).session().first_snapshot.value());
}

std::vector<SessionId> Engine::blockers(SessionId session) const {
  std::vector<SessionId> ids;
  for (const Session* blocker : blockers_of(state_->backend(session).session()))
    ids.push_back(blocker->id);
  return ids;
}

bool Engine::in_transaction(SessionId session) const {
  const Session::Block block = state_->backend(session).session().block;
  return block == Session::Block::open || block == Session::Block::failed;
}

bool Engine::holds_row_locks(SessionId session) const {
  return state_->backend(session).session().locked_rows;
}

std::uint64_t Engine::state_hash(std::span<const std::uint64_t> session_names) const {
  return hash_state(state_->server.database, session_names);
}

void Engine::listen(RowListener* listener) { state_->server.database.row_listener = listener; }
void Engine::listen(AccessListener* listener) {
  state_->server.database.accesses.listener = listener;
}
void Engine::listen(ClientListener* listener) {
  state_->server.database.client_listener = listener;
}

void Engine::leave_order_to(OrderChooser* chooser) {
  state_->server.database.order_chooser = chooser;
}

void Engine::limit_work(std::uint64_t rows) { state_->server.context.budget = rows; }

}  // namespace lastseat::sim::sql

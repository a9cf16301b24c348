#include "sim/linked/connection_pool.hpp"

#include <algorithm>

#include "sim/stage/fingerprint.hpp"

namespace lastseat::sim {
namespace {

// A lease holds the instance's incarnation in its high 32 bits, and the slot plus 1 in the rest.
impl::Lease lease_of(std::uint32_t slot, std::uint32_t incarnation) {
  return impl::Lease{std::uint64_t{incarnation} << 32 | (slot + 1)};
}
std::uint32_t slot_of(impl::Lease lease) { return static_cast<std::uint32_t>(lease) - 1; }

}  // namespace

ConnectionPool::ConnectionPool(Context& context, Network& network, DatabaseServer& server,
                               Caller& owner)
    : context_(context), network_(network), server_(server), owner_(owner) {}

std::size_t ConnectionPool::queue_length() {
  touch_pool();
  context_.kernel.note_input(context_.kernel.current(), waiters_.size());
  return waiters_.size();
}

Task<impl::Result> ConnectionPool::execute(impl::Lease* lease, impl::Statement statement) {
  context_.pass_breakpoint(statement.sql.hash());
  return run(lease, make_one<PooledCall>(server_, std::move(statement)));
}

Task<impl::Result> ConnectionPool::run(impl::Lease* lease, Shared<PooledCall> call) {
  const impl::Statement& statement = call->statement;
  network_.open(*call, owner_, Peer::database, statement.sql.hash(), statement.sql.site());
  call->content = traces::mix(statement.sql.hash(), fingerprint(statement.parameters));
  if (lease == nullptr || *lease == impl::Lease{}) {
    lend(call);
  } else {
    call->slot = slot_of(*lease);
    if (slots_[call->slot].connection->dropped)
      throw impl::Unavailable("database: connection lost");
    dispatch(call);
  }
  co_await context_.kernel.suspend();

  if (!call->answered()) server_.drop(*call->connection, call->state == Call::State::reset);
  if (lease != nullptr) {
    *lease = lease_of(call->slot, owner_.incarnation);
  } else {
    give_back(call->slot);
  }
  if (!call->answered()) throw impl::Unavailable("database: no answer");
  impl::throw_if_failed(call->result, statement.on_failure);
  co_return std::move(call->result);
}

void ConnectionPool::lend(Shared<PooledCall> call) {
  if (idle_.empty() && slots_.size() < context_.scenario.cluster.pool) {
    idle_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  if (idle_.empty()) {
    waiters_.push_back(std::move(call));
  } else {
    call->slot = idle_.back();
    idle_.pop_back();
    Slot& slot = slots_[call->slot];
    if (!slot.connection || slot.connection->dropped || slot.connection->closed) {
      slot.connection = make_one<Connection>();
    }
    slot.connection->lease = call->name;
    slot.task = call->task;
    dispatch(std::move(call));
  }
  touch_pool();
}

void ConnectionPool::dispatch(Shared<PooledCall> call) {
  call->connection = slots_[call->slot].connection;
  call->connection->busy = true;
  network_.send(std::move(call));
}

void ConnectionPool::give_back(std::uint32_t slot) {
  touch_pool();
  Connection& connection = *slots_[slot].connection;
  if (!connection.dropped) connection.lease = {};
  idle_.push_back(slot);
  if (waiters_.empty()) return;
  Shared<PooledCall> next = std::move(waiters_.front());
  waiters_.pop_front();
  lend(std::move(next));
}

void ConnectionPool::release(impl::Lease lease, bool abandoned) noexcept {
  const std::uint32_t slot = slot_of(lease);
  if (context_.ended || lease != lease_of(slot, owner_.incarnation)) return;
  const Connection& connection = *slots_[slot].connection;
  if (abandoned) {
    Event event{.kind = Kind::abandoned,
                .actor = owner_.actor,
                .task = slots_[slot].task,
                .key = connection.lease.hash};
    context_.record(event);
  }
  if (abandoned && !connection.dropped) {
    context_.kernel.spawn(owner_.process, connection.lease / "roll back", 0, roll_back(slot));
  } else {
    give_back(slot);
  }
}

// The connection returns to the pool only after the ROLLBACK, so no new statement overtakes it.
Task<void> ConnectionPool::roll_back(std::uint32_t slot) {
  const auto call = make_one<PooledCall>(
      server_, impl::Statement(impl::Statement::OnFailure::report, impl::Sql("ROLLBACK").at({})));
  network_.open(*call, owner_, Peer::database, context_.kernel.current_name());
  call->task = slots_[slot].task;
  call->slot = slot;
  dispatch(call);
  co_await context_.kernel.suspend();
  if (!call->answered()) server_.drop(*call->connection, call->state == Call::State::reset);
  give_back(slot);
}

bool ConnectionPool::has_open_transaction() const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) {
    return slot.connection && server_.in_transaction(*slot.connection);
  });
}

void ConnectionPool::cut_off(bool noticed) {
  for (const Slot& slot : slots_) {
    if (slot.connection) server_.drop(*slot.connection, noticed);
  }
  slots_.clear();
  idle_.clear();
  waiters_.clear();
}

// For partial-order reduction: borrowing counts as a read while there are connections to spare.
void ConnectionPool::touch_pool() const {
  constexpr std::size_t plenty = 3;
  const std::size_t spare = context_.scenario.cluster.pool - slots_.size() + idle_.size();
  context_.touch((Name() / "pool")[owner_.actor.number].hash, spare < plenty);
}

std::uint64_t ConnectionPool::state_hash() const {
  std::uint64_t hash = 0;
  for (const Shared<PooledCall>& call : waiters_) hash = traces::mix(hash, call->name.hash);
  for (const Slot& slot : slots_) {
    const Connection* const connection = slot.connection.get();
    if (connection != nullptr && connection->closed && !connection->dropped) {
      hash += connection->lease.hash;
    }
  }
  return hash;
}

}  // namespace lastseat::sim

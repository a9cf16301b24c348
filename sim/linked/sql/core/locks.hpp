#pragma once

#include <cstdint>
#include <vector>

#include "sim/linked/sql/core/database.hpp"
#include "sim/linked/sql/core/task.hpp"

// PostgreSQL's lock manager: waits for transactions, and for locks that have queues.
namespace lastseat::sim::sql {

Task<Done> wait_for_transaction(Database& database, Session& session, Xid xid);
Task<Done> sleep_for(Database& database, Session& session, impl::Duration length);

bool try_acquire(LockQueue& queue, LockQueue::Claim claim);
Task<Done> acquire(Database& database, LockQueue& queue, LockQueue::Claim claim);
// Lets in each waiter that no holder, and no waiter ahead of it, conflicts with.
void grant_waiters(Database& database, LockQueue& queue);

LockQueue& advisory_queue(Database& database, Session& session, AdvisoryKey key);
// Those that the session took at or after `serial`; all of them for 0.
void release_advisory_locks(Database& database, Session& session, std::uint64_t serial);
void give_up_turn(Database& database, Session& session);

void wake(Database& database, Session& session);
// Those who wait for the subtransaction `serial` of `session`, or a later one.
void wake_waiters(Database& database, Session& session, std::uint64_t serial);
// Takes a failed statement out of every queue.
void stop_waiting(Database& database, Session& session);

// Whom a session waits for: holders first, then those ahead of it in a queue.
std::vector<Session*> blockers_of(Session& session);
// Whether the session is in a cycle that no reordering of queues can break. If one can, it is made.
bool is_deadlocked(Database& database, Session& session);
SqlError deadlock_error();

}  // namespace lastseat::sim::sql

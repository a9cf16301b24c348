#include "sim/linked/sql/core/locks.hpp"

#include <algorithm>

#include "sim/kernel/assertion.hpp"

namespace lastseat::sim::sql {
namespace {

using Claim = LockQueue::Claim;

bool any_rival(std::span<const Claim> claims, const Claim& wanted) {
  return std::ranges::any_of(claims, [&](const Claim& claim) {
    return claim.owner.session != wanted.owner.session && conflict(claim.mode, wanted.mode);
  });
}

bool holds_against(const LockQueue& queue, const Session* session, LockMode mode) {
  return std::ranges::any_of(queue.holders, [&](const Claim& held) {
    return held.owner.session == session && conflict(held.mode, mode);
  });
}

Suspension start_wait(Database& database, Session& session, Wait wait) {
  const Settings& settings = session.settings;
  if (wait.what != Wait::For::time) {
    wait.deadlock_check = database.now + settings.deadlock_timeout;
    if (settings.lock_timeout.count() > 0) wait.end = database.now + settings.lock_timeout;
  }
  LASTSEAT_ASSERT(session.wait.what == Wait::For::nothing);
  session.wait = wait;
  database.accesses.used_waits();
  return {{}, &session};
}

// Queues the claim, unless it can be granted after all. A holder goes ahead of those who wait
// for it, who could not be served before it anyway.
bool enqueue(LockQueue& queue, const Claim& claim) {
  const auto place = std::ranges::find_if(queue.waiters, [&](const Claim& waiter) {
    return holds_against(queue, claim.owner.session, waiter.mode);
  });
  if (place != queue.waiters.end()) {
    if (holds_against(queue, place->owner.session, claim.mode)) throw deadlock_error();
    if (!any_rival({queue.waiters.begin(), place}, claim) && !any_rival(queue.holders, claim)) {
      queue.holders.push_back(claim);
      return false;
    }
  }
  queue.waiters.insert(place, claim);
  return true;
}

}  // namespace

SqlError deadlock_error() { return {"40P01", "deadlock detected"}; }

Task<Done> wait_for_transaction(Database& database, Session& session, Xid xid) {
  Wait wait{.what = Wait::For::transaction, .xid = xid};
  while (is_running(wait.xid)) {
    // Once a savepoint is released, PostgreSQL waits for the whole transaction.
    if (subtransaction(wait.xid)->state == Subtransaction::State::released) {
      wait.xid.serial = xid.session->first_serial;
    }
    LASTSEAT_ASSERT(xid.session != &session);
    xid.session->waiters.push_back(&session);
    co_await start_wait(database, session, wait);
  }
  co_return Done{};
}

Task<Done> sleep_for(Database& database, Session& session, impl::Duration length) {
  const Wait wait{.what = Wait::For::time, .end = database.now + length};
  if (length.count() > 0) co_await start_wait(database, session, wait);
  co_return Done{};
}

bool try_acquire(LockQueue& queue, Claim claim) {
  const bool held = std::ranges::any_of(queue.holders, [&](const Claim& other) {
    return other.owner.session == claim.owner.session && other.mode == claim.mode;
  });
  if (!held && (any_rival(queue.waiters, claim) || any_rival(queue.holders, claim))) return false;
  queue.holders.push_back(claim);
  return true;
}

Task<Done> acquire(Database& database, LockQueue& queue, Claim claim) {
  const Wait wait{.what = Wait::For::lock, .queue = &queue};
  if (!try_acquire(queue, claim) && enqueue(queue, claim)) {
    co_await start_wait(database, *claim.owner.session, wait);
  }
  co_return Done{};
}

void grant_waiters(Database& database, LockQueue& queue) {
  for (auto waiter = queue.waiters.begin(); waiter != queue.waiters.end();) {
    if (any_rival({queue.waiters.begin(), waiter}, *waiter) || any_rival(queue.holders, *waiter)) {
      ++waiter;
      continue;
    }
    LASTSEAT_ASSERT(waiter->owner.session->wait.queue == &queue);
    queue.holders.push_back(*waiter);
    wake(database, *waiter->owner.session);
    waiter = queue.waiters.erase(waiter);
  }
}

LockQueue& advisory_queue(Database& database, Session& session, AdvisoryKey key) {
  database.accesses.used_advisory_lock(session, Digest(key.first, key.second).value());
  if (std::ranges::count(session.advisory_keys, key) == 0) session.advisory_keys.push_back(key);
  return database.advisory_locks[key];
}

void release_advisory_locks(Database& database, Session& session, std::uint64_t serial) {
  const auto own = [&](const Claim& claim) { return claim.owner.session == &session; };
  std::erase_if(session.advisory_keys, [&](const AdvisoryKey& key) {
    database.accesses.used_advisory_lock(session, Digest(key.first, key.second).value());
    LockQueue& queue = database.advisory_locks[key];
    std::erase_if(queue.holders,
                  [&](auto& claim) { return own(claim) && claim.owner.serial >= serial; });
    grant_waiters(database, queue);
    const bool kept = std::ranges::any_of(queue.holders, own);
    if (queue.holders.empty()) database.advisory_locks.erase(key);
    return !kept;
  });
}

void give_up_turn(Database& database, Session& session) {
  if (!session.contested) return;
  LockQueue& turn = std::exchange(session.contested, nullptr)->turn;
  std::erase_if(turn.holders, [&](const Claim& claim) { return claim.owner.session == &session; });
  grant_waiters(database, turn);
}

void wake(Database& database, Session& session) {
  session.wait = {};
  database.woken.push_back(&session);
  database.accesses.used_waits();
}

void wake_waiters(Database& database, Session& session, std::uint64_t serial) {
  std::erase_if(session.waiters, [&](Session* waiter) {
    LASTSEAT_ASSERT(waiter->wait.xid.session == &session);
    if (waiter->wait.xid.serial < serial) return false;
    wake(database, *waiter);
    return true;
  });
}

void stop_waiting(Database& database, Session& session) {
  const Wait wait = std::exchange(session.wait, {});
  if (std::erase(database.woken, &session) > 0 || wait.what != Wait::For::nothing) {
    database.accesses.used_waits();
  }
  if (wait.what == Wait::For::transaction) std::erase(wait.xid.session->waiters, &session);
  if (wait.what == Wait::For::lock) {
    std::erase_if(wait.queue->waiters,
                  [&](auto& claim) { return claim.owner.session == &session; });
    grant_waiters(database, *wait.queue);
  }
  give_up_turn(database, session);
}

}  // namespace lastseat::sim::sql

// The functions whose answers come from the database rather than from their arguments.
#include <algorithm>

#include "impl/pgsql/text.hpp"
#include "sim/linked/sql/core/locks.hpp"
#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {
namespace {

AdvisoryKey advisory_key(std::span<const Value> arguments) {
  const std::int64_t first = pgsql::number_in(arguments[1]);
  if (arguments.size() == 2) return {first, false};
  return {first * (std::int64_t{1} << 32) + (pgsql::number_in(arguments[2]) & 0xffffffff), true};
}

LockQueue::Claim advisory_claim(Session& session, const Value& flags) {
  const bool lasting = (pgsql::number_in(flags) & pgsql::advisory::for_session) != 0;
  const bool shared = (pgsql::number_in(flags) & pgsql::advisory::shared) != 0;
  return {lasting ? Xid{&session, 0} : session.xid(), shared ? LockMode::share : LockMode::update};
}

}  // namespace

Value Execution::ask(Function function, std::span<const Value> arguments) {
  using enum Function;
  if (function == transaction_time) return session_.began;
  if (function == statement_time) return session_.last_active;
  if (std::ranges::any_of(arguments, pgsql::is_null)) {
    if (function == set_config) throw UnsupportedSql("set_config() with a NULL", 0);
    return {};
  }
  Value result;
  if (function == clock_time) {
    result = database_.read_clock();
  } else if (function == next_value) {
    result = draw_from(static_cast<std::size_t>(pgsql::number_in(arguments[0])));
  } else if (function == random_uuid) {
    result = make_uuid();
  } else if (function == set_config) {
    const std::string name = pgsql::lowered(std::get<std::string>(arguments[0]));
    const auto& value = std::get<std::string>(arguments[1]);
    result = session_.settings.set(name, value, session_.defaults);
    if (!is_true(arguments[2])) session_.lasting.set(name, value, session_.defaults);
  } else if (function == try_advisory_lock) {
    result = try_acquire(advisory_queue(database_, session_, advisory_key(arguments)),
                         advisory_claim(session_, arguments[0]));
  } else if (function == advisory_unlock) {
    result = arguments.size() == 1 ? unlock_all_advisory() : unlock_advisory(arguments);
  } else {
    throw UnsupportedSql("a function that waits, in this place,", 0);
  }
  session_.trail.add(result);
  return result;
}

Task<Value> Execution::ask_waiting(Function function, const Cells& arguments) {
  const Value nothing = std::string();
  if (!may_wait(function)) co_return ask(function, arguments);
  if (std::ranges::any_of(arguments, pgsql::is_null)) co_return Value();
  session_.trail.add(function, arguments);
  if (function == Function::sleep) {
    const impl::Duration length = std::get<impl::Duration>(arguments[0]);
    if (length > std::chrono::hours(24)) throw UnsupportedSql("sleeping for over a day", 0);
    co_await sleep_for(database_, session_, length);
  } else {
    LockQueue& queue = advisory_queue(database_, session_, advisory_key(arguments));
    const LockQueue::Claim claim = advisory_claim(session_, arguments[0]);
    co_await acquire(database_, queue, claim);
  }
  co_return nothing;
}

Value Execution::unlock_advisory(std::span<const Value> arguments) {
  LockQueue& queue = advisory_queue(database_, session_, advisory_key(arguments));
  const LockQueue::Claim claim = advisory_claim(session_, arguments[0]);
  const auto held = std::ranges::find_if(queue.holders, [&](const LockQueue::Claim& other) {
    return other.owner == claim.owner && other.mode == claim.mode;
  });
  if (held == queue.holders.end()) {
    database_.notify(session_, "WARNING",
                     claim.mode == LockMode::share ? "you don't own a lock of type ShareLock"
                                                   : "you don't own a lock of type ExclusiveLock");
    return false;
  }
  queue.holders.erase(held);
  grant_waiters(database_, queue);
  return true;
}

Value Execution::unlock_all_advisory() {
  for (const AdvisoryKey& key : session_.advisory_keys) {
    LockQueue& queue = advisory_queue(database_, session_, key);
    std::erase_if(queue.holders, [&](const auto& held) { return held.owner == Xid{&session_, 0}; });
    grant_waiters(database_, queue);
  }
  return std::string();
}

Value Execution::draw_from(std::size_t id) {
  const pgsql::Sequence& sequence = *database_.catalog.sequences[id];
  if (session_.settings.read_only) throw read_only_error("nextval()");
  database_.accesses.used_counter(id);
  const auto draws = static_cast<std::int64_t>(database_.sequence_draws[id]);
  if (draws > (sequence.last - sequence.start) / sequence.increment) throw sequence.exhausted();
  ++database_.sequence_draws[id];
  return sequence.start + draws * sequence.increment;
}

Value Execution::make_uuid() {
  database_.accesses.used_counter(never);
  const std::uint64_t high = Digest(++database_.uuids_made).value();
  return pgsql::version_4_uuid(high, Digest(high).value());
}

}  // namespace lastseat::sim::sql

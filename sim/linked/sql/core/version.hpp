#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <boost/intrusive/list_hook.hpp>
#include <boost/intrusive/set_hook.hpp>

#include "impl/pgsql/tree.hpp"

namespace lastseat::sim::sql {

namespace pgsql = impl::pgsql;
using impl::UnsupportedSql;
using impl::Value;
using pgsql::Expr;
using pgsql::Exprs;
using pgsql::Function;
using pgsql::in_quotes;
using pgsql::is_null;
using pgsql::is_true;
using pgsql::LockMode;
using pgsql::Query;
using pgsql::Source;
using pgsql::SqlError;
using pgsql::WaitPolicy;
using Cells = std::vector<Value>;

struct Session;
class TableStore;
struct Version;

// Names a transaction or one of its subtransactions. A session's serials never repeat.
struct Xid {
  Session* session = nullptr;
  std::uint64_t serial = 0;

  bool operator==(const Xid&) const = default;
};

// Commits are numbered in order; this stands for one that has not happened.
inline constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

// PostgreSQL's table of conflicting row locks. Advisory locks use `share` and `update`.
constexpr bool conflict(LockMode one, LockMode other) {
  return static_cast<int>(one) + static_cast<int>(other) >= 3;
}

constexpr bool is_shared(LockMode mode) { return mode <= LockMode::share; }

// A lock with a fair queue, as PostgreSQL's lock manager keeps them.
struct LockQueue {
  struct Claim {
    Xid owner;  // Serial 0 holds it for the session, beyond the transaction.
    LockMode mode;
  };

  std::vector<Claim> holders;
  std::vector<Claim> waiters;
};

// One entry of what PostgreSQL keeps in a tuple's xmax, alone or in a multixact. As there, an
// entry stays after its transaction ends, until another is added.
struct Locker {
  Xid xid;
  LockMode mode = LockMode::update;
  bool writes = false;
  std::uint64_t rank = 0;
};

using UncheckedLink = boost::intrusive::link_mode<boost::intrusive::normal_link>;

struct IndexEntry : boost::intrusive::set_base_hook<UncheckedLink> {
  Version* version = nullptr;
  bool linked = false;
};

struct Version : boost::intrusive::list_base_hook<UncheckedLink> {
  // The columns, then any index keys that are expressions.
  Cells values;
  mutable std::uint64_t values_hash = 0;  // Zero until a state hash needs it.
  TableStore* table = nullptr;
  std::uint64_t position = 0;
  // The position that index entries would point at: an update of no indexed column keeps it.
  std::uint64_t root = 0;

  std::uint64_t born = never;
  std::uint64_t died = never;
  // Each is set only until its transaction ends.
  Xid creator;
  Xid deleter;
  std::uint32_t created_in = 0;  // Which command of that transaction.
  std::uint32_t deleted_in = 0;
  Version* successor = nullptr;

  std::vector<Locker> lockers;
  std::uint64_t locker_changes = 0;
  LockQueue turn;  // PostgreSQL's tuple lock: who is next to wait for the lockers.
  std::vector<IndexEntry> entries;

  bool rolled_back() const { return born == never && !creator.session; }
  bool superseded() const { return died != never || deleter.session; }
};

struct Snapshot {
  const Session* session = nullptr;
  std::uint64_t commits = 0;
  std::uint32_t command = 0;

  bool sees(const Version& version) const {
    return (version.born <= commits ||
            (version.creator.session == session && version.created_in < command)) &&
           version.died > commits &&
           !(version.deleter.session == session && version.deleted_in < command);
  }
};

}  // namespace lastseat::sim::sql

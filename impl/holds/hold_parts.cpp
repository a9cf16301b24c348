#include <chrono>

#include "impl/holds/atomic_hold.hpp"
#include "impl/holds/database_clock.hpp"
#include "impl/holds/database_seat_map.hpp"
#include "impl/holds/delayed_release.hpp"
#include "impl/holds/for_update_hold.hpp"
#include "impl/holds/locked_limit.hpp"
#include "impl/holds/ordered_groups.hpp"
#include "impl/holds/queued_hold.hpp"
#include "impl/holds/redis_hold.hpp"
#include "impl/holds/redis_seat_map.hpp"
#include "impl/holds/seat_stock.hpp"
#include "impl/holds/serializable_hold.hpp"
#include "impl/holds/standby.hpp"
#include "impl/holds/sweeper.hpp"
#include "impl/holds/version_hold.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

void add_hold_parts(Registry& registry) {
  using namespace std::chrono_literals;

  registry.role<Stock>("seats", "How the stock is kept");
  registry.sound<SeatStock>("seats", "A row for each numbered seat");

  registry.role<HoldStrategy>("atomic", "How a race for a seat is decided");
  registry.sound<AtomicHold>("atomic", "One conditional UPDATE, with its row count checked");
  registry.sound<ForUpdateHold>("for-update", "SELECT FOR UPDATE, with a lock time-out");
  registry.sound<VersionHold>("version", "An optimistic version column");
  registry.sound<RedisHold>("redis", "A Redis lock with a token, then the conditional UPDATE");
  registry.sound<QueuedHold>("queued", "A queue per seat in memory, then FOR UPDATE");
  registry.sound<SerializableHold>("serializable",
                                   "SELECT, check, UPDATE at SERIALIZABLE, with retries");
  registry.add_duration("lock_for", "How long a Redis lock lasts", 5s);
  registry.add_key(
      {"retries", "How often a lost version check is tried again", std::int64_t{0}, {}, 0, 1000});

  registry.role<Groups>("ordered", "How several seats are held together");
  registry.sound<OrderedGroups>("ordered", "In one transaction, locked in a fixed order");

  registry.role<BuyerLimit>("locked", "How sale.limit is enforced");
  registry.sound<LockedLimit>("locked", "Counted under a lock on the buyer");
  registry.sound<IsolatedLimit>("isolated", "Counted with no lock, in a serializable transaction");

  registry.role<Clock>("database", "Whose clock deadlines go by");
  registry.sound<DatabaseClock>("database", "The database's, for every instance");

  registry.role<Expiry>("sweeper", "How expired holds come back on sale");
  registry.sound<Sweeper>("sweeper", "Takers reclaim them, and a job tidies up");
  registry.sound<Expiry>("takers", "Takers reclaim them; nothing runs in the background");
  registry.sound<DelayedRelease>("delayed-task", "Takers reclaim them, as does a task per hold");

  registry.role<SeatMap>("database", "Where the seat map comes from");
  registry.sound<DatabaseSeatMap>("database", "A query for each request");
  registry.sound<RedisSeatMap>("redis", "A short-lived copy in Redis");
  registry.sound<ReplicaSeatMap>("replica", "A query on a read replica");

  registry.role<Replication>("none", "Whether a standby can take over from the database");
  registry.sound<Replication>("none", "There is one server, which never fails");
  registry.sound<WithStandby<Needs::Standby::synchronous>>(
      "synchronous", "A commit waits until the standby has it");
}

}  // namespace lastseat::impl

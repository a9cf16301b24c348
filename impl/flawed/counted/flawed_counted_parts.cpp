#include "impl/flawed/counted/counter_key_ttl.hpp"
#include "impl/flawed/counted/counter_read_then_write.hpp"
#include "impl/flawed/counted/counter_redis_only.hpp"
#include "impl/flawed/counted/dual_write.hpp"
#include "impl/flawed/counted/dual_write_cache_first.hpp"
#include "impl/flawed/counted/pool_counts_unexpired.hpp"
#include "impl/flawed/counted/pool_no_inline_refill.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

void add_flawed_counted_parts(Registry& registry) {
  registry.flawed<CounterReadThenWrite>("counter-read-then-write", "Read, check, decrement");
  registry.flawed<CounterRedisOnly>("counter-redis-only", "Only a Redis key remembers a checkout");
  registry.flawed<PoolCountsUnexpired>("pool-counts-unexpired",
                                       "A refill counts the reservations that have not expired");
  registry.flawed<PoolNoInlineRefill>("pool-no-inline-refill", "An empty pool means sold out");
  registry.flawed<DualWrite>("dual-write-database-first",
                             "Sell in SQL, then clear the reservation in Redis");
  registry.flawed<DualWriteCacheFirst>("dual-write-cache-first",
                                       "Clear the reservation in Redis, then sell in SQL");
  registry.flawed<CounterKeyTtl>("counter-key-ttl", "Redis's count of reserved units has a TTL");
}

}  // namespace lastseat::impl

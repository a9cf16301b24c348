#include <cstdint>

#include "impl/counted/checkout_keys.hpp"
#include "impl/counted/locked_counter.hpp"
#include "impl/counted/optimistic_counter.hpp"
#include "impl/counted/unit_pool.hpp"
#include "impl/service/registry.hpp"

namespace lastseat::impl {

void add_counted_parts(Registry& registry) {
  registry.sound<LockedCounter>("counter", "One row, locked and decremented");
  registry.sound<CounterWithKeys>("counter-with-keys",
                                  "The counter, with a Redis key for each checkout as a hint");
  registry.sound<OptimisticCounter>("counter-optimistic", "One row with a version, and retries");
  registry.sound<UnitPool>("pool", "A row for each unit, taken with SKIP LOCKED");
  registry.add_key(
      {"pool_size", "Most units that wait in the pool", std::int64_t{1000}, {}, 1, 100'000});
}

}  // namespace lastseat::impl

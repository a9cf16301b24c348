#include "traces/event.hpp"

#include <mutex>
#include <set>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "traces/support/hash.hpp"
#include "traces/support/rewindable_heap.hpp"

namespace lastseat::traces {

std::string_view keep(std::string_view text) {
  if (text.empty()) return {};
  // A cache for each thread keeps a sweep's threads from contending for the mutex.
  thread_local std::set<std::string_view> known;
  if (const auto found = known.find(text); found != known.end()) return *found;
  const RewindableHeap::Outside lasting;
  static std::mutex mutex;
  static std::set<std::string, std::less<>> kept;
  const std::scoped_lock lock(mutex);
  return *known.insert(*kept.emplace(text).first).first;
}

std::uint64_t digest_of(const Event& event) {
  const auto wide = [](auto value) { return static_cast<std::uint64_t>(value); };
  const std::array<std::uint64_t, 16> fields = {
      wide(event.kind) | wide(event.actor.role) << 8 | wide(event.route) << 16 |
          wide(event.standing) << 24 | wide(event.fault) << 32 | wide(event.locking) << 40 |
          wide(event.second_event) << 41 | wide(event.origin) << 42 | wide(event.status) << 48,
      wide(event.actor.number) | wide(event.buyer) << 32,
      wide(event.time.count()),
      event.task,
      event.call,
      event.key,
      wide(event.booking),
      wide(event.ticket),
      event.payment,
      event.refund,
      wide(event.amount),
      wide(event.quantity),
      wide(event.place),
      wide(event.deadline.count()),
      event.seats.size(),
      event.content};
  std::uint64_t digest = XXH3_64bits(fields.data(), sizeof(fields));
  for (const std::uint32_t seat : event.seats) digest = mix(digest, seat);
  return digest;
}

}  // namespace lastseat::traces

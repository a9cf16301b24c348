#pragma once

#include <cstdint>
#include <map>

#include "traces/event.hpp"

namespace lastseat::traces {

// Numbers the ids that a service makes up by their first appearance, so that two histories which
// differ in nothing else have the same digests. It must see a history's events in order.
class IdMask {
 public:
  std::uint64_t digest_of(Event event) {
    mask(event.booking, bookings_);
    mask(event.ticket, tickets_);
    mask(event.key, keys_);
    mask(event.place, places_);
    return traces::digest_of(event);
  }

 private:
  template <class Id>
  static void mask(Id& id, std::map<Id, Id>& seen) {
    if (id != 0) id = seen.try_emplace(id, static_cast<Id>(seen.size() + 1)).first->second;
  }

  std::map<std::int64_t, std::int64_t> bookings_;
  std::map<std::int64_t, std::int64_t> tickets_;
  std::map<std::int64_t, std::int64_t> places_;
  std::map<std::uint64_t, std::uint64_t> keys_;
};

}  // namespace lastseat::traces

#include "properties/check/seen_outcome.hpp"

#include "traces/support/hash.hpp"

namespace lastseat::properties::exhaustive {

void SeenOutcome::observe(const traces::Event& event) {
  using traces::hash_of;
  using traces::Kind;
  const auto stock = [&] {
    std::uint64_t sum = hash_of(event.quantity, event.second_event);
    for (const std::uint32_t seat : event.seats) sum += hash_of(seat);
    return sum;
  };
  switch (event.kind) {
    case Kind::answered:
      if (event.route != traces::Route::hold || (event.status != 201 && event.status != 409)) break;
      if (event.status == 201) owners_.emplace(event.booking, event.buyer);
      note(hash_of(event.buyer, event.key, event.status),
           hash_of(event.buyer, event.status, stock()));
      break;
    case Kind::ticket_issued:
    case Kind::ticket_voided:
      note(hash_of(event.kind, event.ticket), hash_of(event.kind, event.buyer, stock()));
      break;
    case Kind::charged:
    case Kind::refunded:
    case Kind::refund_failed: {
      const auto owner = owners_.find(event.booking);
      const std::uint32_t buyer = owner == owners_.end() ? 0 : owner->second;
      note(hash_of(event.kind, event.payment, event.refund),
           hash_of(event.kind, buyer, event.amount));
      break;
    }
    default: break;
  }
}

void SeenOutcome::note(std::uint64_t identity, std::uint64_t fact) {
  if (noted_.insert(identity).second) hash_ += fact;
}

}  // namespace lastseat::properties::exhaustive

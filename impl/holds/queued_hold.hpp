#pragma once

#include <vector>

#include "impl/holds/for_update_hold.hpp"

namespace lastseat::impl {

// An instance sends one request per seat to the database at a time, so a hot seat cannot fill its
// connection pool. The queue only saves work: the row's lock still decides between instances.
class QueuedHold : public ForUpdateHold {
 public:
  Task<Booked> place(Context context, const Hold& hold) const override {
    std::vector<MutexGuard> turns;
    for (const Seat& seat : hold.seats) {
      const LocalKey queue{"seat queue", number(seat.id)};
      MutexGuard turn = co_await context.runtime.lock(queue);
      turns.push_back(std::move(turn));
    }
    co_return co_await HoldStrategy::place(context, hold);
  }
};

}  // namespace lastseat::impl

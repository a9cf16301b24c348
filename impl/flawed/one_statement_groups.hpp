#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Locks several seats with one SELECT. The ids are sorted, but with no ORDER BY the plan decides in
// which order their rows are locked.
class OneStatementGroups : public Groups {
 public:
  Task<Booked> book(Context context, const Hold& hold) const override {
    std::optional<Transaction> tx = co_await begin_hold(context, hold);
    if (!tx) co_return std::nullopt;
    const auto id = [&](std::size_t at) {
      return hold.seats[std::min(at, hold.seats.size() - 1)].id;
    };
    for (std::size_t at = 0; at < hold.seats.size(); at += 3)
      co_await tx->run("SELECT code FROM seats WHERE id IN ($1, $2, $3) FOR UPDATE", id(at),
                       id(at + 1), id(at + 2));
    for (const Seat& seat : hold.seats) {
      const bool taken = co_await context.parts.hold->take(context, *tx, hold, seat);
      if (!taken) co_return std::nullopt;
    }
    const Booked booking = co_await record_booking(*tx, hold);
    if (booking) co_await tx->commit();
    co_return booking;
  }
};

}  // namespace lastseat::impl

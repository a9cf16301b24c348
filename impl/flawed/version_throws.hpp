#pragma once

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// A lost version check is an exception, as object mappers make it, and nobody catches it.
class VersionThrows : public HoldStrategy {
 public:
  Task<bool> take(Context, Transaction& tx, const Hold& hold, const Seat& seat) const override {
    const Result taken = co_await tx.run(
        "UPDATE seats SET status = 'HELD', held_by = $2, hold_key = $3, hold_expires_at = $4, "
        "version = version + 1 WHERE id = $1 AND version = $5",
        seat.id, hold.user, hold.key, hold.expires_at, seat.version);
    if (!taken.empty()) co_return true;
    throw SqlError({no_data, "the seat has a newer version"});
  }

 private:
  static constexpr const char* no_data = "02000";
};

}  // namespace lastseat::impl

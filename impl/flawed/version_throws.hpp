#pragma once

#include <string>

#include "impl/holds/version_hold.hpp"

namespace lastseat::impl {

// A lost version check is an exception, as object mappers make it, and nobody catches it.
class VersionThrows : public VersionHold {
 public:
  using VersionHold::VersionHold;

  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    const bool taken = co_await VersionHold::take(context, tx, hold, seat);
    if (taken) co_return true;
    throw SqlError({std::string(sqlstate::serialization_failure), "the seat has a newer version"});
  }
};

}  // namespace lastseat::impl

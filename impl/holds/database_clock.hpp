#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// Every instance judges deadlines by the one clock. The time may be a little old by when it is
// used, which can only make a hold end sooner or a rival's hold look live for longer.
class DatabaseClock : public Clock {
 public:
  Instant now(Runtime&, Instant database_now) const override { return database_now; }
};

}  // namespace lastseat::impl

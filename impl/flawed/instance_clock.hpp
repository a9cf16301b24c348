#pragma once

#include "impl/service/roles.hpp"

namespace lastseat::impl {

// An instance whose clock runs ahead sees live holds as expired, and hands their seats out again.
class InstanceClock : public Clock {
 public:
  Instant now(Runtime& runtime, Instant) const override { return runtime.now(); }
};

}  // namespace lastseat::impl

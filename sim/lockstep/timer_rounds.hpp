#pragma once

#include <optional>

#include "impl/ports/time.hpp"

// Services poll every second, and runtimes tick far more often, so the clock cannot visit every
// timer of a ten-minute hold. It leaps, and the timers that are then overdue fire once, in a round.
// Rounds fall on a grid that depends only on the history. A timer that one run has and another
// lacks, such as a garbage collector's, therefore moves no other.
namespace lastseat::sim::lockstep {

// The first round at least `wait` after the outside world last stirred the service. While someone
// is waiting for the service, it is at most a quarter late.
impl::Duration next_round(impl::Duration wait, bool awaited);

}  // namespace lastseat::sim::lockstep

#include "sim/lockstep/timer_rounds.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lastseat::sim::lockstep {

impl::Duration next_round(impl::Duration wait, bool awaited) {
  using namespace std::chrono_literals;
  if (awaited) {
    // Powers of two keep the rounds off the whole milliseconds that timers are set for.
    const auto micros = static_cast<std::uint64_t>(std::max<impl::Duration>(wait, 1us).count());
    const std::uint64_t gap = std::max<std::uint64_t>(std::bit_floor(micros) / 4, 1024);
    return impl::Duration((micros + gap - 1) / gap * gap);
  }
  if (wait <= 125ms) return 125ms;
  impl::Duration round = 1250ms;
  while (round < wait) round *= 5;
  return round;
}

}  // namespace lastseat::sim::lockstep

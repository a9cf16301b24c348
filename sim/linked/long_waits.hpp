#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <set>

#include "impl/ports/time.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::sim {

// Some faults take days to play out, and simulating days of periodic jobs would cost more than the
// whole sale. So once all else has settled, the clock skips to each such moment with no jobs run.
class LongWaits {
 public:
  using Duration = impl::Duration;

  void expect(Duration moment) {
    if (moment > Duration::zero()) moments_.insert(moment);
    days_left_ = days_of_grace;
  }

  // The next moment after which the service must have time to settle. It may have passed.
  std::optional<Duration> take_next(Duration now) {
    if (!moments_.empty()) return moments_.extract(moments_.begin()).value();
    if (days_left_ == 0) return std::nullopt;
    --days_left_;
    return now + over_a_day;
  }

  void leap(Duration now, Duration until) {
    skipped_ += std::max(until - std::max(now, resume_at_), Duration::zero());
    resume_at_ = std::max(resume_at_, until);
  }
  Duration resume_at() const { return resume_at_; }
  Duration skipped() const { return skipped_; }

  std::uint64_t state_hash(Duration now) const {
    std::uint64_t hash = traces::hash_of(days_left_, std::max(resume_at_, now).count());
    for (const Duration moment : moments_) hash = traces::mix(hash, moment.count());
    return hash;
  }

  static constexpr Duration over_a_day = std::chrono::hours(25);

 private:
  // One day for an idempotency key to expire, and one for the daily check of the next refund.
  static constexpr int days_of_grace = 2;

  std::set<Duration> moments_;
  int days_left_ = 0;
  Duration resume_at_{};
  Duration skipped_{};
};

}  // namespace lastseat::sim

#pragma once

#include <chrono>
#include <cstdint>
#include <map>

#include "model/facts/order.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// How long a lock, or a request that nobody waits for, may outlast the fault behind it.
inline constexpr Time aftermath = std::chrono::minutes(1);

// Tracks which requests the injected faults could have affected, so that only those are excused.
class Troubles {
 public:
  // `order` is the one that the fault names, if it is known.
  void note(const Event& fault, const Order* order);

  // Whether a fault inside the service, or a lock that it left, could have met a request.
  bool disturbed(Time asked_at) const { return asked_at <= disturbed_until_; }
  // Whether any fault could have kept the request from succeeding.
  bool explain(const Event& answer, Time asked_at) const;

  // Hashes all that `disturbed` and `explain` depend on, for requests asked at `since` or later.
  std::uint64_t state_hash(Time since) const;

 private:
  bool provider_explains(const Event& answer, Time asked_at) const;

  Time disturbed_until_ = Time::min();
  Time cut_off_until_ = Time::min();  // The network between clients and service.
  // Until when a provider error excuses failures: by booking (0 if it names none), and by seat if
  // that booking's hold had expired. Counted stock is seat 0.
  std::map<std::int64_t, Time> provider_until_;
  std::map<std::uint32_t, Time> takeover_until_;
};

}  // namespace lastseat::model

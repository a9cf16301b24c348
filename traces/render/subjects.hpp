#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "traces/event.hpp"

namespace lastseat::traces {

constexpr bool is_buyer(Actor actor) {
  return actor.role == Role::buyer || actor.role == Role::bot || actor.role == Role::last_buyer;
}

// Whom and what an event is about. An event names little of that itself: a statement belongs to a
// task, the task to a request, the request to a booking, and the booking to a buyer and seats.
struct Subject {
  std::uint32_t buyer = 0;
  std::int64_t booking = 0;
  std::vector<std::uint32_t> seats;
  std::int64_t quantity = 0;
};

class Subjects {
 public:
  explicit Subjects(std::span<const Event> events);

  Subject of(const Event& event) const;
  // The `asked`, `webhook_sent` or `delivered` that began the event's task.
  const Event* request_of(const Event& event) const;
  // Payments' ids are hashes, so reports number them as they appear.
  std::size_t payment_number(std::uint64_t payment) const;
  // Whether an earlier event told of the same ticket, or sent the same webhook or hold.
  bool repeats(const Event& event) const;

 private:
  void follow_keys(std::span<const Event> events);

  std::map<std::uint64_t, const Event*> requests_;
  std::map<std::uint64_t, Subject> tasks_;
  std::map<std::int64_t, Subject> bookings_;
  std::map<std::uint64_t, std::size_t> payments_;
  std::map<std::pair<Kind, std::uint64_t>, const Event*> first_tellings_;
};

}  // namespace lastseat::traces

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/facts/kinds.hpp"
#include "model/facts/order.hpp"
#include "model/facts/troubles.hpp"
#include "model/facts/use.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// A service's clock may count whole seconds, so the times that it gives may be out by this much.
inline constexpr Time clock_slack = std::chrono::seconds(1);

constexpr bool succeeded(const Event& answer) { return answer.status / 100 == 2; }

// Whether the service says that it refused the request for load alone, before it had any effect.
constexpr bool was_shed(const Event& answer) {
  return answer.status == 503 && answer.text == "overloaded";
}

// Whether the request may yet take effect, or may have done so unseen.
constexpr bool in_doubt(const Event& answer) {
  return (answer.status == 0 || answer.status >= 500) && !was_shed(answer);
}

// Whether the request certainly had no effect.
constexpr bool was_refused(const Event& answer) { return !succeeded(answer) && !in_doubt(answer); }

// The seats that a hold names, sorted and without repeats.
std::vector<std::uint32_t> seats_of(const Event& hold);
// How many different seats, or units, a hold asks for.
std::int64_t units_of(const Event& hold);

// What a history has established so far, gathered once for every check that reads it.
class Facts {
 public:
  // A request, or the delivery of a webhook.
  struct Request {
    Time asked_at{};
    std::size_t asked_event = no_event;
    bool shed = false;  // It met a full connection pool, or the provider's rate limit.
    bool holds = false;
    bool crowded = false;  // Set when answered: other requests may have overlapped it.
  };

  // The kinds of event that do not commute between tasks: their order changes the facts.
  static constexpr Kinds ordered = {Kind::asked,         Kind::answered, Kind::ticket_issued,
                                    Kind::ticket_voided, Kind::charged,  Kind::refunded,
                                    Kind::refund_failed, Kind::fault,    Kind::last_call,
                                    Kind::authorized};
  // Load excuses an answer only if it came first, so shedding conflicts with every request.
  static std::optional<Use> use_of(const Event& event);

  explicit Facts(traces::Terms terms) : terms_(std::move(terms)) {}

  void reset();
  // Takes every event of the history, before any check sees it.
  void observe(const Event& event);
  // Called instead of `observe` for an event about another sale or another shop.
  void pass_over(const Event& event);
  std::uint64_t state_hash() const;

  // Of the latest event: its index and time, and the order, ticket and request that it concerns.
  std::size_t event_index() const { return events_ - 1; }
  Time now() const { return now_; }
  const Order* order() const { return order_; }
  const Ticket* ticket() const { return ticket_; }
  const Request& request() const { return request_; }
  // If the request names another buyer's order, that order. `order()` is then null, since such a
  // request must have no effect.
  const Order* order_of_another() const { return order_of_another_; }
  // Whether the event is the first report of its hold, ticket, void, charge or refund.
  bool is_news() const { return news_; }
  // If the event refuses a release, refund or cancellation, the orders that this would have ended.
  std::span<const Order> reinstated() const { return reinstated_; }

  const traces::Terms& terms() const { return terms_; }
  // In order of first mention.
  std::span<const Order> orders() const { return {orders_.data(), order_count_}; }
  const Order* find_order(std::int64_t booking) const;
  Progress cancellation() const { return cancellation_; }
  std::size_t cancellation_event() const { return cancellation_event_; }
  bool past_last_call() const { return past_last_call_; }

  // Whether a fault inside the service, or a lock that it left, could have met this request.
  bool disturbed(const Request& request) const { return troubles_.disturbed(request.asked_at); }
  // Whether a fault or load could have kept the latest event, an answer, from being a success.
  bool explains_failure(const Event& answer) const;
  bool is_asking_to_hold(std::uint64_t task) const;

  // A hold certainly runs from its 201 until its deadline, or until its release is set in motion.
  bool surely_holding(const Order& order) const;
  // What the order certainly has now, by its hold or by its tickets.
  bool surely_has(const Order& order, std::uint32_t seat) const;
  std::int64_t sure_units(const Order& order) const;

 private:
  Order& mention(const Event& event);
  bool names_another_buyers_order(const Event& event);
  void change_ticket(const Event& event, const auto& change);
  void open_request(const Event& event);
  void close_request(const Event& event);
  // Counts a cancellation, release or refund: `sign` is 1 when it is asked and -1 when refused.
  void count_undoing(const Event& event, int sign);
  void on_answered(const Event& event);
  void on_ticket(const Event& event);
  void on_money(const Event& event);

  traces::Terms terms_;
  std::vector<Order> orders_;  // Entries past `order_count_` are kept to reuse their memory.
  std::size_t order_count_ = 0;
  boost::unordered_flat_map<std::int64_t, std::size_t> order_by_id_;
  boost::unordered_flat_map<std::uint64_t, Request> open_requests_;
  Time busy_until_ = Time::min();  // Due to requests that are no longer open.
  Progress cancellation_ = Progress::unasked;
  std::int32_t cancellations_ = 0;
  std::size_t cancellation_event_ = no_event;
  bool past_last_call_ = false;
  Troubles troubles_;

  std::size_t events_ = 0;
  Time now_{};
  Order* order_ = nullptr;
  const Order* order_of_another_ = nullptr;
  Ticket* ticket_ = nullptr;
  Request request_;
  bool news_ = false;
  std::span<const Order> reinstated_;
};

}  // namespace lastseat::model

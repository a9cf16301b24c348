#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/kinds.hpp"
#include "traces/event.hpp"

namespace lastseat::model {

// Members that end in `_event` are indexes into the history, kept only as evidence.
inline constexpr std::size_t no_event = std::numeric_limits<std::size_t>::max();

// How long a lock, or a request that nobody waits for, may outlast the fault behind it.
inline constexpr traces::Time aftermath = std::chrono::minutes(1);

constexpr bool succeeded(const traces::Event& answer) { return answer.status / 100 == 2; }

// Whether the request was refused for load alone, before it had any effect.
constexpr bool was_shed(const traces::Event& answer) {
  return answer.status == 503 && answer.text == "overloaded";
}

// Whether the request may yet take effect, or may have done so unseen.
constexpr bool in_doubt(const traces::Event& answer) {
  return (answer.status == 0 || answer.status >= 500) && !was_shed(answer);
}

// How many seats or units a hold asks for.
inline std::int64_t units_of(const traces::Event& hold) {
  return hold.seats.empty() ? hold.quantity : static_cast<std::int64_t>(hold.seats.size());
}

// How far a request of the organiser's has got.
enum class Progress : std::uint8_t { unasked, asked, confirmed };

struct Ticket {
  std::int64_t id = 0;
  std::uint32_t seat = 0;
  bool issued = false;
  bool voided = false;
  Progress recall = Progress::unasked;  // The organiser's refund of this ticket.
  std::size_t issued_event = no_event;
  std::size_t voided_event = no_event;
  std::size_t recall_event = no_event;

  bool valid() const { return issued && !voided; }
  // Valid for certain: news of a void may lag behind the void.
  bool firm() const { return valid() && recall == Progress::unasked; }
};

// A charge or a refund.
struct Transfer {
  std::uint64_t id = 0;
  std::int64_t amount = 0;
  bool failed = false;
  std::size_t event = no_event;
};

// All that an outsider knows of one booking.
struct Order {
  std::size_t index = 0;  // In Facts::orders.
  std::int64_t id = 0;
  std::uint32_t buyer = 0;
  std::uint64_t key = 0;
  std::vector<std::uint32_t> seats;
  std::int64_t units = 0;  // Zero until it is granted.
  bool granted = false;
  bool after_last_call = false;
  bool releasing = false;  // Its release has been set in motion.
  traces::Time deadline{};
  std::size_t granted_event = no_event;
  std::vector<Ticket> tickets;
  std::vector<Transfer> charges;
  std::vector<Transfer> refunds;

  std::int64_t charged() const;
  std::int64_t refunded() const;  // Failed refunds left out.
  std::int64_t issued_tickets() const;
  std::int64_t valid_tickets() const;
  std::int64_t firm_tickets() const;
  const Ticket* firm_ticket_for(std::uint32_t seat) const;
};

// What a history has established so far, gathered once for every check that reads it.
class Facts {
 public:
  struct Request {
    traces::Time asked_at{};
    std::size_t asked_event = no_event;
  };

  // The kinds whose order, between tasks, changes the facts.
  static constexpr Kinds ordered = {
      traces::Kind::asked,         traces::Kind::answered, traces::Kind::ticket_issued,
      traces::Kind::ticket_voided, traces::Kind::charged,  traces::Kind::refunded,
      traces::Kind::refund_failed, traces::Kind::fault,    traces::Kind::last_call};

  explicit Facts(const traces::Terms& terms) : terms_(terms) {}

  void reset();
  // Takes every event of the history, before any check sees it.
  void observe(const traces::Event& event);
  // Takes the place of `observe` for one that is about another sale.
  void pass_over(const traces::Event& event);
  std::uint64_t state_hash() const;

  // Of the latest event: its index and time, and the order, ticket and request that it concerns.
  std::size_t event_index() const { return events_ - 1; }
  traces::Time now() const { return now_; }
  const Order* order() const { return order_; }
  const Ticket* ticket() const { return ticket_; }
  const Request& request() const { return request_; }
  // Whether it is the first word of a hold, a ticket, a void, a charge or a refund.
  bool is_news() const { return news_; }

  const traces::Terms& terms() const { return terms_; }
  // In order of first mention.
  std::span<const Order> orders() const { return {orders_.data(), order_count_}; }
  Progress cancellation() const { return cancellation_; }
  std::size_t cancellation_event() const { return cancellation_event_; }
  bool past_last_call() const { return past_last_call_; }

  // Whether a fault that causes errors, or a lock that it left, could have met this request.
  bool disturbed(const Request& request) const { return request.asked_at <= disturbed_until_; }
  // A hold certainly runs from its 201 until its deadline, or until its release is set in motion.
  bool surely_holding(const Order& order) const;
  // What the order certainly has now, by its hold or by its tickets.
  bool surely_has(const Order& order, std::uint32_t seat) const;
  std::int64_t sure_units(const Order& order) const;

 private:
  Order& mention(const traces::Event& event);
  Ticket& mention_ticket(const traces::Event& event);
  void on_asked(const traces::Event& event);
  void on_answered(const traces::Event& event);
  void on_ticket(const traces::Event& event);
  void on_money(const traces::Event& event);
  void on_fault(const traces::Event& event);

  traces::Terms terms_;
  std::vector<Order> orders_;  // Those past `order_count_` only keep their memory for the next run.
  std::size_t order_count_ = 0;
  boost::unordered_flat_map<std::int64_t, std::size_t> order_by_id_;
  boost::unordered_flat_map<std::uint64_t, Request> open_requests_;
  Progress cancellation_ = Progress::unasked;
  std::size_t cancellation_event_ = no_event;
  bool past_last_call_ = false;
  traces::Time disturbed_until_ = traces::Time::min();

  std::size_t events_ = 0;
  traces::Time now_{};
  Order* order_ = nullptr;
  Ticket* ticket_ = nullptr;
  Request request_;
  bool news_ = false;
};

}  // namespace lastseat::model

#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "traces/event.hpp"
#include "traces/support/hash.hpp"

namespace lastseat::model {

using traces::Event;
using traces::hash_of;
using traces::Kind;
using traces::Route;
using traces::Standing;
using traces::Time;

// Members that end in `_event` are indexes into the history, kept only as evidence.
inline constexpr std::size_t no_event = std::numeric_limits<std::size_t>::max();

// The state of a request by the organiser. A refusal returns it to `unasked`.
enum class Progress : std::uint8_t { unasked, asked, confirmed };

struct Ticket {
  std::int64_t id = 0;
  std::uint32_t seat = 0;
  bool issued = false;
  bool voided = false;
  Progress recall = Progress::unasked;  // The organiser's refund of this ticket.
  std::int32_t recalls = 0;             // Requests for that, less those refused.
  std::optional<std::int64_t> due;      // What it costs, if the history says.
  std::size_t issued_event = no_event;
  std::size_t voided_event = no_event;
  std::size_t recall_event = no_event;

  bool valid() const { return issued && !voided; }
  // Certainly valid. Once a refund is asked for, the ticket may be void before we hear of it.
  bool firm() const { return valid() && recall == Progress::unasked; }
};

struct Transfer {
  std::uint64_t id = 0;
  std::int64_t amount = 0;
  bool failed = false;
  bool wrong_currency = false;
  std::size_t event = no_event;
};

// What a client can observe of one booking. Each query takes constant time, however many tickets
// the booking has.
class Order {
 public:
  std::size_t index = 0;  // In Facts::orders.
  std::int64_t id = 0;
  std::uint32_t buyer = 0;
  std::uint64_t key = 0;
  std::vector<std::uint32_t> seats;  // Sorted, without repeats.
  std::int64_t units = 0;            // Zero until it is granted.
  bool granted = false;
  bool after_last_call = false;
  bool releasing = false;  // Its release has been set in motion, and not refused.
  Time deadline{};
  std::size_t granted_event = no_event;
  std::vector<Ticket> tickets;
  std::vector<Transfer> charges;
  std::vector<Transfer> refunds;
  std::optional<Transfer> authorization;  // The latest.
  std::optional<std::int64_t> due;        // What it all costs, if the history says.

  // An authorisation can buy its seats just as a charge can.
  bool has_paid() const { return !charges.empty() || authorization; }
  bool is_paid_by(const Event& event) const {
    return event.kind == Kind::authorized || (event.kind == Kind::charged && !authorization);
  }
  std::int64_t charged() const { return sums_.charged; }
  std::int64_t refunded() const { return sums_.refunded; }  // Failed refunds left out.
  std::int64_t fees_kept() const { return sums_.fees; }
  // What its valid tickets cost. `price` is that of one, or zero if the terms name none.
  std::int64_t worth(std::int64_t price) const;
  std::int64_t issued_tickets() const { return sums_.issued; }
  std::int64_t valid_tickets() const { return sums_.valid; }
  std::int64_t firm_tickets() const { return sums_.firm; }
  std::int64_t recalled_tickets() const { return sums_.recalled; }
  std::int64_t tickets_given_up() const { return sums_.given_up; }  // Recalled or voided.
  std::int32_t releases() const { return releases_; }  // Set in motion, less those refused.
  bool has_seat(std::uint32_t seat) const;
  // The first ticket that was seen for the seat, and the first that is firm.
  const Ticket* ticket_for(std::uint32_t seat) const;
  const Ticket* firm_ticket_for(std::uint32_t seat) const;

 private:
  friend class Facts;

  enum class Key : std::uint8_t { ticket, seat, charge, refund };
  struct Sums {
    std::int64_t charged = 0;
    std::int64_t refunded = 0;
    std::int64_t fees = 0;
    std::int64_t stated = 0;  // The dues of valid tickets,
    std::int64_t priced = 0;  // and how many have one.
    std::int64_t issued = 0;
    std::int64_t valid = 0;
    std::int64_t firm = 0;
    std::int64_t recalled = 0;
    std::int64_t given_up = 0;
  };

  // Forgets everything, but keeps its memory for the next run.
  void clear();
  Ticket& mention_ticket(const Event& event);
  // Lets a new ticket take the place of one that is void, as if that had never been issued.
  void replace_ticket(std::int64_t old_id, std::int64_t new_id);
  // A ticket is counted out (-1) before it changes, and counted in (1) after.
  void count(const Ticket& ticket, int sign);
  // Returns whether this is the first report of that charge or refund.
  bool note_transfer(const Event& event, Transfer transfer);
  void add_releases(int count);
  std::uint64_t state_hash(Time now) const;

  Sums sums_;
  std::int32_t releases_ = 0;
  boost::unordered_flat_map<std::pair<Key, std::uint64_t>, std::size_t> places_;
};

}  // namespace lastseat::model

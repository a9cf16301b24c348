#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// The events that make up a history: what happened in a run, in order.
namespace lastseat::traces {

// Since the sale opened, on the true clock.
using Time = std::chrono::microseconds;

enum class Fault : std::uint8_t {
  duplicate_webhook,
  late_payment,
  reordered_webhook,
  lost_webhook,
  provider_error,
  crash,
  pause,
  network,
  clock_skew,
  redis_loss,
  redelivery,
  replica_lag,  // Also marks a statement that the lagging replica answered.
  failover,
};

inline constexpr std::array<std::string_view, 13> fault_names = {"duplicate-webhook",
                                                                 "late-payment",
                                                                 "reordered-webhook",
                                                                 "lost-webhook",
                                                                 "provider-error",
                                                                 "crash",
                                                                 "pause",
                                                                 "network",
                                                                 "clock-skew",
                                                                 "redis-loss",
                                                                 "redelivery",
                                                                 "replica-lag",
                                                                 "failover"};

constexpr std::string_view name_of(Fault fault) {
  return fault_names.at(static_cast<std::size_t>(fault));
}

enum class Role : std::uint8_t {
  world,
  buyer,
  bot,         // A buyer who ignores Retry-After.
  last_buyer,  // Comes after `last_call`, to buy what should be free.
  organiser,
  instance,
  database,
  redis,
  broker,
  provider,
};

// Buyers, bots and last buyers share one numbering, from 1. So do instances.
struct Actor {
  Role role = Role::world;
  std::uint32_t number = 0;

  bool operator==(const Actor&) const = default;
};

enum class Route : std::uint8_t {
  none,
  hold,           // seats or quantity, key; a 201 adds booking and deadline
  booking,        // booking
  release,        // booking
  pay,            // booking; the answer adds payment
  come_back,      // booking: the buyer's return from paying
  seat_map,       // the answer's seats are those shown as free
  queue,          // a 200 has place, deadline (the lease's end), and standing (waiting or admitted)
  cancel_event,   //
  refund_ticket,  // ticket, booking
};

// Whose payment or webhook it is. Only the shop's own may have any effect.
enum class Origin : std::uint8_t {
  own,
  other_shop,  // Another shop's on the same account, which names one of this shop's bookings.
  forged,      // A webhook with a wrong signature.
  reversal,    // Money sent back without the service: in the provider's dashboard, or by a dispute.
};

// The number of a buyer who owns no booking, and names other people's.
inline constexpr std::uint32_t stranger = 9'999'999;

// What an answer said of a booking, or of a visitor to the waiting room.
enum class Standing : std::uint8_t { unsaid, held, sold, released, refunded, waiting, admitted };

// Each kind lists the fields that it sets besides `time` and `actor`.
enum class Kind : std::uint8_t {
  // Seen from outside, of any service.
  asked,          // task, route, buyer, and the route's fields
  answered,       // all of its `asked`; status (0: gave up waiting), standing, text (the error)
  ticket_issued,  // ticket, booking, buyer, seats (one; none if counted). Repeats per mail or view
                  // An export may add amount (its cost) and key (the ticket that it replaces)
  ticket_voided,  // the same
  payment_created,   // payment, booking, amount
  charged,           // payment, booking, amount, text (the currency, where known)
  declined,          // payment, booking
  payment_canceled,  // payment, booking
  refunded,          // refund, payment, booking, amount, quantity (a fee that is kept)
  refund_failed,     // the same: the money of an earlier `refunded` did not reach the buyer
  webhook_sent,      // task, key (the event's id), text (its type), payment, booking, origin
  webhook_answered,  // the same, and status
  alerted,           // booking, text
  shed,              // task: a request met a full connection pool, or the provider's rate limit
  left,              // buyer: will send nothing more

  // The phases of a run.
  faults_stopped,  // No new fault fires, though one may still be running its course.
  last_call,       // Every fault has ended, every deadline has passed and the service has settled.
  drained,         // The last buyers are done. Liveness is judged here.
  stuck,           // text: the run cannot drain, and ends here

  // Seen only inside the simulation. `task` is the request being served, or a background task.
  fault,            // fault, text, deadline (when its effects end); task and booking where known
  restarted,        //
  statement,        // task, call, key (the connection), text (SQL), quantity (rows),
                    // outcome (SQLSTATE), locking
  lock_wait,        // task, call, text: the statement waits; its `statement` comes when it ends
  abandoned,        // task, key: it gave up its open transaction, or lost its connection
  provider_called,  // task, call, text (the operation), booking, payment: as the call is sent
  redis_command,    // task, call, text (the verb), key: one that is none of the next three
  key_claimed,      // the same: SET NX succeeded
  key_written,      // the same: SET without NX
  key_deleted,      // the same: a key that existed was deleted
  published,        // task, call, text (the queue), key (the message)
  delivered,        // the same
  counted,          // text: a situation that the world saw, or the service in a task
  service_error,    // task, text

  // Seen from outside.
  authorized,  // payment, booking, amount, text (the currency): set aside, to be captured later
};

inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::authorized) + 1;

// Whether the kind is about one event's sale. The rest are about the world that all sales share.
constexpr bool concerns_one_sale(Kind kind) {
  return (kind <= Kind::left && kind != Kind::shed) || kind == Kind::authorized;
}

// The `amount` of a hold or a ticket that is said to cost nothing. Zero says nothing of its cost.
inline constexpr std::int64_t free_of_charge = -1;

struct RowChange {
  struct Cell {
    std::string column;
    std::string before;  // Empty for an insert.
    std::string after;   // Empty for a delete.
  };

  enum class Write : std::uint8_t { inserted, updated, deleted };

  Write write = Write::updated;
  std::string table;
  std::string row;          // What to call it: its code if it has one, else its id or first column.
  std::vector<Cell> cells;  // Of an update, only those that changed.
  std::vector<Cell> unchanged;  // The rest, with their values as `after`.
};

// Text for people. It is made only when a run is recorded, and no digest or property reads it.
struct Detail {
  std::string note;  // A fault's particulars, a Redis command in full, the rows that a query read.
  std::vector<std::string> parameters;
  std::vector<RowChange> changes;
  std::vector<std::string> base_tables;  // Those under the views that a statement names.
};

// Ids are opaque, and zero means "none". Seats are numbered from 1.
struct Event {
  Kind kind = Kind::counted;
  Actor actor;
  Time time{};
  std::uint64_t task = 0;  // One attempt at a request: its `asked`, its work and its `answered`.
  std::uint64_t call = 0;  // One use of a port, where a debugger can stop.
  Route route = Route::none;
  Standing standing = Standing::unsaid;
  Fault fault{};
  Origin origin = Origin::own;
  bool locking = false;       // After this statement, the task's transaction holds a row lock.
  bool second_event = false;  // For a kind that concerns one sale: it is the second event's.
  std::int32_t status = 0;
  std::uint32_t buyer = 0;
  std::uint64_t key = 0;  // A hold's idempotency key, shared by its retries and double clicks.
  std::int64_t booking = 0;
  std::int64_t ticket = 0;
  std::uint64_t payment = 0;
  std::uint64_t refund = 0;
  std::int64_t amount = 0;
  std::int64_t quantity = 0;
  std::int64_t place = 0;
  Time deadline{};
  std::vector<std::uint32_t> seats;
  std::uint64_t content = 0;  // A hash of the texts, parameters and results, for the digest.

  // These outlive every run: they are constants, or come from `keep`.
  std::string_view text;
  std::string_view outcome;
  std::string_view file;
  std::uint32_t line = 0;

  std::shared_ptr<const Detail> detail;
};

// Gives a copy of `text` that lasts as long as the process. Equal texts share one copy.
std::string_view keep(std::string_view text);

// Covers every field from `kind` to `content`.
std::uint64_t digest_of(const Event& event);

// What the sale promised, which is all that a property may know of a scenario.
struct Terms {
  bool counted = false;
  std::uint32_t seats = 0;  // Or the capacity.
  std::int64_t price = 0;
  Time hold_for{};
  std::uint32_t limit = 0;
  bool release_on_decline = false;
  Time map_lag{};
  std::uint32_t room_size = 0;
  Time room_lease{};
  bool buyers_pay = true;     // False when everyone, the last buyers too, only holds.
  bool in_turn = false;       // Each command is given once the last has taken its full effect.
  bool second_event = false;  // Another event is on sale beside it, on the same terms.
  std::string currency;       // As "usd". Empty if it is not known.
  bool no_holds = false;      // An order keeps nothing from others until it is paid for.
  bool no_deadlines = false;  // An unpaid order may last any time. Its deadline is the least.
  // The shop says only that an order is sold. Its tickets stand for that, one for each seat.
  bool implied_tickets = false;
  bool may_lag = false;  // A queue or a poller may take longer over a command than `in_turn` waits.

  bool operator==(const Terms&) const = default;
};

class EventSink {
 public:
  virtual ~EventSink() = default;
  // Called before a run's first event, since each run may draw terms of its own.
  virtual void begin(const Terms& /*terms*/) {}
  // Returns false to end the run at this event.
  virtual bool observe(const Event& event) = 0;
};

}  // namespace lastseat::traces

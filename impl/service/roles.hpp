#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "impl/service/bookings.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Every transaction locks in this order: event, buyer, stock, booking, tickets.

// How many seats or units can be held now, and how many more are held but not yet sold.
struct Supply {
  std::int64_t free = 0;
  std::int64_t unsold = 0;  // The free ones included.
};

// What is for sale. Each change happens inside the transaction that then updates the booking, and
// is rolled back with it if a rival got to the booking first.
class Stock : public Part {
 public:
  static constexpr std::string_view key = "stock";

  virtual Task<void> open(Context context, Transaction& tx, const NewEvent& event) const = 0;
  // Answers a well-formed request, of which `hold` has only the event, user, key and what it asks.
  virtual Task<Response> hold(Context context, Hold hold) const = 0;
  // Sells what the booking holds. False if it no longer holds all of it.
  virtual Task<bool> sell(Context context, Transaction& tx, const Booking& booking) const = 0;
  // Frees whatever the booking still holds, which may be nothing.
  virtual Task<void> give_back(Context context, Transaction& tx, const Booking& booking) const = 0;
  // Puts one sold seat or unit on sale again.
  virtual Task<void> restock(Context context, Transaction& tx, const Booking& booking,
                             SeatId seat) const = 0;
  // An estimate that takes no lock, for the waiting room. Without one the room never says "sold
  // out".
  virtual Task<std::optional<Supply>> supply(Context /*context*/, Transaction& /*tx*/,
                                             EventId /*event*/) const {
    co_return std::nullopt;
  }
  // Frees what expired holds still have.
  virtual Task<void> sweep(Context /*context*/) const { co_return; }
  // Follows the commit that sold, released or refunded a booking, unless a crash comes first.
  virtual Task<void> hold_ended(Context /*context*/, const Booking& /*booking*/) const {
    co_return;
  }
};

// Stands in front of every request. Gates are asked in the order of their keys.
class Gate : public Part {
 public:
  // An answer ends the request here.
  virtual Task<std::optional<Response>> intercept(Context context,
                                                  const Request& request) const = 0;
  virtual bool is_waiting_room() const { return false; }
  bool always_runs() const override { return !is_waiting_room(); }
  // Prepares for a new event, in the transaction that creates it.
  virtual Task<void> open(Transaction& /*tx*/, const NewEvent& /*event*/) const { co_return; }
};

// Whose time deadlines are set and judged by.
class Clock : public Part {
 public:
  static constexpr std::string_view key = "clock";

  // `database_now` came with the rows that are being judged.
  virtual Instant now(Runtime& runtime, Instant database_now) const = 0;
};

// Takes a hold's seats, each through the hold strategy, and records the booking.
class Groups : public Part {
 public:
  static constexpr std::string_view key = "groups";

  virtual Task<Booked> book(Context context, const Hold& hold) const = 0;
};

// Keeps a buyer within the event's limit. It is asked only when there is one.
class BuyerLimit : public Part {
 public:
  static constexpr std::string_view key = "limit";

  // Whether the buyer may have `wanted`, besides the other bookings that they hold and own.
  virtual Task<bool> allows(Transaction& tx, const Allowance& wanted) const = 0;
};

// How the seats of an expired hold come back on sale.
class Expiry : public Part {
 public:
  static constexpr std::string_view key = "expiry";

  bool always_runs() const override { return true; }
  virtual bool takers_reclaim() const { return true; }
  virtual void granted(Context /*context*/, const Hold& /*hold*/) const {}
};

class SeatMap : public Part {
 public:
  static constexpr std::string_view key = "seat_map";

  // Nothing for an unknown event.
  virtual Task<std::optional<std::vector<SeatView>>> read(Context context, EventId event) const = 0;
};

// Marks a paid booking's seats as sold, or says that they are no longer its own.
class Confirmation : public Part {
 public:
  static constexpr std::string_view key = "confirm";

  virtual Task<bool> sell(Transaction& tx, const Booking& booking) const = 0;
};

// The last guard against selling a seat twice. It consists of its migrations.
class Fence : public Part {
 public:
  static constexpr std::string_view key = "fence";

  bool always_runs() const override { return true; }
};

// Starts the payment for a booking that is held.
class Checkout : public Part {
 public:
  static constexpr std::string_view key = "checkout";

  virtual Task<Response> pay(Context context, const Booking& booking,
                             const std::string& payment_method) const = 0;
  // Sells the booking and captures its authorised payment, or else cancels that payment.
  virtual Task<void> settle_authorised(Context context, const Booking& booking,
                                       const Payment& payment) const;
  // Whether a sold booking's money has been taken, as it must be before any can be refunded.
  virtual Task<bool> collect(Context /*context*/, const std::string& /*payment*/) const {
    co_return true;
  }
};

// Deals with money that arrives when the booking has lost its hold.
class LatePayment : public Part {
 public:
  static constexpr std::string_view key = "late_payment";

  virtual Task<void> handle(Context context, const Booking& booking) const = 0;
};

// Chooses the idempotency key with which a refund is requested.
class RefundKey : public Part {
 public:
  static constexpr std::string_view key = "refund_key";

  // `attempt` names this refund, and changes only when a retry needs a new key.
  virtual std::string choose(Runtime& runtime, const std::string& attempt) const = 0;
};

// Stops an event's sale, and sees that everyone is refunded.
class Cancellation : public Part {
 public:
  static constexpr std::string_view key = "cancellation";

  // False for an unknown event.
  virtual Task<bool> cancel(Context context, EventId event) const = 0;
};

// A design's part for one role. Reaching through it counts as using the part.
template <class Role>
struct Chosen {
  const Role& part;

  const Role* operator->() const {
    part.note_use();
    return &part;
  }
};

struct Parts {
  explicit Parts(const Settings& settings, std::vector<std::unique_ptr<const Part>> chosen);

  std::vector<std::unique_ptr<const Part>> all;
  std::vector<const Gate*> gates;
  bool reconcile;
  Duration job_period;
  Duration refund_watch;
  // How long the reconciler leaves new work to the request that is already doing it.
  Duration head_start = job_period / 4;

  Chosen<Stock> stock{find<Stock>()};
  Chosen<HoldStrategy> hold{find<HoldStrategy>()};
  Chosen<Clock> clock{find<Clock>()};
  const Groups& groups = find<Groups>();  // Only several seats count as a use.
  Chosen<BuyerLimit> limit{find<BuyerLimit>()};
  Chosen<Expiry> expiry{find<Expiry>()};
  Chosen<SeatMap> seat_map{find<SeatMap>()};
  Chosen<Confirmation> confirmation{find<Confirmation>()};
  Chosen<Checkout> checkout{find<Checkout>()};
  Chosen<WebhookHandler> webhook{find<WebhookHandler>()};
  Chosen<LatePayment> late_payment{find<LatePayment>()};
  Chosen<RefundKey> refund_key{find<RefundKey>()};
  Chosen<Cancellation> cancellation{find<Cancellation>()};

 private:
  template <class Role>
  const Role& find() const {
    for (const auto& part : all) {
      if (const auto* found = dynamic_cast<const Role*>(part.get())) return *found;
    }
    throw BadDesign("design." + std::string(Role::key) + " names a part of another kind");
  }
};

}  // namespace lastseat::impl

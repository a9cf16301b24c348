#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "impl/ports/ports.hpp"
#include "impl/service/api.hpp"
#include "impl/service/design.hpp"
#include "impl/service/service.hpp"

namespace lastseat::impl {

struct Booking;
struct Parts;

// One instance's ports, and the design's other parts. Pass it by value: a task may outlive its
// caller.
struct Context : Ports {
  const Parts& parts;
};

class Settings {
 public:
  explicit Settings(Design complete) : values_(std::move(complete)) {}

  template <class T>
  const T& get(const std::string& key) const {
    return std::get<T>(values_.at(key));
  }

 private:
  Design values_;
};

// One interchangeable piece of the service. It is shared by instances and threads, so it keeps
// nothing but its settings. A constructor may take `const Settings&`, and throw BadDesign.
class Part {
 public:
  virtual ~Part() = default;

  virtual void declare(Needs& /*needs*/) const {}
  // The part's own tables. They are created after the service's.
  virtual std::vector<Migration> migrations() const { return {}; }
  // Throws BadDesign if the part cannot keep these terms.
  virtual void check_terms(const NewEvent& /*event*/) const {}
  // Starts the part's background work on one instance.
  virtual void start(Context /*context*/) const {}

  // A pass says nothing about a part that never ran, so use is tracked. True skips the tracking.
  virtual bool always_runs() const { return false; }
  void note_use() const { used_.store(true, std::memory_order_relaxed); }
  bool take_use() const { return used_.exchange(false) || always_runs(); }

 private:
  mutable std::atomic<bool> used_ = false;
};

// A row of `seats`, as it was when the request arrived.
struct Seat {
  SeatId id{};
  std::string code;
  std::int64_t version = 0;
};

// A request for stock, with the event's terms applied. `user` and `key` together name the booking
// before it has an id, and mark the seats as its own.
struct Hold {
  EventId event{};
  std::string user;
  std::string key;
  HoldRequest asked;
  std::vector<Seat> seats;  // By rising id, which is the order to lock them in.
  std::int64_t quantity = 0;
  std::int64_t limit = 0;
  Money price{};
  Instant now;
  Instant expires_at;
  Instant reclaim_until;  // A rival's hold may be taken over if it expires no later than this.
};

// Nothing when the race was lost.
using Booked = std::optional<BookingId>;

// Decides who gets a seat.
class HoldStrategy : public Part {
 public:
  static constexpr std::string_view key = "hold";

  // If the seat is free, sets its status to 'HELD', fills in held_by, hold_key and
  // hold_expires_at, and raises its version. A lock time-out counts as a loss.
  virtual Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                          const Seat& seat) const = 0;

  // Takes every seat and records the booking, in one transaction. Override it to put a lock round
  // all of that.
  virtual Task<Booked> place(Context context, const Hold& hold) const;

  // Whether a request for a seat that already looks taken is refused without asking the strategy.
  virtual bool refuses_early() const { return true; }

  // How a hold's transaction and a sale's begin, and how often each is tried after a 40001.
  virtual Sql opening() const { return "BEGIN"; }
  virtual int attempts() const { return 1; }

  // For a strategy that keeps its holds elsewhere than in the seats' rows.
  virtual Task<void> forget(Context /*context*/, const Booking& /*booking*/) const { co_return; }
  virtual Task<void> show_holds(Context /*context*/, EventId /*event*/,
                                std::vector<SeatView>& /*seats*/) const {
    co_return;
  }
};

// Acts on the provider's news. Throwing Unavailable or SqlError makes the provider send it again.
class WebhookHandler : public Part {
 public:
  static constexpr std::string_view key = "webhook";

  // Turns the money into tickets or a refund, once for each order.
  virtual Task<void> paid(Context context, const Webhook& webhook) const;
  // Releases the booking if it is still held and the event's terms say so.
  virtual Task<void> declined(Context context, const Webhook& webhook) const;
};

using PartFactory = std::function<std::unique_ptr<Part>(const Settings&)>;

template <class Implementation>
std::unique_ptr<Part> make_part(const Settings& settings) {
  if constexpr (std::is_constructible_v<Implementation, const Settings&>) {
    return std::make_unique<Implementation>(settings);
  } else {
    return std::make_unique<Implementation>();
  }
}

// Throws BadDesign if the key takes no parts or the name is in use.
void add_part(std::string_view key, DesignKey::Part part, PartFactory factory);

// Makes `name` a word that [design] accepts, as in add_part<MyHold>("mine", "What it does").
// Call it before any thread starts.
template <class Implementation>
void add_part(std::string name, std::string help) {
  add_part(Implementation::key, {std::move(name), std::move(help)}, make_part<Implementation>);
}

}  // namespace lastseat::impl

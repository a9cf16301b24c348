#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "impl/counted/counter_rows.hpp"
#include "impl/service/replies.hpp"
#include "impl/service/roles.hpp"

namespace lastseat::impl {

// One statement reads all that is needed to refuse a hold, so losing takes no lock.
inline Task<Result> look_up_stock(Database& database, const Hold& hold) {
  return database.run(
      "SELECT now(), e.hold_for, e.price, e.buyer_limit, e.cancelled, "
      "(SELECT b.id FROM bookings b WHERE b.user_id = $2 AND b.hold_key = $3), "
      "CASE WHEN c.available >= $4 THEN true ELSE c.available + "
      "(SELECT count(*) FROM pool_units p WHERE p.event_id = $1) + "
      "(SELECT coalesce(sum(b.quantity), 0) FROM bookings b "
      "WHERE b.event_id = $1 AND b.status = 'HELD' AND b.expires_at <= now()) >= $4 END "
      "FROM counters c JOIN events e ON e.id = c.event_id WHERE c.event_id = $1",
      hold.event, hold.user, hold.key, hold.quantity);
}

// What every way of selling by quantity shares. An event has one row in `counters`, and a booking
// whose status is 'HELD' is the reservation. Selling, releasing and reclaiming all change that
// status, so only one of them can win.
class CountedStock : public Stock {
 public:
  // Throws BadDesign if another key chooses a part that works only on numbered seats.
  explicit CountedStock(const Settings& settings) {
    const auto refuse = [&](const char* key) {
      throw BadDesign(
          fmt::format("design.{}={} works on numbered seats, and design.stock={} has none", key,
                      settings.get<std::string>(key), settings.get<std::string>("stock")));
    };
    // These roles have nothing to do here, so choosing a part for one would change nothing.
    constexpr std::array idle_roles = {std::pair("hold", "atomic"), std::pair("groups", "ordered"),
                                       std::pair("confirm", "seat-row"),
                                       std::pair("seat_map", "database")};
    for (const auto& [key, usual] : idle_roles) {
      if (settings.get<std::string>(key) != usual) refuse(key);
    }
    const auto& expiry = settings.get<std::string>("expiry");
    if (expiry == "delayed-task" || expiry == "blind-task") refuse("expiry");
  }

  void declare(Needs& needs) const override { needs.counted_stock = true; }

  std::vector<Migration> migrations() const override {
    return {{"counted-1",
             {// `available` leaves out the units that wait in the pool.
              "CREATE TABLE counters (event_id bigint PRIMARY KEY REFERENCES events (id), "
              "capacity bigint NOT NULL, available bigint NOT NULL, "
              "version bigint NOT NULL DEFAULT 0)",
              "CREATE TABLE pool_units (id bigserial PRIMARY KEY, event_id bigint NOT NULL)",
              "CREATE INDEX pool_units_of_event ON pool_units (event_id, id)",
              "CREATE INDEX bookings_held ON bookings (event_id, expires_at) "
              "WHERE status = 'HELD'"}}};
  }

  void check_terms(const NewEvent& event) const override {
    if (event.capacity == 0) {
      throw BadDesign("design.stock sells by quantity, so it needs sale.stock=counted");
    }
  }

  Task<void> open(Context, Transaction& tx, const NewEvent& event) const override {
    co_await tx.run("INSERT INTO counters (event_id, capacity, available) VALUES ($1, $2, $2)",
                    event.event, event.capacity);
  }

  Task<Response> hold(Context context, Hold hold) const override {
    if (!hold.asked.seat_codes.empty()) co_return reply(400, "quantity_required");
    const Result found = co_await look_up_stock(context.database, hold);
    if (found.empty()) co_return reply(404, "no_such_event");
    const Row row = found.row();
    if (!row.is_null(5)) co_return co_await repeated(context, hold, BookingId{row.integer(5)});
    if (row.boolean(4)) co_return reply(409, "event_cancelled");
    if (!row.boolean(6)) co_return reply(409, "not_enough_left");
    apply_terms(context, row, 0, hold);

    Booked booking;
    try {
      booking = co_await place(context, hold);
    } catch (const SqlError& error) {
      if (error.sqlstate() != sqlstate::lock_not_available) throw;
      // A lock timeout on the counter does not mean sold out, so the answer is 503 and not 409.
      co_return try_again(overloaded);
    }
    if (!booking) co_return co_await lost(context, hold);
    context.parts.expiry->granted(context, hold);
    co_return granted(hold, *booking);
  }

  // The units were taken with the hold. The caller's conditional UPDATE of the booking is the sale,
  // so a sale never queues for the counter.
  Task<bool> sell(Context, Transaction&, const Booking& booking) const override {
    co_return booking.status == "HELD";
  }

  Task<void> restock(Context, Transaction& tx, const Booking& booking, SeatId) const override {
    co_await add_to_counter(tx, booking.event, 1);
  }

  Task<std::optional<Supply>> supply(Context, Transaction& tx, EventId event) const override {
    const Result counted = co_await tx.run(
        "SELECT (SELECT available FROM counters WHERE event_id = $1) + "
        "(SELECT count(*) FROM pool_units WHERE event_id = $1), "
        "coalesce(sum(CASE WHEN expires_at <= now() THEN quantity END), 0), "
        "coalesce(sum(quantity), 0) FROM bookings WHERE event_id = $1 AND status = 'HELD'",
        event);
    const Row row = counted.row();
    if (row.is_null(0)) co_return std::nullopt;
    co_return Supply{row.integer(0) + row.integer(1), row.integer(0) + row.integer(2)};
  }

 protected:
  // Takes the hold's units and records the booking. Nothing if the race was lost.
  virtual Task<Booked> place(Context context, const Hold& hold) const = 0;
};

// Records the booking and commits the transaction that took its units.
inline Task<Booked> commit_hold(Transaction& tx, const Hold& hold) {
  const Booked booking = co_await record_booking(tx, hold);
  if (booking) co_await tx.commit();
  co_return booking;
}

}  // namespace lastseat::impl

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "impl/service/parts.hpp"

namespace lastseat::impl {

// A row of `bookings`, with its seats and its event's terms, as it was at `now`.
struct Booking {
  BookingId id{};
  EventId event{};
  std::string user;
  std::string key;
  std::string asked;
  std::string status;
  std::vector<Seat> seats;  // By rising id. None for counted stock.
  std::int64_t quantity = 0;
  Money amount{};
  std::string payment;  // Empty until one is started.
  bool payment_open = false;
  Instant expires_at;
  Instant now;

  std::int64_t limit = 0;
  bool release_on_decline = false;
  bool event_cancelled = false;

  bool held() const { return status == "HELD" && expires_at > now && !event_cancelled; }
  // Whether its money has already become tickets or a refund.
  bool settled() const { return status == "SOLD" || status == "REFUNDED"; }
};

// What one booking takes of a buyer's limit.
struct Allowance {
  EventId event{};
  std::string user;
  std::string key;
  std::int64_t quantity = 0;
  std::int64_t limit = 0;
};

Task<std::optional<Booking>> find_booking(Context context, BookingId id, Site site = Site::here());
// For a booking that is known to exist.
Task<Booking> load_booking(Context context, BookingId id);

// From column `first` on, the row has `now(), hold_for, price, buyer_limit`.
void apply_terms(Context context, const Row& row, std::size_t first, Hold& hold);
// Opens the transaction that takes a hold's stock. Nothing if the buyer's limit forbids it.
Task<std::optional<Transaction>> begin_hold(Context context, const Hold& hold);
// Call it after taking the stock: its foreign key locks the seat. Nothing if the key is in use.
Task<Booked> record_booking(Transaction& tx, const Hold& hold);

Response granted(const Hold& hold, BookingId booking);
// The answer to a hold whose idempotency key already belongs to `earlier`.
Task<Response> repeated(Context context, const Hold& hold, BookingId earlier);
Task<Response> repeated(Context context, const Hold& hold, const Booking& booking);
// The 409 for a lost race, unless the winner was another copy of the same request.
Task<Response> lost(Context context, const Hold& hold);

// Ends a hold and frees its stock. False if the booking was settled first.
Task<bool> release(Context context, const Booking& booking);

Task<Response> show(Context context, const Booking& booking, Response response);

}  // namespace lastseat::impl

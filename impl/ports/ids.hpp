#pragma once

#include <cstdint>

namespace lastseat::impl {

// Distinct types, so that one cannot stand in for another. Zero means "none".
enum class EventId : std::int64_t {};
enum class SeatId : std::int64_t {};
enum class BookingId : std::int64_t {};
enum class TicketId : std::int64_t {};

// In the currency's minor unit.
enum class Money : std::int64_t {};

template <class Id>
constexpr std::int64_t number(Id id) {
  return static_cast<std::int64_t>(id);
}

}  // namespace lastseat::impl

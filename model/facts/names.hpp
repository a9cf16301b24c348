#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/event.hpp"

namespace lastseat::model {

// How messages speak of things. A history from elsewhere brings its own names: number n is then
// called by entry n - 1 of its list.
struct Names {
  std::vector<std::string> own_seats;
  std::vector<std::string> own_buyers;
  std::vector<std::string> own_bookings;
  std::vector<std::string> own_tickets;

  std::string seat(std::uint32_t number) const;                     // A1
  std::string seats(std::span<const std::uint32_t> numbers) const;  // A1, A2 and A3
  std::string buyer(std::uint32_t number) const;                    // buyer 1
  std::string booking(std::int64_t id) const;                       // booking 1
  std::string ticket(std::int64_t id) const;                        // ticket 1
  // The seats if there are any, or else "2 units".
  std::string stock(std::span<const std::uint32_t> numbers, std::int64_t units) const;
  // "buyer 1's request to hold A1", for an `asked` or an `answered`.
  std::string request(const traces::Event& event) const;
};

std::string count_text(std::int64_t count, std::string_view noun);  // 2 tickets

}  // namespace lastseat::model

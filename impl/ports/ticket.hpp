#pragma once

#include <string>

#include "impl/ports/ids.hpp"

namespace lastseat::impl {

struct Ticket {
  TicketId id{};
  BookingId booking{};
  std::string user;
  std::string seat_code;  // Empty for counted stock.
  bool voided = false;
};

}  // namespace lastseat::impl

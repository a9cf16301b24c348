#pragma once

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

// The organiser uses the admin routes, and retries after a timeout or a 5xx.
Client organiser(const Shop& shop);

Task<void> cancel_event(const Shop& shop);

Task<void> refund_ticket(const Shop& shop, Name name, impl::BookingId booking,
                         impl::TicketId ticket);

}  // namespace lastseat::sim

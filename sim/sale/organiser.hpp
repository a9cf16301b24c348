#pragma once

#include "sim/sale/shop.hpp"

// The organiser uses the admin routes, and does not take silence or a 5xx for an answer.
namespace lastseat::sim {

Client organiser(const Shop& shop);

// Cancels the event at some moment in mid-sale.
Task<void> cancel_event(const Shop& shop);

Task<void> refund_ticket(const Shop& shop, Name name, impl::BookingId booking,
                         impl::TicketId ticket);

}  // namespace lastseat::sim

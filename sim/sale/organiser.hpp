#pragma once

#include "sim/sale/shop.hpp"

namespace lastseat::sim {

Client organiser(const Shop& shop);

Task<void> cancel_event(const Shop& shop);

Task<void> refund_ticket(const Shop& shop, Name name, impl::BookingId booking,
                         impl::TicketId ticket);

}  // namespace lastseat::sim

#pragma once

#include <vector>

#include "impl/service/bookings.hpp"

namespace lastseat::impl {

// Records a ticket for each seat or unit, due to be mailed. None if the fence refuses one, and then
// the transaction can only be rolled back.
Task<std::vector<Ticket>> issue_tickets(Context context, Transaction& tx, const Booking& booking,
                                        Site site = Site::here());
Task<void> mail_ticket(Context context, const Ticket& ticket);

// Records that the ticket is to be voided and refunded. False if there is no such ticket.
Task<bool> start_voiding(Context context, TicketId ticket, Site site = Site::here());

// Does whatever is left to do: mails the ticket, or finishes voiding it.
Task<void> follow_up_ticket(Context context, TicketId id);

}  // namespace lastseat::impl

#pragma once

#include "impl/service/bookings.hpp"
#include "impl/service/parts.hpp"

namespace lastseat::impl {

// Statements on `seats` that several parts share. Only taking a seat raises its version, since
// freeing a seat cannot invalidate a read that found it free.

// Whether a row that starts with `status, hold_expires_at` is there for the taking.
bool is_free(const Row& seat, Instant reclaim_until);

// Marks the seat as held, whoever holds it: the caller must have kept rival holds out. It spares a
// sold seat, because confirming a payment takes none of the locks that holds take.
Task<bool> mark_held(Transaction& tx, const Hold& hold, const Seat& seat, Site site = Site::here());

// Marks the seats as sold to the booking, whoever has them.
Task<void> mark_sold(Transaction& tx, const Booking& booking, Site site = Site::here());

}  // namespace lastseat::impl

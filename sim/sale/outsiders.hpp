#pragma once

#include <cstdint>

#include "sim/sale/shop.hpp"

// Requests and webhooks that name a booking without any right to it. The `owner` then reads the
// booking, so that any effect enters the history. An exhaustive search sends none of them.
namespace lastseat::sim {

// Now and then: a stranger's request, another shop's event or a forged one, before the owner pays.
Task<void> intrude_on_hold(const Shop& shop, const Client& owner, Name name,
                           impl::BookingId booking, std::int64_t units);

// Now and then: a stranger's request, once the booking may have tickets.
Task<void> intrude_on_sale(const Shop& shop, const Client& owner, Name name,
                           impl::BookingId booking);

}  // namespace lastseat::sim

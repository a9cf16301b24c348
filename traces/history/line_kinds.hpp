#pragma once

#include <array>
#include <string_view>

#include "traces/event.hpp"

namespace lastseat::traces {

// One kind of line in a history. A kind with a route is shorthand for a request that logs and
// tables seldom keep whole.
struct LineKind {
  std::string_view name;
  Kind kind;
  Role role;
  std::array<std::string_view, 3> needs;
  std::array<std::string_view, 7> may_have;
  Route route = Route::none;
};

inline constexpr auto sale_members = std::to_array<std::string_view>(
    {"schema_version", "capacity", "seats", "price", "currency", "limit", "release_on_decline",
     "buyers_pay", "hold_for_ms", "map_lag_ms", "room_size", "room_lease_ms", "no_holds",
     "no_deadlines", "implied_tickets"});

// Lines with the same time are taken in this order, which gives the service the benefit of the
// doubt: releases and faults come before holds and tickets.
inline constexpr std::array<LineKind, 25> line_kinds = {{
    {"fault", Kind::fault, Role::world, {"fault"}, {"until", "booking"}},
    {"faults-stopped", Kind::faults_stopped, Role::world, {}, {}},
    {"last-call", Kind::last_call, Role::world, {}, {}},
    {"asked",
     Kind::asked,
     Role::buyer,
     {"request", "route"},
     {"buyer", "booking", "ticket", "seat", "seats", "quantity", "key"}},
    {"event-cancelled", Kind::asked, Role::organiser, {}, {}, Route::cancel_event},
    {"ticket-recalled",
     Kind::asked,
     Role::organiser,
     {"ticket"},
     {"booking"},
     Route::refund_ticket},
    {"released", Kind::asked, Role::buyer, {"booking"}, {}, Route::release},
    {"declined", Kind::declined, Role::provider, {}, {"booking", "payment", "origin"}},
    {"ticket-voided", Kind::ticket_voided, Role::buyer, {"ticket"}, {"booking"}},
    {"held",
     Kind::answered,
     Role::buyer,
     {"booking", "expires"},
     {"buyer", "seat", "seats", "quantity", "due"},
     Route::hold},
    {"payment-created",
     Kind::payment_created,
     Role::provider,
     {},
     {"booking", "payment", "origin"}},
    {"authorized",
     Kind::authorized,
     Role::provider,
     {"amount"},
     {"booking", "payment", "origin", "currency"}},
    {"charged",
     Kind::charged,
     Role::provider,
     {"amount"},
     {"booking", "payment", "origin", "currency"}},
    {"payment-canceled",
     Kind::payment_canceled,
     Role::provider,
     {},
     {"booking", "payment", "origin"}},
    {"webhook-sent",
     Kind::webhook_sent,
     Role::provider,
     {},
     {"request", "booking", "payment", "origin", "key", "text"}},
    {"shed", Kind::shed, Role::world, {}, {"request"}},
    {"answered",
     Kind::answered,
     Role::buyer,
     {"request", "status"},
     {"booking", "expires", "standing", "place", "seats", "text"}},
    {"webhook-answered",
     Kind::webhook_answered,
     Role::provider,
     {},
     {"request", "booking", "payment", "origin", "key", "text", "status"}},
    {"ticket-issued",
     Kind::ticket_issued,
     Role::buyer,
     {"ticket", "booking"},
     {"buyer", "seat", "seats", "due", "replaces"}},
    {"refunded",
     Kind::refunded,
     Role::provider,
     {"amount"},
     {"booking", "payment", "refund", "origin", "kept"}},
    {"refund-failed",
     Kind::refund_failed,
     Role::provider,
     {"refund", "amount"},
     {"booking", "payment", "origin"}},
    {"alerted", Kind::alerted, Role::world, {}, {"booking", "text"}},
    {"left", Kind::left, Role::buyer, {"buyer"}, {}},
    {"stuck", Kind::stuck, Role::world, {}, {"text"}},
    {"drained", Kind::drained, Role::world, {}, {}},
}};

}  // namespace lastseat::traces

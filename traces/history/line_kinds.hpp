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
  Route route = Route::none;
};

// Lines with the same time are taken in this order, which gives the service the benefit of the
// doubt: what frees or explains comes before what takes.
inline constexpr std::array<LineKind, 24> line_kinds = {{
    {"fault", Kind::fault, Role::world, {"fault"}},
    {"faults-stopped", Kind::faults_stopped, Role::world, {}},
    {"last-call", Kind::last_call, Role::world, {}},
    {"asked", Kind::asked, Role::buyer, {"request", "route"}},
    {"event-cancelled", Kind::asked, Role::organiser, {}, Route::cancel_event},
    {"ticket-recalled", Kind::asked, Role::organiser, {"ticket"}, Route::refund_ticket},
    {"released", Kind::asked, Role::buyer, {"booking"}, Route::release},
    {"declined", Kind::declined, Role::provider, {}},
    {"ticket-voided", Kind::ticket_voided, Role::buyer, {"ticket"}},
    {"held", Kind::answered, Role::buyer, {"booking", "expires"}, Route::hold},
    {"payment-created", Kind::payment_created, Role::provider, {}},
    {"charged", Kind::charged, Role::provider, {"amount"}},
    {"payment-canceled", Kind::payment_canceled, Role::provider, {}},
    {"webhook-sent", Kind::webhook_sent, Role::provider, {}},
    {"shed", Kind::shed, Role::world, {}},
    {"answered", Kind::answered, Role::buyer, {"request", "status"}},
    {"webhook-answered", Kind::webhook_answered, Role::provider, {}},
    {"ticket-issued", Kind::ticket_issued, Role::buyer, {"ticket", "booking"}},
    {"refunded", Kind::refunded, Role::provider, {"amount"}},
    {"refund-failed", Kind::refund_failed, Role::provider, {"refund", "amount"}},
    {"alerted", Kind::alerted, Role::world, {}},
    {"left", Kind::left, Role::buyer, {"buyer"}},
    {"stuck", Kind::stuck, Role::world, {}},
    {"drained", Kind::drained, Role::world, {}},
}};

}  // namespace lastseat::traces

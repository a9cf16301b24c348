#include "traces/names.hpp"

#include <vector>

namespace lastseat::traces {
namespace {

// A switch, so that the compiler asks for the name of each new enumerator.
constexpr std::string_view spelling(Kind value) {
  switch (value) {
    case Kind::asked: return "asked";
    case Kind::answered: return "answered";
    case Kind::ticket_issued: return "ticket-issued";
    case Kind::ticket_voided: return "ticket-voided";
    case Kind::payment_created: return "payment-created";
    case Kind::charged: return "charged";
    case Kind::declined: return "declined";
    case Kind::payment_canceled: return "payment-canceled";
    case Kind::refunded: return "refunded";
    case Kind::refund_failed: return "refund-failed";
    case Kind::webhook_sent: return "webhook-sent";
    case Kind::webhook_answered: return "webhook-answered";
    case Kind::alerted: return "alerted";
    case Kind::shed: return "shed";
    case Kind::left: return "left";
    case Kind::faults_stopped: return "faults-stopped";
    case Kind::last_call: return "last-call";
    case Kind::drained: return "drained";
    case Kind::stuck: return "stuck";
    case Kind::fault: return "fault";
    case Kind::restarted: return "restarted";
    case Kind::statement: return "statement";
    case Kind::lock_wait: return "lock-wait";
    case Kind::abandoned: return "abandoned";
    case Kind::provider_called: return "provider-called";
    case Kind::redis_command: return "redis-command";
    case Kind::key_claimed: return "key-claimed";
    case Kind::key_written: return "key-written";
    case Kind::key_deleted: return "key-deleted";
    case Kind::published: return "published";
    case Kind::delivered: return "delivered";
    case Kind::counted: return "counted";
    case Kind::service_error: return "service-error";
    case Kind::authorized: return "authorized";
  }
  return {};
}

constexpr std::string_view spelling(Role value) {
  switch (value) {
    case Role::world: return "world";
    case Role::buyer: return "buyer";
    case Role::bot: return "bot";
    case Role::last_buyer: return "last-buyer";
    case Role::organiser: return "organiser";
    case Role::instance: return "instance";
    case Role::database: return "database";
    case Role::redis: return "redis";
    case Role::broker: return "broker";
    case Role::provider: return "provider";
  }
  return {};
}

constexpr std::string_view spelling(Route value) {
  switch (value) {
    case Route::none: return "none";
    case Route::hold: return "hold";
    case Route::booking: return "booking";
    case Route::release: return "release";
    case Route::pay: return "pay";
    case Route::come_back: return "come-back";
    case Route::seat_map: return "seat-map";
    case Route::queue: return "queue";
    case Route::cancel_event: return "cancel-event";
    case Route::refund_ticket: return "refund-ticket";
  }
  return {};
}

constexpr std::string_view spelling(Standing value) {
  switch (value) {
    case Standing::unsaid: return "unsaid";
    case Standing::held: return "held";
    case Standing::sold: return "sold";
    case Standing::released: return "released";
    case Standing::refunded: return "refunded";
    case Standing::waiting: return "waiting";
    case Standing::admitted: return "admitted";
  }
  return {};
}

constexpr std::string_view spelling(Origin value) {
  switch (value) {
    case Origin::own: return "own";
    case Origin::other_shop: return "other-shop";
    case Origin::forged: return "forged";
    case Origin::reversal: return "reversal";
  }
  return {};
}

constexpr std::string_view spelling(Nature value) {
  switch (value) {
    case Nature::timing: return "timing";
    case Nature::plan: return "plan";
    case Nature::detour: return "detour";
    case Nature::fault: return "fault";
    case Nature::order: return "order";
    case Nature::sale: return "sale";
  }
  return {};
}

constexpr std::string_view spelling(TimeMode value) {
  switch (value) {
    case TimeMode::timed: return "timed";
    case TimeMode::untimed: return "untimed";
  }
  return {};
}

constexpr std::string_view spelling(RowChange::Write value) {
  switch (value) {
    case RowChange::Write::inserted: return "inserted";
    case RowChange::Write::updated: return "updated";
    case RowChange::Write::deleted: return "deleted";
  }
  return {};
}

template <class Enum>
std::span<const std::string_view> spellings() {
  static const std::vector<std::string_view> all = [] {
    std::vector<std::string_view> names;
    while (!spelling(static_cast<Enum>(names.size())).empty()) {
      names.push_back(spelling(static_cast<Enum>(names.size())));
    }
    return names;
  }();
  return all;
}

}  // namespace

std::span<const std::string_view> names_for(Fault) { return fault_names; }
std::span<const std::string_view> names_for(Kind) { return spellings<Kind>(); }
std::span<const std::string_view> names_for(Role) { return spellings<Role>(); }
std::span<const std::string_view> names_for(Route) { return spellings<Route>(); }
std::span<const std::string_view> names_for(Standing) { return spellings<Standing>(); }
std::span<const std::string_view> names_for(Origin) { return spellings<Origin>(); }
std::span<const std::string_view> names_for(Nature) { return spellings<Nature>(); }
std::span<const std::string_view> names_for(TimeMode) { return spellings<TimeMode>(); }
std::span<const std::string_view> names_for(RowChange::Write) {
  return spellings<RowChange::Write>();
}

}  // namespace lastseat::traces

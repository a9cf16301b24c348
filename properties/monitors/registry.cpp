#include "properties/registry.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "properties/monitors/all_or_nothing.hpp"
#include "properties/monitors/buyer_limit.hpp"
#include "properties/monitors/clean_conflict.hpp"
#include "properties/monitors/drains.hpp"
#include "properties/monitors/fair_queue.hpp"
#include "properties/monitors/fresh_map.hpp"
#include "properties/monitors/hold_lasts.hpp"
#include "properties/monitors/money_once.hpp"
#include "properties/monitors/money_settled.hpp"
#include "properties/monitors/no_deadlock.hpp"
#include "properties/monitors/no_double_hold.hpp"
#include "properties/monitors/no_double_sale.hpp"
#include "properties/monitors/no_oversell.hpp"
#include "properties/monitors/no_service_error.hpp"
#include "properties/monitors/no_stranded_seat.hpp"
#include "properties/monitors/own_lock_only.hpp"
#include "properties/monitors/owner_only.hpp"
#include "properties/monitors/paid_before_ticket.hpp"
#include "properties/monitors/paid_in_time.hpp"
#include "properties/monitors/refines_model.hpp"
#include "properties/monitors/sale_stands.hpp"
#include "properties/monitors/short_locks.hpp"
#include "properties/monitors/ticket_once.hpp"
#include "properties/monitors/webhooks_acknowledged.hpp"

namespace lastseat::properties {
namespace {

std::vector<Property> built_in_properties() {
  using namespace monitors;
  return {
      property_of<NoDoubleSale>({"no-double-sale", "No seat has valid tickets from two orders."}),
      property_of<NoDoubleHold>({"no-double-hold", "No two holds on one seat certainly overlap."}),
      property_of<NoOversell>({"no-oversell", "Counted stock is never sold beyond its capacity."}),
      property_of<SaleStands>(
          {"sale-stands",
           "A buyer told \"sold\" keeps the seat, unless the organiser takes it back."}),
      property_of<TicketOnce>(
          {"ticket-once",
           "An order gets one ticket per seat, though the same ticket may be mailed twice."}),
      property_of<PaidBeforeTicket>(
          {"paid-before-ticket",
           "No ticket is issued without a charge of the right amount and currency."}),
      property_of<MoneyOnce>(
          {"money-once", "A purchase is charged once, and refunded no more than is owed."}),
      property_of<OwnerOnly>(
          {"owner-only",
           "A ticket goes to its buyer, and nobody acts on another's booking or payment."}),
      property_of<HoldLasts>({"hold-lasts", "A hold lasts as long as the sale promises."}),
      property_of<PaidInTime>(
          {"paid-in-time", "Money that the service knows of while the hold runs buys the seat."}),
      property_of<CleanConflict>(
          {"clean-conflict",
           "Losing a race gets 409; a 5xx needs a fault or load that could cause it."}),
      property_of<RefinesModel>(
          {"refines-model", "The specification can explain every reply, refusals included."}),
      property_of<AllOrNothing>({"all-or-nothing", "A group gets all of its seats or none."}),
      property_of<NoServiceError>(
          {"no-service-error", "The service never throws, fails an assertion, aborts or spins."}),
      {{"deterministic", "A seed run twice gives the same events."}},
      property_of<BuyerLimit>(
          {"buyer-limit", "Where the sale sets a limit, no buyer holds and owns more."}),
      property_of<OwnLockOnly>(
          {"own-lock-only", "Nobody deletes a Redis lock that is someone else's."}),
      property_of<NoDeadlock>({"no-deadlock", "The database never has to break a deadlock."}),
      property_of<ShortLocks>(
          {"short-locks",
           "No task calls the payment provider while its transaction holds a row lock."}),
      property_of<FreshMap>(
          {"fresh-map", "Between faults, the seat map lags by no more than its stated seconds."}),
      property_of<FairQueue>({"fair-queue",
                              "The waiting room stays within its cap, and admits "
                              "visitors in the order in which they came."}),
      property_of<MoneySettled>(
          {.name = "money-settled",
           .meaning = "Every charge ends as valid tickets and refunds that total its amount.",
           .eventual = true}),
      property_of<WebhooksAcknowledged>(
          {.name = "webhooks-acknowledged",
           .meaning = "Once faults stop, each of the shop's own webhooks gets a 2xx.",
           .eventual = true}),
      property_of<NoStrandedSeat>(
          {.name = "no-stranded-seat",
           .meaning =
               "After every deadline, fresh buyers can buy everything unsold, unless the event "
               "is cancelled.",
           .eventual = true}),
      property_of<Drains>(
          {.name = "drains",
           .meaning =
               "Once faults stop, valid requests succeed, queues empty and the waiting room moves.",
           .eventual = true}),
  };
}

struct Registry {
  Registry() {
    for (const Property& property : properties) infos.push_back(property.info);
  }

  std::vector<Property> properties = built_in_properties();
  std::vector<PropertyInfo> infos;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

}  // namespace

const std::vector<Property>& registered_properties() { return registry().properties; }

const std::vector<PropertyInfo>& all_properties() { return registry().infos; }

bool is_property(std::string_view name) {
  return std::ranges::find(all_properties(), name, &PropertyInfo::name) != all_properties().end();
}

bool can_judge(std::string_view name, const traces::Terms& terms,
               const std::function<bool(traces::Kind)>& reported) {
  const auto named = [&](const Property& each) { return each.info.name == name; };
  const Property& property = *std::ranges::find_if(registered_properties(), named);
  if (!property.make_monitor) return false;
  const model::Kinds needed = property.make_monitor()->needs(terms);
  for (std::size_t index = 0; index < traces::kind_count; ++index) {
    const auto kind = static_cast<traces::Kind>(index);
    if (needed.contains(kind) && !reported(kind)) return false;
  }
  return true;
}

void add_property(Property property) {
  if (is_property(property.info.name)) {
    throw std::invalid_argument("there is already a property named \"" + property.info.name + '"');
  }
  registry().infos.push_back(property.info);
  registry().properties.push_back(std::move(property));
}

}  // namespace lastseat::properties

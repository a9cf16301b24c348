#pragma once

#include "properties/monitor.hpp"
#include "traces/support/hash.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties::monitors {

using model::count_text;
using model::Facts;
using model::Kinds;
using model::Names;
using model::no_event;
using model::Order;
using model::Progress;
using model::Ticket;
using traces::Event;
using traces::hash_of;
using traces::Kind;
using traces::money;
using traces::Route;
using traces::Standing;
using traces::Terms;
using traces::Time;

Property no_double_sale();
Property no_double_hold();
Property no_oversell();
Property sale_stands();
Property ticket_once();
Property paid_before_ticket();
Property money_once();
Property owner_only();
Property hold_lasts();
Property paid_in_time();
Property clean_conflict();
Property refines_model();
Property all_or_nothing();
Property no_service_error();
Property buyer_limit();
Property own_lock_only();
Property no_deadlock();
Property short_locks();
Property fresh_map();
Property fair_queue();
Property money_settled();
Property no_stranded_seat();
Property webhooks_acknowledged();
Property drains();

}  // namespace lastseat::properties::monitors

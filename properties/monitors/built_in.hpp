#pragma once

#include "properties/monitor.hpp"
#include "traces/support/hash.hpp"
#include "traces/support/text.hpp"

namespace lastseat::properties::monitors {

// The names that the built-in monitors use.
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

}  // namespace lastseat::properties::monitors

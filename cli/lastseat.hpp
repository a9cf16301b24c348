#pragma once

// All that another project needs to add its own parts and properties, as docs/library.md shows.
#include "cli/main.hpp"
#include "impl/holds/seat_rows.hpp"
#include "impl/payments/settlement.hpp"
#include "impl/service/parts.hpp"
#include "properties/monitor.hpp"
#include "traces/support/hash.hpp"

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "traces/event.hpp"

namespace lastseat::traces {

struct Timestamp {
  Time since_epoch{};
  bool zoned = true;  // False if the text has no zone or offset. It is then taken as UTC.
};

// ISO 8601, with the liberties that SQL databases take, or a number as for epoch_timestamp.
std::optional<Timestamp> parse_timestamp(std::string_view text);

// Seconds, milliseconds, microseconds or nanoseconds: any date from 1974 to 5138 fits only one.
// Nothing for digits that spell a date, as 20260301 does.
std::optional<Timestamp> epoch_timestamp(long double count);

// "2026-03-01T09:00:00.000000Z"
std::string iso_timestamp(Time since_epoch);

}  // namespace lastseat::traces

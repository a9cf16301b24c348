#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "impl/ports/time.hpp"
#include "traces/event.hpp"

// PostgreSQL's values, as a story shows them.
namespace lastseat::sim::lockstep {

// Signed, and of up to eight bytes.
std::int64_t big_endian(std::string_view bytes);

// As the text format would have it for the usual types, and otherwise in hexadecimal.
std::string text_of_binary(std::uint32_t type, std::string_view bytes);

// A timestamp becomes a time since `opening`, and a long value is cut short.
std::string shown_value(std::string_view value, impl::Instant opening);

// A value of a row, with its column's name.
std::string shown_cell(std::string_view column, std::uint32_t type, std::string_view value,
                       impl::Instant opening);

// `notice` is a JSON list of the table's name, the row before and the row after.
traces::RowChange row_change_in(std::string_view notice, impl::Instant opening);

}  // namespace lastseat::sim::lockstep

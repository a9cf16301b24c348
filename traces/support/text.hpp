#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// How reports write things.
namespace lastseat::traces {

// Ends the note of a Redis command that came too late for its key. Nothing else shows an expiry.
inline constexpr std::string_view lapsed_key_remark = "; the key had expired";

// One line of valid UTF-8, with control and direction characters spelt out as escapes.
std::string printable(std::string_view text);
// The same, but line breaks are kept.
std::string printable_lines(std::string_view text);

// One word for a POSIX shell, quoted only if it must be.
std::string shell_word(std::string_view text);

// Sixteen hexadecimal digits.
std::string hex(std::uint64_t value);

// "10,000".
std::string with_commas(std::uint64_t number);

// "1 buyer", "2,000 buyers".
std::string count_of(std::uint64_t number, std::string_view noun);

// "A1".
std::string seat_name(std::uint32_t seat);

// "50.00", from minor units.
std::string money(std::int64_t amount);

// "10:01", or "1:10:01" after an hour.
std::string clock_time(std::chrono::microseconds time);

// "10:01.250".
std::string precise_time(std::chrono::microseconds time, int decimals = 3);

// The first if it is a whole second, and else the second.
std::string exact_time(std::chrono::microseconds time);

// What the commands in a report begin with: "lastseat", or a program that is built on its library.
std::string& program_name();

// "250 ms", "30 s", "11 min 5 s".
std::string time_span(std::chrono::microseconds span);

// A source file of this project relative to the project's root; any other as it is.
std::string_view project_path(std::string_view file);

}  // namespace lastseat::traces

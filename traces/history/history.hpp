#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/event.hpp"
#include "traces/support/input.hpp"

// A history in JSON Lines, as docs/audit.md describes it: what anyone can see of any service.
namespace lastseat::traces {

inline constexpr int history_format_version = 1;

struct History {
  std::string text;
  Terms terms;
  bool lists_seats = false;   // Whether the terms name every seat, and not only those mentioned.
  bool has_requests = false;  // Whether it has `asked` lines, and not only what came of them.
  std::vector<Event> events;  // In order of time, counted from the first.
  std::vector<std::size_t> lines;  // The line of `text` that each event came from.

  // The file's own ids. An event refers to entry n - 1 by the number n.
  std::vector<std::string> seats;
  std::vector<std::string> buyers;
  std::vector<std::string> bookings;
  std::vector<std::string> tickets;

  std::string_view line(std::size_t number) const;
};

// Both throw BadInput for the first line that is wrong. `source` names the text in errors.
History parse_history(std::string text, std::string_view source);
History read_history(const std::filesystem::path& path);

// Leaves out a second event's sale, and what only the simulation sees. Times count from `opening`.
std::string to_json_lines(const Terms& terms, std::span<const Event> events,
                          std::chrono::sys_time<Time> opening = {});

}  // namespace lastseat::traces

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "traces/support/input.hpp"
#include "traces/trace.hpp"

// The trace file, as docs/traces.md describes it. Every function here throws BadInput.
namespace lastseat::traces {

inline constexpr int trace_format_version = 1;

std::string to_json(const Trace& trace);

// `source` names the text in errors.
Trace parse_trace(std::string_view text, std::string_view source);

Trace read_trace(const std::filesystem::path& path);

// Atomically, creating missing folders.
void write_trace(const Trace& trace, const std::filesystem::path& path);

}  // namespace lastseat::traces

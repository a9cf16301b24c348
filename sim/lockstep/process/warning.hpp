#pragma once

#include <mutex>
#include <set>
#include <source_location>
#include <string_view>

#include "impl/http/event_loop.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim::lockstep {

// Each place warns once, or every sale would repeat it.
inline void warn_once(std::string_view text,
                      std::source_location place = std::source_location::current()) {
  static std::mutex mutex;
  static std::set<std::pair<const char*, std::uint_least32_t>> warned;
  const std::scoped_lock lock(mutex);
  if (warned.emplace(place.file_name(), place.line()).second)
    impl::live::log_line("warning: " + traces::printable(text));
}

}  // namespace lastseat::sim::lockstep

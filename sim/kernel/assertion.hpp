#pragma once

#include <cstdint>
#include <optional>

namespace lastseat::sim {

// The seed that this thread is running or shrinking, for the message of a failed assertion.
inline thread_local std::optional<std::uint64_t> seed_in_progress;

// Exits with code 4. It neither throws nor aborts, since the run would blame either on the service.
[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace lastseat::sim

// States an invariant of the simulator itself. It is checked in every build.
#define LASTSEAT_ASSERT(condition) \
  ((condition) ? void() : ::lastseat::sim::fail_assertion(#condition, __FILE__, __LINE__))

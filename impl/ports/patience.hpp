#pragma once

#include <chrono>

// How long the service waits for an answer. The simulated world and the live adapters share these.
namespace lastseat::impl {

inline constexpr std::chrono::seconds database_patience(10);
inline constexpr std::chrono::seconds redis_patience(2);
inline constexpr std::chrono::seconds broker_patience(5);
inline constexpr std::chrono::seconds provider_patience(10);

}  // namespace lastseat::impl

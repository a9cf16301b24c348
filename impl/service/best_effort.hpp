#pragma once

#include <utility>

#include "impl/ports/database.hpp"
#include "impl/ports/task.hpp"

namespace lastseat::impl {

// Runs work that a later round will repeat if a port fails it now. True if it finished.
inline Task<bool> best_effort(Task<void> work) {
  try {
    co_await std::move(work);
  } catch (const Unavailable&) {
    co_return false;
  } catch (const SqlError&) {
    co_return false;
  }
  co_return true;
}

}  // namespace lastseat::impl

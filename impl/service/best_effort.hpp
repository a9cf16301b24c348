#pragma once

#include <utility>

#include "impl/ports/database.hpp"
#include "impl/ports/redis.hpp"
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

// For a cache or a hint: no answer from Redis is an empty reply.
inline Task<RedisReply> try_send(Redis& redis, RedisCommand command, Site site = Site::here()) {
  try {
    co_return co_await redis.send(std::move(command), site);
  } catch (const Unavailable&) {
    co_return RedisReply();
  }
}

}  // namespace lastseat::impl

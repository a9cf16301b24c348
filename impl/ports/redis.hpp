#pragma once

#include "impl/ports/redis_command.hpp"
#include "impl/ports/sql.hpp"
#include "impl/ports/task.hpp"

namespace lastseat::impl {

class Redis {
 public:
  virtual ~Redis() = default;

  // Throws Unavailable when no reply comes.
  virtual Task<RedisReply> send(RedisCommand command, Site site = Site::here()) = 0;
};

}  // namespace lastseat::impl

#pragma once

#include "impl/ports/redis.hpp"
#include "sim/linked/network.hpp"

namespace lastseat::sim {

// A restart of Redis with no persistence, if `redis-loss` strikes at `place`.
void maybe_restart_redis(Context& context, Name place);

class RedisPort : public impl::Redis {
 public:
  RedisPort(Context& context, Network& network, Caller& owner)
      : context_(context), network_(network), owner_(owner) {}

  Task<impl::RedisReply> send(impl::RedisCommand command, impl::Site site) override;

 private:
  struct RedisCall;

  Task<impl::RedisReply> run(Shared<RedisCall> call, impl::Site site);
  void serve(RedisCall& call);

  Context& context_;
  Network& network_;
  Caller& owner_;
};

}  // namespace lastseat::sim

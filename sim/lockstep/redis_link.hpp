#pragma once

#include "sim/lockstep/redis_server.hpp"

namespace lastseat::sim::lockstep {

// One of the service's connections to Redis, with the events and faults of its commands.
class RedisLink final : public Link {
 public:
  RedisLink(Context& context, Endpoint& endpoint, Socket socket, RedisServer& server);

  // Passes on what Redis has said: a reply, or a message for a subscriber.
  void pass_news();

 private:
  std::optional<Call> take_call() override;
  void serve() override;
  void hang_up() override;
  void finish(const RespFrame& answer);
  void lose(std::string_view how);

  RedisServer& server_;
  Socket upstream_;
  std::deque<RespFrame> commands_;  // Each verb is in capitals.
  std::string database_ = "0";
  bool awaited_ = false;
  bool queueing_ = false;  // Between MULTI and EXEC.
};

}  // namespace lastseat::sim::lockstep

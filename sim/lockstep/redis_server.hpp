#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/lockstep/link.hpp"
#include "sim/lockstep/protocol/resp.hpp"

namespace lastseat::sim::lockstep {

class RedisLink;

// A real Redis on the virtual clock.
class RedisServer {
 public:
  explicit RedisServer(Context& context);

  std::shared_ptr<Link> link(Endpoint& endpoint, Socket client);

  std::optional<Duration> next_timer() const { return Context::next_timer(group_); }
  void fire_timers();

  // The first call saves the keys, and each call goes back to them.
  void restore();

 private:
  friend class RedisLink;

  // The commands that put these keys back as they are now.
  std::vector<std::vector<std::string>> dump(const std::string& database,
                                             const std::vector<std::string>& keys);
  // On a connection of our own, outside any history.
  RespFrame command(const std::vector<std::string>& words);
  // Lets Redis come to rest, and passes on what it has said to every link.
  void run();

  Context& context_;
  ProcessGroup group_;
  std::filesystem::path socket_path_;
  std::vector<std::weak_ptr<RedisLink>> links_;
  std::set<std::string> scripts_;  // The SHA-1 of each that Redis knows.
  std::optional<std::vector<std::vector<std::string>>> saved_;
  Socket own_;
};

}  // namespace lastseat::sim::lockstep

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/lockstep/link.hpp"
#include "sim/lockstep/protocol/postgres_session.hpp"

namespace lastseat::sim::lockstep {

class PostgresLink;

// A real PostgreSQL on the virtual clock. Of the backends that wait for a lock, one runs at a time.
class PostgresServer {
 public:
  explicit PostgresServer(Context& context);

  std::shared_ptr<Link> link(Endpoint& endpoint, Socket client);

  // Only a backend with a statement or a transaction under way has timers that matter.
  std::optional<Duration> next_timer() const;
  void fire_timers();
  bool has_waiters() const { return !waiters_.empty(); }
  bool has_open_transactions() const;

  // Runs SQL on a connection of our own, outside any history, and gives its rows.
  std::vector<std::vector<std::string>> query(const std::string& sql);
  // The same for a step of a description, answered as ShopAccess::query is.
  impl::live::HttpResponse query_for_user(const std::string& sql,
                                          const ShopAccess::Texts& parameters);

 private:
  friend class PostgresLink;

  // Lets the link's backend run. Returns whether its reply is complete.
  bool run(PostgresLink& link);
  // For after anything that may have released a lock or sent a notification.
  void wake_others(Name cause);
  void pass_news();
  bool is_active(pid_t backend) const;
  void exchange(const std::string& bytes);

  Context& context_;
  ProcessGroup group_;
  std::filesystem::path socket_path_;
  std::vector<std::weak_ptr<PostgresLink>> links_;
  std::vector<std::shared_ptr<PostgresLink>> waiters_;  // In the order in which they came.
  bool has_listeners_ = false;
  Socket own_;
  PostgresSession own_session_;
};

}  // namespace lastseat::sim::lockstep

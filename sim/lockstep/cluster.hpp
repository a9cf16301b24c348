#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "sim/lockstep/errand.hpp"
#include "sim/lockstep/machine.hpp"
#include "sim/lockstep/redis_server.hpp"
#include "sim/lockstep/table_snapshot.hpp"

namespace lastseat::sim::lockstep {

// The service's processes, their stores and the load balancer, under one clock. It serves sale
// after sale.
class Cluster {
 public:
  Cluster(const Installation& installation, const Scenario& scenario, bool describing,
          const std::atomic<bool>* cancelled);
  ~Cluster();

  // Lets the last sale's work end, starts what is not running, and puts the stores' data back.
  void reset();
  // Leaps to the moment at which sales open.
  void await_opening();
  void open_sale();
  void run_until(const std::function<bool()>& done);

  // Through the load balancer.
  Task<impl::live::HttpResponse> send(Sender sender, impl::live::HttpRequest request);
  // As ShopAccess has them.
  impl::live::HttpResponse query(const std::string& sql, const ShopAccess::Texts& parameters);
  Task<impl::live::HttpResponse> execute(std::string command,
                                         std::map<std::string, std::string> variables);

  Context context;

 private:
  struct Pending;

  void balance(const std::shared_ptr<Pending>& pending);
  void leap_to(Duration time);
  void plan_round();
  void fire_timers(const ProcessGroup::Which& which = {});

  std::optional<PostgresServer> postgres_;
  std::optional<RedisServer> redis_;
  std::optional<TableSnapshot> tables_;
  std::deque<Machine> machines_;  // The instances, and then the workers.
  std::optional<Errand> errand_;
  Duration last_round_{};
  Duration opening_{};
  bool selling_ = false;
};

}  // namespace lastseat::sim::lockstep

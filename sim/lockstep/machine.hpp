#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/lockstep/connections.hpp"

namespace lastseat::sim::lockstep {

// An instance of the service, or a worker: its processes, their life and their faults.
class Machine final : public Endpoint {
 public:
  // `name` is for messages. A worker serves no requests.
  Machine(Context& context, const Peers& peers, std::uint32_t number, std::string name,
          std::string command, bool is_worker);

  // `in_sale` says that it had been running, so a failure to start is not one of set-up.
  void start(bool in_sale);
  // Ends its processes without a word in the history.
  void stop();
  void serve(Exchange exchange);

  // For the start of a sale's set-up, and for its opening.
  void forget_sale();
  void open_sale();
  // Gives its periodic timers the same phase at `time`, whenever it was started.
  void align_clock(Duration time) { Context::align_clock(group_, time); }

  std::optional<Duration> next_timer() const;
  void fire_timers(const ProcessGroup::Which& which = {});

  bool is_down() const { return state_ == State::down; }
  bool is_starting() const { return state_ == State::starting; }

  // Whether someone is waiting for it.
  bool is_awaited() const { return is_starting() || connections_.is_awaited(); }
  // Whether it has work that a sale left unfinished.
  bool is_stuck() const { return is_starting() || paused_ || connections_.is_stuck(); }

  Actor actor() const override { return {Role::instance, number_}; }
  bool is_up() const override { return state_ == State::up; }
  void deliver(Delivery delivery) override;
  bool dies_before(Call& call) override;
  std::shared_ptr<Work> begin_background(std::uint64_t label) override;
  void after_effect(const Call& call, bool lasting) override;

 private:
  enum class State : std::uint8_t { down, starting, up };

  void come_to_rest(const std::shared_ptr<Work>& woken, const Link* link);
  void check_health(Duration waited);
  void fail(const std::string& how);
  void restart_after(Duration downtime);
  void crash(Name call, std::uint64_t task);
  void pause(Name call, std::uint64_t task);
  void break_here(std::string_view where);

  Context& context_;
  const std::uint32_t number_;
  const std::string command_;
  const bool is_worker_;
  ProcessGroup group_;
  Connections connections_;
  State state_ = State::down;
  std::uint32_t incarnation_ = 0;
  bool restarted_in_sale_ = false;
  Duration skew_{};
  bool paused_ = false;
  std::vector<std::function<void()>> overdue_;  // Deliveries that came during a pause.
};

}  // namespace lastseat::sim::lockstep

#pragma once

#include <map>
#include <string>

#include "sim/lockstep/connections.hpp"

namespace lastseat::sim::lockstep {

// A command of a shop's description. It shares the service's stores and clock, but meets no fault
// and is no part of the history.
class Errand final : public Endpoint {
 public:
  Errand(Context& context, const Peers& peers);

  void start(const std::string& command, std::map<std::string, std::string> variables);
  // Ends it, and answers as ShopAccess::execute does.
  impl::live::HttpResponse finish();
  void stop();

  bool is_taken() const { return work_ != nullptr; }
  bool is_running() const { return group_.running(); }
  std::optional<Duration> next_timer() const { return Context::next_timer(group_); }
  void fire_timers();

  Actor actor() const override { return {}; }
  bool is_up() const override { return false; }
  void deliver(Delivery delivery) override;
  bool dies_before(Call& /*call*/) override { return false; }
  std::shared_ptr<Work> begin_background(std::uint64_t /*label*/) override { return work_; }
  void after_effect(const Call& /*call*/, bool /*lasting*/) override {}

 private:
  void come_to_rest(const Link* link);

  Context& context_;
  const std::filesystem::path output_;
  ProcessGroup group_;
  Connections connections_;
  std::shared_ptr<Work> work_;
};

}  // namespace lastseat::sim::lockstep

#pragma once

#include <memory>
#include <vector>

#include "sim/linked/instance.hpp"
#include "sim/sale/director.hpp"

namespace lastseat::sim {

// The stage of one simulated run: the instances behind a load balancer, and the services that they
// use.
class World : public Stage, private WorldState, private ServiceStatus {
 public:
  World(Context& context, const impl::Service& service, sql::Engine& engine,
        Interposer* interposer = nullptr);
  ~World() override;

  void put_on_sale();
  void run();

  Instant opening() const override { return context_.opening(); }
  Instant now() override;
  Task<void> sleep(Duration duration) override { return context_.kernel.sleep(duration); }
  void spawn(Name name, std::uint64_t given, Task<void> task) override;
  void spawn_after(Duration delay, Name name, std::uint64_t given, Task<void> task) override;
  Task<impl::Response> request(Name name, std::uint32_t sender, impl::Request request,
                               Duration patience) override;
  std::uint32_t choose(const Question& question) override;
  bool allows(Fault fault) const override { return context_.allows(fault); }
  bool exhaustive() const override { return context_.kernel.untimed(); }
  std::optional<Instant> deadline_of(impl::BookingId booking) override;
  std::optional<Duration> until_a_key_expires() override;
  void expect_slow_trouble(Duration delay) override;
  void touch(std::uint64_t resource, bool written) override { context_.touch(resource, written); }
  void learn(std::uint64_t fact) override {
    context_.kernel.note_input(context_.kernel.current(), fact);
  }
  void record(Event event) override { context_.record(event); }

 private:
  struct BalancedCall;

  const EventQueue& event_queue() const override { return context_.kernel.event_queue(); }
  std::uint64_t state_hash() const override;
  std::uint64_t take_parts_used() const override { return service_.take_parts_used(); }

  Rest rest() const override;
  // Skips the clock to the next fault that takes days to play out.
  bool catch_up() override;

  void take_steps();
  void balance(BalancedCall& call);
  void schedule_tick(std::int64_t round);
  void start_outage(std::uint64_t task);
  std::uint64_t step_budget() const;
  Task<void> create_events();

  Context& context_;
  const impl::Service& service_;
  Network network_;
  Caller outside_;
  DatabaseServer database_;
  Director director_;
  std::vector<std::unique_ptr<Instance>> instances_;
  std::uint64_t steps_ = 0;
};

}  // namespace lastseat::sim

#pragma once

#include <memory>
#include <vector>

#include "sim/actors/crowd.hpp"
#include "sim/actors/second_sale.hpp"
#include "sim/world/instance.hpp"

namespace lastseat::sim {

// One run: the instances behind a load balancer, the services that they use, and the stage on
// which buyers and the provider act.
class World : public Stage, private Vantage {
 public:
  World(Context& context, const impl::Service& service, sql::Engine& engine,
        Interposer* interposer = nullptr);
  ~World() override;

  // Creates the scenario's events through the service, as an organiser would.
  void put_on_sale();
  // The sale, then a calm in which every deadline passes, then the last buyers.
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
    context_.kernel.teach(context_.kernel.current(), fact);
  }
  void record(Event event) override { context_.record(event); }

 private:
  struct BalancedCall;

  const Agenda& agenda() const override { return context_.kernel.agenda(); }
  std::uint64_t state_hash() const override;

  void balance(BalancedCall& call);
  void look_again(std::int64_t round);
  void direct();
  // False if there is no more to wait for.
  bool wait_for_slow_trouble();
  void start_outage(std::uint64_t task);
  Duration calm_from() const;
  Duration settled_from() const;
  std::uint64_t step_budget() const;
  Task<void> create_events();
  Task<void> create_event(const Shop& shop);

  Context& context_;
  const impl::Service& service_;
  Network network_;
  Caller outside_;
  DatabaseServer database_;
  PaymentProvider provider_;
  std::vector<std::unique_ptr<Instance>> instances_;
  Shop shop_;
  Crowd crowd_;
  std::unique_ptr<SecondSale> second_;  // Null unless the scenario has one.
};

}  // namespace lastseat::sim

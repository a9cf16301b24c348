#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/sale/crowd.hpp"

namespace lastseat::sim {

// A second event on the same terms, never cancelled, at which the same buyers also shop. As their
// Stage it renames their choices, to keep the two sales independent, and marks their events.
class SecondSale final : private Stage {
 public:
  // `first` and `cast` must outlive it.
  SecondSale(const Shop& first, const std::optional<std::vector<std::uint32_t>>& cast);

  const Shop& shop() const { return shop_; }
  Crowd& crowd() { return crowd_; }

 private:
  Instant opening() const override { return stage_.opening(); }
  Instant now() override { return stage_.now(); }
  Task<void> sleep(Duration duration) override { return stage_.sleep(duration); }
  void spawn(Name name, std::uint64_t given, Task<void> task) override;
  void spawn_after(Duration delay, Name name, std::uint64_t given, Task<void> task) override;
  Task<impl::Response> request(Name name, std::uint32_t sender, impl::Request request,
                               Duration patience) override;
  std::uint32_t choose(const Question& question) override;
  bool allows(traces::Fault fault) const override { return stage_.allows(fault); }
  bool exhaustive() const override { return stage_.exhaustive(); }
  std::optional<Instant> deadline_of(impl::BookingId booking) override {
    return stage_.deadline_of(booking);
  }
  std::optional<Duration> until_a_key_expires() override { return stage_.until_a_key_expires(); }
  void touch(std::uint64_t resource, bool written) override { stage_.touch(resource, written); }
  void learn(std::uint64_t fact) override { stage_.learn(fact); }
  void record(traces::Event event) override;

  Stage& stage_;
  Scenario scenario_;
  Shop shop_;
  Crowd crowd_;
};

}  // namespace lastseat::sim

#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/linked/simulator.hpp"
#include "sim/sale/script.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::impl {

// Sends requests to a simulated service, with no faults, as if they were plain calls. Runs are
// deterministic, so each call plays the session again from the start with one more request.
class Session : sim::Script, sim::Chooser, traces::EventSink {
 public:
  explicit Session(const std::vector<std::string>& settings = {}) {
    sim::Scenario scenario = sim::load_scenario("default");
    for (const std::string& setting : settings) sim::set_key(scenario, setting);
    simulator_ = std::make_unique<sim::Simulator>(scenario);
  }

  void wait(Duration duration) { wait_ += duration; }

  Response send(Request request) {
    steps_.push_back({std::exchange(wait_, {}), std::move(request)});
    finished_ = false;
    simulator_->run(*this, *this, {.script = this});
    return response_;
  }

  template <class Body>
  Response send(std::string user, Body body, std::string key = "") {
    return send({std::move(user), std::move(key), std::move(body)});
  }

  Response hold(std::string user, std::vector<std::string> seats, std::string key = "") {
    return send(std::move(user), HoldRequest{EventId{1}, std::move(seats)}, std::move(key));
  }

  // Holds, pays, and looks at the booking once the webhook has come.
  BookingView buy(const std::string& user, std::vector<std::string> seats) {
    const BookingId booking = hold(user, std::move(seats)).booking.value().id;
    send(user, PaymentRequest{booking, std::string(good_card)});
    wait(std::chrono::seconds(1));
    return send(user, BookingRequest{booking}).booking.value();
  }

  // How many SQL statements the latest request ran.
  int statements() const { return statements_; }
  // How many events of this kind the whole session has had.
  int count(traces::Kind kind) const { return counts_.at(static_cast<std::size_t>(kind)); }

 private:
  struct Step {
    Duration wait;
    Request request;
  };

  sim::Name name_of(std::size_t step) const { return (sim::Name() / "session")[step]; }

  Task<void> play(const sim::Shop& shop) override {
    statements_ = 0;
    counts_ = {};
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      co_await shop.stage.sleep(steps_[step].wait);
      response_ = co_await shop.stage.request(name_of(step), 0, steps_[step].request,
                                              std::chrono::seconds(30));
    }
    finished_ = true;
    shop.stage.record({.kind = traces::Kind::left});
  }

  std::uint32_t choose(const sim::Question&) override { return 0; }

  bool observe(const traces::Event& event) override {
    ++counts_.at(static_cast<std::size_t>(event.kind));
    const bool is_latest = event.task == name_of(steps_.size() - 1).hash;
    if (is_latest && event.kind == traces::Kind::statement) ++statements_;
    return !finished_;
  }

  std::unique_ptr<sim::Simulator> simulator_;
  std::vector<Step> steps_;
  Duration wait_{};
  Response response_;
  std::array<int, traces::kind_count> counts_{};
  int statements_ = 0;
  bool finished_ = false;
};

}  // namespace lastseat::impl

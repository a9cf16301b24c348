#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "impl/ports/task.hpp"
#include "impl/service/api.hpp"
#include "sim/kernel/chooser.hpp"
#include "sim/stage/faults.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

using impl::Duration;
using impl::Instant;
using impl::Task;

// The environment of the buyers, the organiser and the provider: a clock and HTTP-shaped requests.
// The simulator is one stage, and a real network is another. It runs one task at a time.
class Stage {
 public:
  virtual ~Stage() = default;

  // When the sale opened. Events count their time from here.
  virtual Instant opening() const = 0;
  virtual Instant now() = 0;
  virtual Task<void> sleep(Duration duration) = 0;
  // Starts a task once the caller next waits. `given` is a hash of the task's arguments.
  virtual void spawn(Name name, std::uint64_t given, Task<void> task) = 0;
  // The same, after `delay`. A stage can make this cost far less memory than a sleeping task.
  virtual void spawn_after(Duration delay, Name name, std::uint64_t given, Task<void> task) {
    spawn(name, given, sleep_before(delay, std::move(task)));
  }

  // Sends a request to the service. The status is 0 if no answer comes within `patience`.
  // `sender` numbers the buyer, for a load balancer that spreads them.
  virtual Task<impl::Response> request(Name name, std::uint32_t sender, impl::Request request,
                                       Duration patience) = 0;

  // Whether the service has a route for this. If not, nobody sends it.
  virtual bool offers(const impl::Request& /*request*/) const { return true; }

  virtual std::uint32_t choose(const Question& question) = 0;
  // Whether this fault may fire now.
  virtual bool allows(traces::Fault fault) const = 0;
  // Whether a search is trying every answer, so that options which differ only in timing would
  // multiply its work and show nothing new.
  virtual bool exhaustive() const { return false; }

  // Whether there is time for only a few runs, so that none may be spent on a rare kind of sale.
  virtual bool runs_are_few() const { return false; }

  // When a booking's hold ends, if the stage has seen that, so that delays can be aimed at it.
  virtual std::optional<Instant> deadline_of(impl::BookingId /*booking*/) { return std::nullopt; }
  // Likewise, how long until just after the next key in Redis expires.
  virtual std::optional<Duration> until_a_key_expires() { return std::nullopt; }
  // Announces a fault that takes effect after `delay`, which may be weeks, and that the service may
  // need days to repair. The stage may skip idle time in between.
  virtual void expect_slow_trouble(Duration /*delay*/) {}
  // Declares an access to shared state, such as one payment, for partial-order reduction.
  virtual void touch(std::uint64_t /*resource*/, bool /*written*/) {}
  // Declares that the running task has read `fact` from shared state, for the state hash.
  virtual void learn(std::uint64_t /*fact*/) {}

  // Stamps the event with the time, and adds it to the history.
  virtual void record(traces::Event event) = 0;

  // Which of its `forms`, numbered from 1, the fault takes at `place`; zero if it does not strike.
  std::uint32_t fault_at(Name place, Fault fault, std::uint32_t forms, std::uint32_t odds) {
    return allows(fault) ? choose(fault_question(fault, place, forms, odds)) : 0;
  }

  // Picks one of `options`. An exhaustive search tries only the first `distinct` of them.
  template <class T, std::size_t count>
  T pick(Name name, const Topic& topic, const std::array<T, count>& options, std::uint32_t distinct,
         std::uint32_t odds) {
    const auto offered = static_cast<std::uint32_t>(exhaustive() ? distinct : count);
    return options.at(offered > 1 ? choose({name, topic, offered, odds}) : 0);
  }

 private:
  Task<void> sleep_before(Duration delay, Task<void> task) {
    co_await sleep(delay);
    co_await std::move(task);
  }
};

}  // namespace lastseat::sim

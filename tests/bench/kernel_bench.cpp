#include <algorithm>
#include <cstdint>
#include <ctime>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include <benchmark/benchmark.h>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "sim/choosers/random_chooser.hpp"
#include "sim/kernel/kernel.hpp"

namespace lastseat::sim {
namespace {

namespace asio = boost::asio;

constexpr std::uint32_t clients = 100;
constexpr int trips_each = 10'000;

// Differs by client, so that the messages pass one another.
Duration latency_of(std::uint32_t client) { return Duration(100 + client); }

// The least that any simulator on Asio must do: a heap of messages and a handler for each client.
class BareLoop {
 public:
  struct Executor {
    bool operator==(const Executor&) const noexcept = default;
    static asio::execution_context& query(asio::execution::context_t /*unused*/) noexcept {
      static asio::execution_context context;
      return context;
    }
    static constexpr asio::execution::blocking_t query(asio::execution::blocking_t /*unused*/) {
      return asio::execution::blocking_t::possibly;
    }
    Executor require(asio::execution::blocking_t::never_t /*unused*/) const { return *this; }
    template <class Function>
    void execute(Function function) const {
      function();
    }
  };

  Task<void> round_trip(std::uint32_t client) {
    return asio::async_initiate<const asio::use_awaitable_t<>&, void()>(
        [this, client](Handler handler) {
          waiting_[client].emplace(std::move(handler));
          messages_.push({now_ + latency_of(client), sent_++, client, false});
        },
        asio::use_awaitable);
  }

  void run() {
    while (!messages_.empty()) {
      const Message message = messages_.top();
      messages_.pop();
      now_ = message.due;
      if (!message.is_reply) {
        messages_.push({now_ + latency_of(message.client), sent_++, message.client, true});
        continue;
      }
      Handler handler = std::move(*waiting_[message.client]);
      waiting_[message.client].reset();
      handler();
    }
  }

 private:
  using Handler = asio::async_result<asio::use_awaitable_t<>, void()>::handler_type;
  struct Message {
    Duration due;
    std::uint64_t sequence;
    std::uint32_t client;
    bool is_reply;

    bool operator>(const Message& other) const {
      return due != other.due ? due > other.due : sequence > other.sequence;
    }
  };

  Duration now_{};
  std::uint64_t sent_ = 0;
  std::priority_queue<Message, std::vector<Message>, std::greater<>> messages_;
  std::vector<std::optional<Handler>> waiting_{clients};
};

Task<void> bare_client(BareLoop& loop, std::uint32_t client, std::uint64_t& done) {
  for (int trip = 0; trip < trips_each; ++trip, ++done) co_await loop.round_trip(client);
}

std::uint64_t bare_trips() {
  BareLoop loop;
  std::uint64_t done = 0;
  for (std::uint32_t client = 0; client < clients; ++client) {
    asio::co_spawn(asio::any_io_executor(BareLoop::Executor()), bare_client(loop, client, done),
                   asio::detached);
  }
  loop.run();
  return done;
}

// As a port does it: the call is named, and the fiber learns the reply.
Task<void> kernel_client(Kernel& kernel, std::uint32_t client, std::uint64_t& done) {
  for (int trip = 0; trip < trips_each; ++trip, ++done) {
    const Name call = kernel.next_name(1);
    kernel.send(call, 0, latency_of(client), [&kernel, call, client, fiber = kernel.current()] {
      kernel.reply(call / "back", latency_of(client), [&kernel, call, fiber] {
        kernel.note_input(fiber, call.hash);
        kernel.wake(fiber);
      });
    });
    co_await kernel.suspend();
  }
}

std::uint64_t kernel_trips() {
  RandomChooser chooser(1);
  Process process;
  Kernel kernel(traces::TimeMode::timed, chooser);
  std::uint64_t done = 0;
  for (std::uint32_t client = 0; client < clients; ++client) {
    kernel.spawn(process, Name()[client], 0, kernel_client(kernel, client, done));
  }
  while (kernel.step()) {
  }
  return done;
}

double trips_per_cpu_second(std::uint64_t (*trips)()) {
  const std::clock_t start = std::clock();
  if (trips() != std::uint64_t{clients} * trips_each) return 0;
  return double{clients} * trips_each * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start);
}

// The two take turns, and each is credited with its best rate.
void kernel_beside_bare_asio(benchmark::State& state) {
  double bare = 0;
  double ours = 0;
  for ([[maybe_unused]] auto round : state) {
    bare = std::max(bare, trips_per_cpu_second(bare_trips));
    ours = std::max(ours, trips_per_cpu_second(kernel_trips));
  }
  if (bare == 0 || ours == 0) return state.SkipWithError("a client never finished");
  state.counters["bare_trips"] = bare;
  state.counters["kernel_trips"] = ours;
  state.counters["percent"] = 100 * ours / bare;
}

BENCHMARK(kernel_beside_bare_asio)->Iterations(5)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace lastseat::sim

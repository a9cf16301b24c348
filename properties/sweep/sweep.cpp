#include "properties/sweep/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include <sched.h>

#include "properties/sweep/seed_trial.hpp"
#include "properties/sweep/watchdog.hpp"

namespace lastseat::properties {
namespace {

// How far threads may run ahead of the lowest unfinished seed. It bounds memory.
constexpr std::uint64_t most_ahead = 4096;
constexpr auto poll_interval = std::chrono::milliseconds(20);

// Threads take seeds in order, and their results are added up in that same order.
class Sweep : public std::enable_shared_from_this<Sweep> {
 public:
  Sweep(sim::Scenario scenario, SweepOptions options)
      : scenario_(std::move(scenario)), options_(std::move(options)), end_(options_.seeds.size()) {}

  SweepResult run() {
    const FatalSignals fatal_signals;
    try {
      start_workers();
      supervise();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      error_ = std::current_exception();
      cancel(Stopped::interrupted);
    }
    for (Worker& worker : workers_) {
      if (!worker.thread.joinable()) continue;
      worker.lost ? worker.thread.detach() : worker.thread.join();
    }
    if (error_) std::rethrow_exception(error_);

    // An interruption leaves gaps in the seeds. Failures after a gap are still reported.
    if (result_.stopped == Stopped::interrupted) {
      for (auto& [index, done] : waiting_) {
        if (options_.keep_going || result_.failures.empty()) note_failures(index, done);
      }
    }
    if (added_ == options_.seeds.size()) result_.stopped = Stopped::finished;
    return result_;
  }

 private:
  struct alignas(64) Worker {
    std::thread thread;
    Watchdog watchdog;
    std::uint64_t index = 0;
    bool gone = false;
    bool lost = false;
  };

  struct Done {
    SeedResult result;
    std::exception_ptr error;
    bool lost = false;
  };

  void start_workers() {
    const std::uint64_t count =
        std::min<std::uint64_t>(options_.jobs != 0 ? options_.jobs : available_cores(), end_);
    workers_.resize(count);
    for (Worker& worker : workers_) {
      // A crashed or spinning thread outlives the call, so each thread shares ownership.
      worker.thread = std::thread([self = shared_from_this(), &worker] {
        worker.watchdog.hold([&] { self->work(worker); });
      });
    }
  }

  void work(Worker& worker) {
    std::optional<SeedTrial> trial;
    std::unique_lock lock(mutex_);
    while (!worker.lost) {
      room_.wait(lock, [&] { return next_ >= end_ || next_ - added_ < most_ahead; });
      if (next_ >= end_) break;
      const std::uint64_t index = worker.index = next_++;
      lock.unlock();
      std::optional<Done> done;
      try {
        if (!trial) trial.emplace(scenario_, options_, worker.watchdog.pulse(), cancelled_);
        if (auto result = trial->run(index)) done = Done{std::move(*result)};
      } catch (...) {
        trial.reset();
        done = Done{.error = std::current_exception()};
      }
      lock.lock();
      if (done && !worker.lost) submit_result(index, std::move(*done));
    }
    worker.gone = true;
    departure_.notify_one();
  }

  void supervise() {
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    const auto all_gone = [&] { return std::ranges::all_of(workers_, &Worker::gone); };
    while (!departure_.wait_for(lock, poll_interval, all_gone)) {
      look_for_lost_workers();
      if (options_.time && std::chrono::steady_clock::now() - start >= *options_.time) {
        if (result_.stopped == Stopped::finished) result_.stopped = Stopped::time;
        end_at(next_);
      }
      if (!options_.on_progress) continue;
      const std::uint64_t runs = added_;
      lock.unlock();
      const bool go_on = options_.on_progress(runs);
      lock.lock();
      if (!go_on) cancel(Stopped::interrupted);
    }
  }

  void look_for_lost_workers() {
    for (Worker& worker : workers_) {
      if (worker.gone) continue;
      std::optional<std::string> cause = worker.watchdog.cause_of_loss(options_.spin_limit);
      if (!cause) continue;
      worker.gone = worker.lost = true;
      Done done;
      done.lost = true;
      done.result.totals.runs = 1;
      done.result.totals.last_seed = options_.seeds[worker.index];
      done.result.failures.push_back({"no-service-error", std::move(*cause)});
      submit_result(worker.index, std::move(done));
    }
  }

  bool ends_the_sweep(const Done& done) const {
    return done.error || done.lost || (!options_.keep_going && !done.result.failures.empty());
  }

  void submit_result(std::uint64_t index, Done done) {
    if (concluded_) return;
    if (ends_the_sweep(done)) end_at(index + 1);
    waiting_.emplace(index, std::move(done));
    const bool was_full = next_ - added_ >= most_ahead;
    while (!concluded_ && !waiting_.empty() && waiting_.begin()->first == added_) {
      const Done& next = waiting_.begin()->second;
      result_.totals.add(next.result.totals);
      note_failures(added_++, next);
      if (ends_the_sweep(next)) {
        error_ = next.error;
        cancel(Stopped::failure);
        concluded_ = true;
      }
      waiting_.erase(waiting_.begin());
    }
    if (was_full) room_.notify_all();
  }

  void note_failures(std::uint64_t index, const Done& done) {
    const std::vector<traces::Failure>& failures = done.result.failures;
    const bool repeatable = !done.lost && !find_failure(failures, determinism_property);
    for (const traces::Failure& failure : failures) {
      const auto is_same = [&](const FailingSeed& known) {
        return known.failure.property == failure.property;
      };
      if (!options_.keep_going && !result_.failures.empty()) {
        result_.failures.front().also.push_back(failure);
      } else if (done.lost || std::ranges::none_of(result_.failures, is_same)) {
        result_.failures.push_back(
            {options_.seeds[index], failure, {}, repeatable, done.result.seen});
      }
    }
  }

  void end_at(std::uint64_t index) {
    end_ = std::min(end_, index);
    room_.notify_all();
  }

  // Also gives up the runs in progress.
  void cancel(Stopped why) {
    if (!concluded_) result_.stopped = why;
    cancelled_ = true;
    end_at(0);
  }

  const sim::Scenario scenario_;
  const SweepOptions options_;
  std::atomic<bool> cancelled_ = false;
  std::deque<Worker> workers_;

  std::mutex mutex_;  // Guards all below, and each worker's index and flags.
  std::condition_variable room_;
  std::condition_variable departure_;
  std::uint64_t added_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t end_;
  std::map<std::uint64_t, Done> waiting_;
  bool concluded_ = false;
  SweepResult result_;
  std::exception_ptr error_;
};

}  // namespace

void Totals::add(const Totals& other) {
  runs += other.runs;
  statements += other.statements;
  digest += other.digest;
  last_seed = std::max(last_seed, other.last_seed);
  coverage.add(other.coverage);
}

SweepResult sweep(const sim::Scenario& scenario, const SweepOptions& options) {
  return std::make_shared<Sweep>(scenario, options)->run();
}

unsigned available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace lastseat::properties

#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "impl/ports/task.hpp"
#include "sim/kernel/event_queue.hpp"

namespace lastseat::sim {

using impl::Task;

// Stays safe to use after its fiber has ended or been killed.
struct FiberId {
  std::uint32_t slot = 0;
  std::uint32_t generation = 0;  // Zero is no fiber.
};

// Fibers that freeze and die together.
class Process {
 public:
  // Hears of any exception that ends one of the process's fibers. If empty, it ends the run.
  std::function<void(std::exception_ptr)> on_exception;

  // Called whenever one of its fibers is woken, if set.
  std::function<void()> on_wake;

  bool frozen() const { return frozen_; }

 private:
  friend class Kernel;
  bool frozen_ = false;
  std::vector<FiberId> overdue_;  // Woken while frozen.
};

// Runs Asio coroutines, each stack of them a fiber, one step at a time on a virtual clock.
// A step is one entry of the event queue and all that follows from it with no message in between.
class Kernel {
 public:
  Kernel(traces::TimeMode mode, Chooser& chooser);
  ~Kernel();

  EventQueue& event_queue() { return event_queue_; }
  const EventQueue& event_queue() const { return event_queue_; }
  Duration now() const { return event_queue_.now(); }
  bool untimed() const { return event_queue_.untimed(); }

  // Whether the next step is the rest of this one, and so takes no entry of the event queue.
  bool has_work_now() const { return !soon_.empty(); }
  // Takes one step, or returns false if there is none left.
  bool step();

  // Does `action` later in this step, once no fiber is running.
  void soon(Action&& action) { soon_.push_back(std::move(action)); }
  // A message, whose arrival is a step. In untimed mode it has no latency.
  void send(Name name, std::uint64_t content, Duration latency, Action&& action);
  // A reply. In untimed mode it arrives within this step.
  void reply(Name name, Duration latency, Action&& action);

  // Starts a fiber later in this step. `given` is a hash of what the task was given.
  void spawn(Process& process, Name name, std::uint64_t given, Task<void> task);
  // The running fiber waits until it is woken.
  Task<void> suspend();
  // Runs a suspended fiber now, or when its process thaws. Not to be called from a fiber.
  void wake(FiberId fiber);
  Task<void> sleep(Duration duration);

  FiberId current() const { return current_; }
  bool is_alive(FiberId fiber) const;
  Name current_name() const;
  // Names the running fiber's next call of this kind: the first, the second and so on.
  Name next_name(std::uint64_t kind);
  Name peek_name(std::uint64_t kind) const;

  // A coroutine's stack cannot be hashed, so the state hash uses the fiber's name, arguments and
  // inputs so far. Every input to a fiber must therefore also be passed to `note_input`.
  void note_input(FiberId fiber, std::uint64_t fact);
  std::uint64_t input_hash() const;

  void freeze(Process& process) { process.frozen_ = true; }
  void thaw(Process& process);
  // Drops the process's fibers. Their destructors run later in this step.
  void kill(Process& process);
  // Drops every fiber and everything on the event queue, and runs their destructors.
  void shut_down();

  std::uint64_t state_hash() const;

 private:
  struct Fiber;
  class Executor;

  Fiber& running() const;
  void drain();
  void finish(FiberId fiber, const std::exception_ptr& exception);
  void retire(std::uint32_t slot);

  EventQueue event_queue_;
  std::vector<Action> soon_;
  std::size_t soon_done_ = 0;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  std::vector<std::uint32_t> vacant_;
  FiberId current_;
  std::exception_ptr escaped_;
};

}  // namespace lastseat::sim

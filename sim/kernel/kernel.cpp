#include "sim/kernel/kernel.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "sim/kernel/assertion.hpp"

namespace lastseat::sim {
namespace asio = boost::asio;

struct Kernel::Fiber {
  // Asio's own handler type: calling it resumes the coroutine with no erasure and no allocation.
  using Resumer = asio::async_result<asio::use_awaitable_t<>, void()>::handler_type;
  struct Calls {
    std::uint64_t kind;
    std::uint32_t count;
  };

  Process* process = nullptr;  // Null while the slot is vacant.
  std::uint32_t generation = 1;
  Name name;
  std::uint64_t input_hash = 0;
  std::vector<Calls> calls;
  std::optional<Task<void>> unstarted;
  std::optional<Resumer> resumer;
};

// Runs work at once where Asio allows that, and otherwise later in the same step.
class Kernel::Executor {
 public:
  explicit Executor(Kernel& kernel, bool deferring = false)
      : kernel_(&kernel), deferring_(deferring) {}

  bool operator==(const Executor&) const noexcept = default;

  static asio::execution_context& query(asio::execution::context_t /*unused*/) noexcept {
    static asio::execution_context context;
    return context;
  }
  asio::execution::blocking_t query(asio::execution::blocking_t /*unused*/) const noexcept {
    if (deferring_) return asio::execution::blocking_t::never;
    return asio::execution::blocking_t::possibly;
  }
  Executor require(asio::execution::blocking_t::never_t /*unused*/) const {
    return Executor(*kernel_, true);
  }

  template <class Function>
  void execute(Function function) const {
    if (!deferring_) {
      function();
      return;
    }
    kernel_->soon([kernel = kernel_, fiber = kernel_->current_,
                   work = std::make_unique<Function>(std::move(function))] {
      kernel->current_ = fiber;
      (*work)();
      kernel->current_ = {};
    });
  }

  // What co_spawn does, less its work guards and dispatches, which cost a twentieth of a sweep.
  static void launch(Kernel& kernel, FiberId fiber, Task<void> task) {
    asio::detail::awaitable_handler<asio::any_io_executor, void>(
        run_to_end(kernel, fiber, std::move(task)), Executor(kernel), {}, {})
        .launch();
  }

 private:
  static Task<asio::detail::awaitable_thread_entry_point> run_to_end(Kernel& kernel, FiberId fiber,
                                                                     Task<void> task) {
    std::exception_ptr failure;
    try {
      co_await std::move(task);
    } catch (...) {
      failure = std::current_exception();
    }
    kernel.finish(fiber, failure);
  }

  Kernel* kernel_;
  bool deferring_;
};

Kernel::Kernel(traces::TimeMode mode, Chooser& chooser) : event_queue_(mode, chooser) {}

Kernel::~Kernel() { shut_down(); }

bool Kernel::step() {
  if (soon_.empty()) {
    if (!event_queue_.advance()) return false;
    event_queue_.take()();
  }
  drain();
  if (escaped_) std::rethrow_exception(std::exchange(escaped_, nullptr));
  return true;
}

void Kernel::drain() {
  while (soon_done_ < soon_.size()) {
    Action action = std::move(soon_[soon_done_++]);
    action();
  }
  soon_.clear();
  soon_done_ = 0;
}

void Kernel::send(Name name, std::uint64_t content, Duration latency, Action&& action) {
  event_queue_.add(name, content, untimed() ? Duration::zero() : latency, std::move(action));
}

void Kernel::reply(Name name, Duration latency, Action&& action) {
  if (untimed()) {
    soon(std::move(action));
  } else {
    event_queue_.add(name, 0, latency, std::move(action));
  }
}

void Kernel::spawn(Process& process, Name name, std::uint64_t given, Task<void> task) {
  if (vacant_.empty()) {
    vacant_.push_back(static_cast<std::uint32_t>(fibers_.size()));
    fibers_.push_back(std::make_unique<Fiber>());
  }
  const std::uint32_t slot = vacant_.back();
  vacant_.pop_back();
  Fiber& fiber = *fibers_[slot];
  LASTSEAT_ASSERT(fiber.process == nullptr && !fiber.resumer);
  fiber.process = &process;
  fiber.name = name;
  fiber.input_hash = given;
  fiber.unstarted.emplace(std::move(task));
  soon([this, id = FiberId{slot, fiber.generation}] { wake(id); });
}

Task<void> Kernel::suspend() {
  Fiber& fiber = running();
  if (fiber.resumer) throw std::logic_error("a task waited for two things at once");
  return asio::async_initiate<const asio::use_awaitable_t<>&, void()>(
      [&fiber](Fiber::Resumer resumer) { fiber.resumer.emplace(std::move(resumer)); },
      asio::use_awaitable);
}

void Kernel::wake(FiberId id) {
  if (!is_alive(id)) return;
  Fiber& fiber = *fibers_[id.slot];
  if (fiber.process->on_wake) fiber.process->on_wake();
  if (fiber.process->frozen_) {
    fiber.process->overdue_.push_back(id);
    return;
  }
  LASTSEAT_ASSERT(fiber.unstarted.has_value() != fiber.resumer.has_value());
  current_ = id;
  if (fiber.unstarted) {
    Task<void> task = std::move(*fiber.unstarted);
    fiber.unstarted.reset();
    Executor::launch(*this, id, std::move(task));
  } else {
    Fiber::Resumer resumer = std::move(*fiber.resumer);
    fiber.resumer.reset();
    resumer();
  }
  current_ = {};
}

Task<void> Kernel::sleep(Duration duration) {
  constexpr Name::Word kind = "sleep";
  note_input(current_, kind.hash);
  event_queue_.add(next_name(kind.hash), 0, duration, [this, fiber = current_] { wake(fiber); });
  co_await suspend();
}

bool Kernel::is_alive(FiberId fiber) const {
  return fiber.generation != 0 && fibers_[fiber.slot]->generation == fiber.generation;
}

Kernel::Fiber& Kernel::running() const {
  if (!is_alive(current_)) throw std::logic_error("a port was used outside any task");
  return *fibers_[current_.slot];
}

Name Kernel::current_name() const { return running().name; }

Name Kernel::next_name(std::uint64_t kind) {
  Fiber& fiber = running();
  auto calls = std::ranges::find(fiber.calls, kind, &Fiber::Calls::kind);
  if (calls == fiber.calls.end()) calls = fiber.calls.insert(calls, {kind, 0});
  return fiber.name[kind + calls->count++];
}

Name Kernel::peek_name(std::uint64_t kind) const {
  const Fiber& fiber = running();
  const auto calls = std::ranges::find(fiber.calls, kind, &Fiber::Calls::kind);
  return fiber.name[kind + (calls == fiber.calls.end() ? 0 : calls->count)];
}

void Kernel::note_input(FiberId id, std::uint64_t fact) {
  if (!is_alive(id)) return;
  Fiber& fiber = *fibers_[id.slot];
  fiber.input_hash = traces::mix(fiber.input_hash, fact);
}

std::uint64_t Kernel::input_hash() const { return is_alive(current_) ? running().input_hash : 0; }

void Kernel::thaw(Process& process) {
  process.frozen_ = false;
  for (const FiberId id : std::exchange(process.overdue_, {})) {
    if (!is_alive(id)) continue;
    const Fiber& fiber = *fibers_[id.slot];
    send(fiber.name / "thaw", fiber.input_hash, Duration::zero(), [this, id] { wake(id); });
  }
}

void Kernel::kill(Process& process) {
  process.frozen_ = false;
  process.overdue_.clear();
  for (std::uint32_t slot = 0; slot < fibers_.size(); ++slot) {
    if (fibers_[slot]->process == &process) retire(slot);
  }
}

void Kernel::shut_down() {
  current_ = {};
  for (std::uint32_t slot = 0; slot < fibers_.size(); ++slot) {
    if (fibers_[slot]->process != nullptr) retire(slot);
  }
  // Destroying a posted coroutine posts its unwinding, so this takes more than one round.
  while (!soon_.empty()) {
    const std::vector<Action> dropped = std::exchange(soon_, {});
  }
  soon_done_ = 0;
  event_queue_.clear();
}

std::uint64_t Kernel::state_hash() const {
  std::uint64_t hash = event_queue_.state_hash();
  for (const std::unique_ptr<Fiber>& fiber : fibers_) {
    if (fiber->process != nullptr) hash += traces::hash_of(fiber->name.hash, fiber->input_hash);
  }
  return hash;
}

void Kernel::finish(FiberId id, const std::exception_ptr& exception) {
  if (!is_alive(id)) return;
  if (exception) {
    const Process& process = *fibers_[id.slot]->process;
    try {
      if (!process.on_exception) std::rethrow_exception(exception);
      process.on_exception(exception);
    } catch (...) {
      escaped_ = std::current_exception();
    }
  }
  retire(id.slot);
}

void Kernel::retire(std::uint32_t slot) {
  Fiber& fiber = *fibers_[slot];
  LASTSEAT_ASSERT(fiber.process != nullptr);
  fiber.process = nullptr;
  ++fiber.generation;
  fiber.calls.clear();
  fiber.unstarted.reset();
  fiber.resumer.reset();
  vacant_.push_back(slot);
}

}  // namespace lastseat::sim

#include "sim/linked/instance_runtime.hpp"

#include "sim/stage/fingerprint.hpp"
#include "sim/stage/timing.hpp"
#include "traces/support/text.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic job_phase_topic(Nature::timing, "job-phase");

}  // namespace

Instant InstanceRuntime::now(impl::Site site) {
  Kernel& kernel = context_.kernel;
  if (kernel.is_alive(kernel.current()) && context_.allows(Fault::clock_skew)) {
    maybe_skew(kernel.next_name(impl::text_hash("clock")), 30);
  }
  const Instant shown = context_.now() + skew_;
  kernel.note_input(kernel.current(), shown.time_since_epoch().count());
  if (skew_ != 0s) {
    note("wrong-clock-read", site,
         context_.describing() ? "it shows " + traces::clock_time(kernel.now() + skew_) : "");
  }
  return shown;
}

void InstanceRuntime::maybe_skew(Name place, std::uint32_t odds) {
  const std::uint32_t form = context_.fault_at(place, Fault::clock_skew, 2, odds);
  if (form == 0) return;
  const std::uint32_t size = context_.kernel.untimed() ? 0 : context_.choose(skew_question(place));
  const Duration amount = context_.scenario.faults.max_skew / skew_divisors.at(size);
  context_.touch(owner_.health(), true);
  skew_ = form == 1 ? amount : -amount;
  context_.record_fault(Fault::clock_skew, owner_.actor,
                        form == 1 ? "its clock is ahead" : "its clock is behind", 0, amount,
                        amount);
}

Task<void> InstanceRuntime::sleep(Duration duration) { return context_.kernel.sleep(duration); }

std::string InstanceRuntime::token() {
  return id_text("t_", context_.kernel.next_name(impl::text_hash("token")).hash);
}

void InstanceRuntime::spawn(impl::Label name, Task<void> task) {
  if (dead_ || context_.ended) return;
  Kernel& kernel = context_.kernel;
  const Name child =
      kernel.is_alive(kernel.current())
          ? kernel.next_name(name.hash)
          : (Name() / "start-up")[owner_.actor.number][owner_.incarnation][name.hash];
  spawned_.insert(child.hash);
  kernel.spawn(owner_.process, child, kernel.input_hash(), std::move(task));
}

// Rounds run at fixed times and are named by them, so earlier crashes do not rename their choices.
void InstanceRuntime::every(impl::Label name, Duration period, std::function<Task<void>()> round) {
  if (period <= 0s) throw std::invalid_argument("a job's period must be positive");
  const Name job = (Name() / "job")[owner_.actor.number][name.hash];
  // Choice 0 staggers the jobs. The other phases make them race with hold deadlines.
  const std::array<Duration, 4> phases = {
      period / 10 + period * static_cast<int>(job.hash % 797) / 1000, 4ms, 1s + 4ms, 1min + 20ms};
  const std::uint32_t phase =
      context_.kernel.untimed()
          ? 0
          : context_.choose({job[owner_.incarnation], job_phase_topic, phases.size(), 400});
  jobs_.push_back(std::make_shared<Job>(
      Job{job, name.text, period, phases.at(phase) % period, std::move(round)}));
  schedule(jobs_.back());
}

void InstanceRuntime::schedule(const std::shared_ptr<Job>& job) {
  const Duration now = context_.kernel.now();
  const Duration from = std::max(now, context_.long_waits.resume_at());
  const std::int64_t index = (from + job->period - job->phase) / job->period;
  const Duration due = job->phase + job->period * index;
  const Name name = job->name[due.count()];
  job->next = context_.kernel.event_queue().add(name, 0, due - now, [this, job, name] {
    context_.touch(job->name.hash, true);
    context_.touch(owner_.health(), false);
    if (!std::exchange(job->running, true))
      context_.kernel.spawn(owner_.process, name, 0, run_round(job));
    schedule(job);
  });
}

Task<void> InstanceRuntime::run_round(std::shared_ptr<Job> job) {
  const Duration started = context_.kernel.now();
  std::exception_ptr failure;
  try {
    co_await job->round();
  } catch (...) {
    failure = std::current_exception();
  }
  context_.touch(job->name.hash, true);
  job->running = false;
  if (failure) owner_.process.on_exception(failure);
  note_round(*job, started, failure);
}

// One failed round may be a lost race. Two in a row, with no recent fault, are a service error.
void InstanceRuntime::note_round(Job& job, Duration started, const std::exception_ptr& failure) {
  const bool calm = context_.troubled_until == 0s || started > context_.troubled_until + 1min;
  const bool failed_before = std::exchange(job.failing, failure && calm);
  if (!failed_before || !job.failing || context_.phase == Context::Phase::selling) return;
  std::string text = "its job \"" + std::string(job.label) + "\" throws in every round";
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    (text += ": ") += error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has nothing to add.
  }
  Event event{.kind = Kind::service_error,
              .actor = owner_.actor,
              .task = context_.kernel.current_name().hash,
              .text = traces::keep(text)};
  context_.record(event);
}

std::uint64_t InstanceRuntime::touch(impl::LocalKey key, bool written) const {
  const std::uint64_t cell = traces::hash_of(key.kind.hash, key.id, owner_.actor.number);
  context_.touch(cell, written);
  return cell;
}

Task<impl::MutexGuard> InstanceRuntime::lock(impl::LocalKey key) {
  Kernel& kernel = context_.kernel;
  const auto [mutex, was_free] = held_mutexes_.try_emplace(touch(key, true));
  if (!was_free) {
    mutex->second.push_back({kernel.current(), kernel.next_name(key.kind.hash)});
    co_await kernel.suspend();
  }
  co_return impl::MutexGuard(*this, key);
}

void InstanceRuntime::unlock(impl::LocalKey key) noexcept {
  if (dead_ || context_.ended) return;
  const auto mutex = held_mutexes_.find(touch(key, true));
  if (mutex->second.empty()) {
    held_mutexes_.erase(mutex);
    return;
  }
  const Waiter next = mutex->second.front();
  mutex->second.pop_front();
  context_.kernel.soon([this, fiber = next.fiber] { context_.kernel.wake(fiber); });
}

std::optional<std::int64_t> InstanceRuntime::recall(impl::LocalKey key) {
  const auto cell = memory_.find(touch(key, false));
  const bool found = cell != memory_.end();
  context_.kernel.note_input(context_.kernel.current(),
                             traces::hash_of(found, found ? cell->second : 0));
  return found ? std::optional(cell->second) : std::nullopt;
}

void InstanceRuntime::remember(impl::LocalKey key, std::optional<std::int64_t> value) {
  if (dead_) return;
  if (value) {
    memory_[touch(key, true)] = *value;
  } else {
    memory_.erase(touch(key, true));
  }
}

void InstanceRuntime::count(impl::Label name) { note(name, name.site); }

void InstanceRuntime::note(impl::Label situation, impl::Site site, std::string particulars) {
  const Kernel& kernel = context_.kernel;
  Event event{.kind = Kind::counted,
              .actor = owner_.actor,
              .task = kernel.is_alive(kernel.current()) ? kernel.current_name().hash : 0,
              .content = situation.hash,
              .text = situation.text,
              .file = site.file,
              .line = site.line};
  if (!particulars.empty())
    event.detail = std::make_shared<traces::Detail>(traces::Detail{std::move(particulars)});
  context_.record(event);
}

void InstanceRuntime::die() {
  dead_ = true;
  for (const std::shared_ptr<Job>& job : jobs_) context_.kernel.event_queue().cancel(job->next);
  jobs_.clear();
  spawned_.clear();
  held_mutexes_.clear();
  memory_.clear();
}

std::uint64_t InstanceRuntime::state_hash() const {
  std::uint64_t hash = traces::hash_of(skew_.count());
  for (const std::shared_ptr<Job>& job : jobs_) hash += job->failing ? job->name.hash : 0;
  for (const auto& [cell, value] : memory_) hash += traces::hash_of(cell, value);
  for (const auto& [mutex, waiters] : held_mutexes_) {
    hash = traces::mix(hash, mutex);
    for (const Waiter& waiter : waiters) hash = traces::mix(hash, waiter.name.hash);
  }
  return hash;
}

}  // namespace lastseat::sim

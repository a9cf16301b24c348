#include "sim/linked/instance.hpp"

#include "sim/stage/fingerprint.hpp"
#include "sim/stage/timing.hpp"

namespace lastseat::sim {
namespace {

constexpr Topic outage_topic(Nature::timing, "outage");
constexpr Topic silent_death_topic(Nature::timing, "silent-death");

}  // namespace

Instance::Instance(const SharedServices& shared, std::uint32_t number, Interposer* interposer)
    : Caller({Role::instance, number}),
      context_(shared.context),
      network_(shared.network),
      service_(shared.service),
      start_outage_(shared.start_outage),
      runtime_(context_, *this),
      pool_(context_, network_, shared.database, *this),
      redis_(context_, network_, *this),
      broker_(context_, network_, *this),
      provider_(context_, network_, *this, shared.provider, shared.outside),
      mail_(context_, network_, *this),
      own_ports_{runtime_, pool_, redis_, broker_, provider_, mail_, mail_},
      interposer_(interposer),
      interposed_(interposer != nullptr ? interposer->wrap(own_ports_) : nullptr),
      ports_(interposed_ ? *interposed_ : own_ports_) {
  process.on_exception = [this](const std::exception_ptr& exception) { report(exception); };
  if (context_.options.explorer != nullptr) {
    process.on_wake = [this] { context_.touch(health(), false); };
  }
}

void Instance::start() {
  up_ = true;
  runtime_.revive();
  // An exhaustive search injects skew at each clock read, which covers skew from the start.
  if (!context_.kernel.untimed())
    runtime_.maybe_skew((Name() / "boot")[actor.number][incarnation], 300);
  service_.start(ports_);
}

void Instance::serve(Shared<HttpCall> call) {
  serving_.emplace(call->task, call);
  const Name name = call->name;
  const std::uint64_t given = traces::mix(call->content, actor.number);
  context_.kernel.spawn(process, name, given, handle(std::move(call)));
}

Task<void> Instance::handle(Shared<HttpCall> call) {
  const bool is_hold = std::holds_alternative<impl::HoldRequest>(call->request.body);
  if (is_hold) context_.last_hold = context_.kernel.now();
  impl::Response response;
  try {
    Task<impl::Response> work =
        interposer_ != nullptr ? interposer_->handle(service_, ports_, std::move(call->request))
                               : service_.handle(ports_, std::move(call->request));
    response = co_await std::move(work);
  } catch (...) {
    report(std::current_exception());
    response.status = 500;
  }
  if (response.status == 201 && response.booking) {
    context_.last_hold = context_.kernel.now();
    context_.note_deadline(response.booking->id, response.booking->expires_at);
  }
  if (response.queue && !response.queue->admitted) {
    const Duration ends = response.queue->lease_ends - context_.opening();
    context_.last_lease = std::max(context_.last_lease, ends);
  }
  // "overloaded" is believed only if the connection pool really has a queue.
  if (response.status == 503 && response.error == impl::overloaded && pool_.queue_length() > 0) {
    Event event{.kind = Kind::shed, .actor = actor, .task = call->task};
    context_.record(event);
  }
  serving_.erase(call->task);
  respond(*call, std::move(response));
}

void Instance::respond(HttpCall& call, impl::Response response) {
  call.response = std::move(response);
  network_.answer(call, fingerprint(call.response));
}

void Instance::report(const std::exception_ptr& exception) {
  std::string_view text = "an exception of an unknown type";
  try {
    std::rethrow_exception(exception);
  } catch (const std::bad_alloc&) {
    throw;  // The machine's failure, and not the design's.
  } catch (const impl::Unavailable&) {
    return;
  } catch (const impl::SqlError&) {
    context_.count("background-task-failed", actor);
    return;
  } catch (const std::exception& error) {
    text = traces::keep(error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): `text` already says so.
  }
  Event event{.kind = Kind::service_error,
              .actor = actor,
              .task = context_.kernel.current_name().hash,
              .text = text};
  context_.record(event);
}

// A crash before a call is usually equivalent to a crash after the previous one. A spawned task is
// the exception, because its request may have been answered in between.
bool Instance::dies_before(const Call& call) {
  if (process.frozen() || !runtime_.has_spawned(call.task)) return false;
  // Nothing retries a spawned task, so a crash here is the most likely to lose work.
  if (context_.fault_at(call.name / "unsent", Fault::crash, 1, 60) == 0) return false;
  crash(call);
  return true;
}

void Instance::after_effect(const Call& call) {
  if (process.frozen()) return;
  // A crash does most harm between two effects that were meant to go together.
  if (context_.fault_at(call.name, Fault::crash, 1, call.lasting ? 25 : 10) != 0) {
    crash(call);
  } else if (context_.fault_at(call.name, Fault::pause, 1, 12) != 0) {
    pause(call);
  }
}

void Instance::note_commit(std::uint64_t task) {
  if (!context_.allows(Fault::crash)) return;
  if (const auto found = serving_.find(task); found != serving_.end())
    found->second->has_committed = true;
}

void Instance::crash(const Call& after) {
  // A long outage matters most just after a provider call, whose idempotency key lasts a day.
  const std::uint32_t outage_odds = after.peer == Peer::provider ? 150 : 3;
  if (!context_.kernel.untimed() &&
      context_.choose({after.name / "outage", outage_topic, 2, outage_odds}) != 0) {
    return start_outage_(after.task);
  }
  const Duration downtime =
      downtimes.at(context_.kernel.untimed() ? 0 : context_.choose(downtime_question(after.name)));
  // A process that is killed closes its sockets; a machine that loses power does not.
  const bool silent = pool_.has_open_transaction() &&
                      context_.choose({after.name / "silent", silent_death_topic, 2, 400}) != 0;
  context_.record_fault(
      Fault::crash, actor, silent ? "dies, and the database does not notice" : "dies", after.task,
      std::max(downtime, silent ? impl::Database::idle_in_transaction_timeout : 0s));
  go_down(downtime, silent);
}

void Instance::go_down(Duration downtime, bool silent) {
  context_.touch(health(), true);
  up_ = false;
  ++incarnation;
  runtime_.die();
  pool_.cut_off(!silent);
  broker_.cut_off();
  context_.kernel.kill(process);
  for (const auto& [task, call] : std::exchange(serving_, {})) {
    if (call->has_committed) context_.count("crash-between-commit-and-reply", actor);
    context_.last_hold = context_.kernel.now();
    respond(*call, {.status = 502, .error = "bad_gateway"});
  }
  restart_after(downtime);
}

void Instance::restart_after(Duration downtime) {
  context_.kernel.event_queue().add((Name() / "restart")[actor.number], 0, downtime, [this] {
    const Duration outage_left = context_.outage_until - context_.kernel.now();
    if (outage_left > 0s) return restart_after(outage_left);
    context_.touch(Explorer::everything, true);
    Event event{.kind = Kind::restarted, .actor = actor};
    context_.record(event);
    start();
  });
}

void Instance::pause(const Call& after) {
  const Duration longest = context_.scenario.faults.max_pause;
  const Duration length = context_.delay(after.name / "pause", longest, longest);
  context_.record_fault(Fault::pause, actor, "freezes", after.task, length, length);
  context_.touch(health(), true);
  context_.kernel.freeze(process);
  context_.kernel.event_queue().add((Name() / "thaw")[actor.number], 0, length, [this] {
    context_.touch(Explorer::everything, true);
    context_.kernel.thaw(process);
  });
}

std::uint64_t Instance::state_hash() const {
  std::uint64_t hash =
      traces::hash_of(actor.number, up_, runtime_.state_hash(), pool_.state_hash());
  for (const Duration until : partitioned_until) {
    hash = traces::mix(hash, std::max(until - context_.kernel.now(), Duration::zero()).count());
  }
  return hash;
}

}  // namespace lastseat::sim

#include "sim/lockstep/process/process_group.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <deque>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "traces/support/input.hpp"

namespace lastseat::sim::lockstep {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// Runtimes sleep this briefly while they wait for one of their own threads. Such a nap ends within
// the step, or the step's work would come out at a time that depends on real scheduling.
constexpr Nanoseconds longest_nap = 500us;
constexpr int most_naps = 20;

// `stat` has the name in brackets and then the state.
std::string stat_of(pid_t thread) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{0}/task/{0}/stat", thread)), line);
  return line;
}

// The kernel names a thread's call only once the thread has left the run queue.
bool is_at_rest(pid_t thread, const Descriptor& call_file) {
  std::array<char, 16> text{};
  if (pread(call_file.get(), text.data(), text.size() - 1, 0) > 0) {
    if (text[0] == 'r') return false;  // "running"
    constexpr std::array waits = {SYS_futex,  SYS_epoll_wait, SYS_epoll_pwait, SYS_poll, SYS_ppoll,
                                  SYS_select, SYS_pselect6,   SYS_pause,       SYS_wait4};
    if (std::ranges::count(waits, std::strtol(text.data(), nullptr, 10)) != 0) return true;
  }
  // Any other call may be waiting for the disk.
  const std::string stat = stat_of(thread);
  return !stat.empty() && std::strchr("StTZ", stat[stat.rfind(')') + 2]) != nullptr;
}

long context_switches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw + usage.ru_nivcsw;
}

}  // namespace

ProcessGroup::ProcessGroup(Tracer& tracer, std::string name, std::filesystem::path log, Traps traps)
    : tracer_(tracer),
      name_(std::move(name)),
      log_(std::move(log)),
      traps_(traps),
      random_(std::hash<std::string>()(log_.filename())) {}

ProcessGroup::~ProcessGroup() { kill(); }

void ProcessGroup::start(const Launch& launch) {
  kill();
  status_ = 0;
  guard.bound_ports.clear();
  leader_ = launch_traced(launch, log_, traps_);
  add(leader_, leader_);
}

void ProcessGroup::kill() {
  while (!threads_.empty()) {
    for (const auto& [id, thread] : threads_) ::kill(thread.process, SIGKILL);
    tracer_.await_stop();
  }
}

void ProcessGroup::add(pid_t thread, pid_t process) {
  const std::string path = fmt::format("/proc/{}/task/{}/syscall", process, thread);
  threads_[thread] = {process, Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))};
  tracer_.groups_[thread] = this;
}

void ProcessGroup::forget(pid_t thread) {
  threads_.erase(thread);
  tracer_.groups_.erase(thread);
}

void ProcessGroup::handle(pid_t id, int status) {
  if (!WIFSTOPPED(status)) {
    if (id == leader_) status_ = status;
    alarms_.erase(id);
    return forget(id);
  }
  Thread& thread = threads_.at(id);
  const int signal = WSTOPSIG(status);
  const int event = status >> 16;
  if (event == PTRACE_EVENT_SECCOMP) {
    intercept(id, thread);
  } else if (signal == (SIGTRAP | 0x80)) {
    if (thread.wait) thread.wait->finish(clock.monotonic());
    thread.wait.reset();
  } else if (event == PTRACE_EVENT_EXEC) {
    // Another thread may have made the call, and taken the leader's id.
    unsigned long caller = 0;
    ptrace(PTRACE_GETEVENTMSG, id, nullptr, &caller);
    if (static_cast<pid_t>(caller) != id) forget(static_cast<pid_t>(caller));
    add(id, id);
    if (traps_.time) clock.install(id);
  } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
    ptrace(PTRACE_LISTEN, id, nullptr, nullptr);  // Stopped by job control.
    return;
  } else if (event == PTRACE_EVENT_STOP) {
    thread.stopped = thread.held;
  } else if (event == 0) {
    return resume(id, thread, signal);
  }
  if (!thread.napping && !thread.stopped) resume(id, thread);
}

void ProcessGroup::intercept(pid_t id, Thread& thread) {
  SystemCall call(id);
  // PostgreSQL refuses root. Really changing its user would hide it from a tracer in a container.
  if (call.number() == SYS_getuid || call.number() == SYS_geteuid) return call.skip(nobody);
  if (call.number() == SYS_getrandom) return give_random_bytes(call);
  if (call.number() == SYS_open || call.number() == SYS_openat) return substitute_file(call);
  if (guard.examine(call) || clock.answer(call)) return;
  if (call.number() == SYS_alarm || call.number() == SYS_setitimer)
    return alarms_[thread.process].set(call, clock.monotonic());
  thread.wait = TimedWait::of(call, clock);
  if (!thread.wait) return;
  if (thread.wait->length <= 0s) {
    thread.wait->time_out_at_once();
    thread.wait.reset();
  } else if (thread.wait->only_sleeps() && thread.wait->length <= longest_nap) {
    thread.napping = true;
  } else {
    thread.wait->make_endless();
  }
}

void ProcessGroup::substitute(std::initializer_list<std::string_view> endings,
                              const std::filesystem::path& file) {
  if (substitutes_.contains(*endings.begin())) return;
  const std::uint64_t address = clock.share(file.native());
  for (const std::string_view ending : endings) substitutes_.emplace(ending, address);
}

void ProcessGroup::substitute_file(SystemCall& call) const {
  unsigned long long& argument = call.argument(call.number() == SYS_open ? 0 : 1);
  // A read that runs into an unmapped page still gives what came before it.
  std::array<char, 1024> path{};
  call.read(argument, path.data(), path.size() - 1);
  for (const auto& [ending, address] : substitutes_) {
    if (!std::string_view(path.data()).ends_with(ending)) continue;
    argument = address;
    return call.store();
  }
}

void ProcessGroup::give_random_bytes(SystemCall& call) {
  std::string bytes(std::min(call.argument(1), 1ULL << 20), '\0');
  std::ranges::generate(bytes, [this] { return static_cast<char>(random_()); });
  call.write(call.argument(0), bytes.data(), bytes.size());
  call.skip(std::ssize(bytes));
}

void ProcessGroup::resume(pid_t id, const Thread& thread, int signal) {
  ptrace(thread.wait ? PTRACE_SYSCALL : PTRACE_CONT, id, nullptr, static_cast<long>(signal));
}

std::optional<pid_t> ProcessGroup::busy_thread() const {
  for (const auto& [id, thread] : threads_) {
    if (!thread.napping && !thread.stopped && !is_at_rest(id, thread.call_file)) return id;
  }
  return std::nullopt;
}

bool ProcessGroup::end_naps(bool cut_short) {
  bool any = false;
  for (auto& [id, thread] : threads_) {
    if (!std::exchange(thread.napping, false) || !thread.wait) continue;
    cut_short ? thread.wait->time_out_at_once() : thread.wait->make_endless();
    if (cut_short) thread.wait.reset();
    resume(id, thread);
    any = true;
  }
  return any;
}

void ProcessGroup::settle() {
  std::optional<steady_clock::time_point> since;
  for (int naps = 0, idle_turns = 0, turn = 1;; ++turn) {
    tracer_.yield(idle_turns);
    const long switches = context_switches();
    const bool stopped = tracer_.handle_stops();
    idle_turns = stopped ? 0 : idle_turns + 1;
    const bool looks = turn % 64 == 0;
    if (stopped && !looks) continue;
    const std::optional<pid_t> busy = busy_thread();
    if (!stopped && !busy && switches == context_switches() && !end_naps(++naps <= most_naps))
      return tracer_.look_for_strangers();
    if (!looks) continue;
    tracer_.throw_if_cancelled();
    if (!since) since = steady_clock::now();
    if (busy && steady_clock::now() - *since > longest_unrest()) {
      const std::string stat = stat_of(*busy);
      throw traces::BadInput(fmt::format(
          "{} never comes to rest: thread {} has been busy for {} s. Lockstep moves on only when "
          "every thread waits, so that one must sleep or block",
          name_, stat.substr(0, stat.rfind(')') + 1), longest_unrest().count()));
    }
  }
}

bool ProcessGroup::run_until(const std::function<bool()>& done, std::chrono::seconds patience) {
  for (const auto give_up = steady_clock::now() + patience; !done();) {
    tracer_.throw_if_cancelled();
    if (steady_clock::now() > give_up) return false;
    if (!tracer_.handle_stops()) std::this_thread::sleep_for(200us);
    end_naps(false);
  }
  return true;
}

std::optional<Nanoseconds> ProcessGroup::next_timer(const Which& which) const {
  std::optional<Nanoseconds> next;
  const auto consider = [&](pid_t process, Nanoseconds deadline, Nanoseconds length) {
    if ((!next || deadline < *next) && (!which || which(process, length))) next = deadline;
  };
  for (const auto& [id, thread] : threads_) {
    if (thread.wait) consider(thread.process, thread.wait->deadline, thread.wait->length);
  }
  for (const auto& [process, alarm] : alarms_) {
    if (alarm.deadline) consider(process, *alarm.deadline, alarm.length);
  }
  return next;
}

bool ProcessGroup::fire_timers(const Which& which) {
  const Nanoseconds now = clock.monotonic();
  bool any = false;
  for (auto& [id, thread] : threads_) {
    if (!thread.wait || thread.wait->deadline > now) continue;
    if (which && !which(thread.process, thread.wait->length)) continue;
    any = thread.wait->expired = true;
    ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
  for (auto& [process, alarm] : alarms_) {
    if (!alarm.deadline || alarm.deadline > now || (which && !which(process, alarm.length)))
      continue;
    alarm.deadline = alarm.interval > 0s ? std::optional(now + alarm.interval) : std::nullopt;
    ::kill(process, SIGALRM);
    any = true;
  }
  return any;
}

void ProcessGroup::hold(pid_t thread) {
  const auto found = threads_.find(thread);
  if (found == threads_.end() || found->second.wait || found->second.held) return;
  found->second.held = true;
  ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  settle();
}

void ProcessGroup::release(pid_t thread) {
  const auto found = threads_.find(thread);
  if (found == threads_.end()) return;
  found->second.held = false;
  if (std::exchange(found->second.stopped, false)) resume(thread, found->second);
}

std::string ProcessGroup::fate() const {
  if (WIFSIGNALED(status_))
    return fmt::format("was killed by SIG{}", sigabbrev_np(WTERMSIG(status_)));
  return fmt::format("exited with code {}", WEXITSTATUS(status_));
}

std::string ProcessGroup::end_of_log(std::string_view line_break) const {
  constexpr std::streamoff most_bytes = 2000;
  constexpr std::size_t most_lines = 20;
  std::ifstream log(log_, std::ios::ate);
  log.seekg(std::max<std::streamoff>(log.tellg() - most_bytes, 0));
  std::deque<std::string> lines;
  for (std::string line; std::getline(log, line);) {
    if (!line.empty()) lines.push_back(line);
    if (lines.size() > most_lines) lines.pop_front();
  }
  if (lines.empty()) return "It printed nothing";
  return fmt::format("Its output ends:{}{}", line_break, fmt::join(lines, line_break));
}

void ProcessGroup::clear_log() const {
  std::error_code ignored;
  std::filesystem::resize_file(log_, 0, ignored);
}

}  // namespace lastseat::sim::lockstep

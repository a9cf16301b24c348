#include "sim/lockstep/process/tracer.hpp"

#include <array>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "sim/lockstep/process/process_group.hpp"

namespace lastseat::sim::lockstep {
namespace {

using namespace std::chrono_literals;

constexpr int own_tracees = __WALL | __WNOTHREAD;

std::mutex pins_mutex;
std::array<int, CPU_SETSIZE> pins;  // For each core.

}  // namespace

bool Tracer::handle_stops() {
  bool any = false;
  int status = 0;
  for (pid_t thread = 0; (thread = waitpid(-1, &status, own_tracees | WNOHANG)) > 0; any = true)
    handle(thread, status);
  return any;
}

void Tracer::await_stop() {
  int status = 0;
  const pid_t thread = waitpid(-1, &status, own_tracees);
  if (thread > 0) return handle(thread, status);
  if (errno != EINTR) checked(thread, "waitpid");
}

// Yielding is the quicker way, but it would give a stranger a whole time slice each time, and would
// spin while a thread waits for the disk.
void Tracer::yield(int idle_turns) const {
  if (!core_is_shared_ && idle_turns < 100) return void(sched_yield());
  std::this_thread::sleep_for(std::min(30us * (1 + idle_turns), 1000us));
}

void Tracer::look_for_strangers() {
  if (rests_++ % 64 != 0) return;
  const auto before = std::chrono::steady_clock::now();
  const auto was_kept_waiting = [&] { return std::chrono::steady_clock::now() - before > 500us; };
  for (int tries = 0; tries < 3 && !was_kept_waiting(); ++tries) sched_yield();
  core_is_shared_ = was_kept_waiting();
}

void Tracer::handle(pid_t thread, int status) {
  const auto known = groups_.find(thread);
  ProcessGroup* const group = known != groups_.end() ? known->second : adopt(thread);
  if (group == nullptr) {
    // Its parent was killed as it forked.
    if (WIFSTOPPED(status)) kill(thread, SIGKILL);
    return;
  }
  const int event = status >> 16;
  if (event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) {
    unsigned long child = 0;
    ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &child);
    if (!groups_.contains(static_cast<pid_t>(child))) adopt(static_cast<pid_t>(child));
  }
  group->handle(thread, status);
}

// A new thread may report before or after its parent does, or have exited by then.
ProcessGroup* Tracer::adopt(pid_t thread) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  const auto field = [&](std::string_view name) {
    std::string word;
    while (status >> word && word != name) {
    }
    pid_t number = 0;
    status >> number;
    return number;
  };
  const pid_t process = field("Tgid:");
  const pid_t parent = field("PPid:");
  const auto relative = groups_.find(process == thread ? parent : process);
  if (field("TracerPid:") == 0 || relative == groups_.end()) return nullptr;
  ProcessGroup* const group = relative->second;
  group->add(thread, process);
  return group;
}

CorePin::CorePin() : core_(sched_getcpu()) {
  checked(sched_getaffinity(0, sizeof allowed_, &allowed_), "sched_getaffinity");
  const std::scoped_lock lock(pins_mutex);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &allowed_) && pins.at(core) < pins.at(core_)) core_ = core;
  }
  cpu_set_t only{};
  CPU_SET(core_, &only);
  checked(sched_setaffinity(0, sizeof only, &only), "sched_setaffinity");
  ++pins.at(core_);
  prctl(PR_SET_TIMERSLACK, 1);
}

CorePin::~CorePin() {
  sched_setaffinity(0, sizeof allowed_, &allowed_);
  const std::scoped_lock lock(pins_mutex);
  --pins.at(core_);
}

}  // namespace lastseat::sim::lockstep

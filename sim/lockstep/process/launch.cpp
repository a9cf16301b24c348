#include "sim/lockstep/process/launch.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <memory>
#include <mutex>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "sim/lockstep/process/descriptor.hpp"
#include "traces/support/input.hpp"

namespace lastseat::sim::lockstep {
namespace {

class Filter {
 public:
  explicit Filter(Traps traps) {
    if (traps.time) trap_time();
    if (traps.network) {
      for (const int call : {SYS_bind, SYS_connect, SYS_sendmsg, SYS_sendmmsg}) trap(call);
      trap(SYS_sendto, {is_given(4)});
    }
    if (traps.time && traps.network) {
      constexpr std::uint32_t not_a_plain_read = O_ACCMODE | O_DIRECTORY | O_CREAT;
      trap(SYS_open, {has_bits(1, not_a_plain_read, 0)});
      trap(SYS_openat, {has_bits(2, not_a_plain_read, 0)});
    }
    if (traps.user) {
      for (const int call : {SYS_getuid, SYS_geteuid}) trap(call);
    }
    // Its operations would pass unseen.
    add(SCMP_ACT_ERRNO(ENOSYS), SYS_io_uring_setup);
  }

  std::vector<sock_filter> program() const {
    const Descriptor file(checked(memfd_create("filter", MFD_CLOEXEC), "memfd_create"));
    checked(seccomp_export_bpf(rules_.get(), file.get()), "seccomp_export_bpf");
    std::vector<sock_filter> program(lseek(file.get(), 0, SEEK_END) / sizeof(sock_filter));
    checked(pread(file.get(), program.data(), program.size() * sizeof(sock_filter), 0), "pread");
    return program;
  }

 private:
  using Conditions = std::initializer_list<scmp_arg_cmp>;

  static scmp_arg_cmp is_given(unsigned argument) { return {argument, SCMP_CMP_NE, 0, 0}; }
  static scmp_arg_cmp has_bits(unsigned argument, std::uint32_t mask, std::uint32_t bits) {
    return {argument, SCMP_CMP_MASKED_EQ, mask, bits};
  }

  void trap_time() {
    for (const int call :
         {SYS_nanosleep, SYS_clock_nanosleep, SYS_getrandom, SYS_alarm, SYS_gettimeofday, SYS_time})
      trap(call);
    for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW,
                                  CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME})
      trap(SYS_clock_gettime, {has_bits(0, ~0U, clock)});
    trap(SYS_setitimer, {has_bits(0, ~0U, ITIMER_REAL)});
    for (const int call : {SYS_ppoll, SYS_rt_sigtimedwait}) trap(call, {is_given(2)});
    for (const int call : {SYS_select, SYS_pselect6}) trap(call, {is_given(4)});
    trap(SYS_semtimedop, {is_given(3)});
    for (const std::uint32_t wait : {FUTEX_WAIT, FUTEX_WAIT_BITSET})
      trap(SYS_futex, {has_bits(1, 0x7f, wait), is_given(3)});
    // A rule compares an argument once, so "a positive int" takes one for each bit.
    constexpr std::uint32_t sign = 1U << 31;
    for (std::uint32_t bit = 1; bit != sign; bit *= 2) {
      trap(SYS_poll, {has_bits(2, sign | bit, bit)});
      for (const int call : {SYS_epoll_wait, SYS_epoll_pwait})
        trap(call, {has_bits(3, sign | bit, bit)});
    }
    // These would keep real time. Libraries that use them fall back on the calls above.
    constexpr int futex_waitv = 449;
    for (const int call : {SYS_timerfd_create, SYS_timer_create, SYS_epoll_pwait2, futex_waitv})
      add(SCMP_ACT_ERRNO(ENOSYS), call);
    // Being at rest can be seen only on the tracer's own core.
    add(SCMP_ACT_ERRNO(0), SYS_sched_setaffinity);
  }

  void trap(int call, Conditions conditions = {}) { add(SCMP_ACT_TRACE(0), call, conditions); }
  void add(std::uint32_t action, int call, Conditions conditions = {}) {
    checked(
        seccomp_rule_add_array(rules_.get(), action, call, conditions.size(), conditions.begin()),
        "seccomp_rule_add");
  }

  std::unique_ptr<void, void (*)(void*)> rules_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
};

sock_fprog filter_for(Traps traps) {
  static std::mutex mutex;
  static std::map<Traps, std::vector<sock_filter>> programs;
  const std::scoped_lock lock(mutex);
  std::vector<sock_filter>& program = programs[traps];
  if (program.empty()) program = Filter(traps).program();
  return {static_cast<unsigned short>(program.size()), program.data()};
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) all.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs after a fork in a program with threads, so it makes only system calls.
[[noreturn]] void become(const std::vector<char*>& words, const std::vector<char*>& environment,
                         const char* folder, const char* log, int traced,
                         const sock_fprog& filter) {
  // Ctrl-C is for lastseat alone.
  setpgid(0, 0);
  dup2(traced, STDIN_FILENO);
  dup2(open(log, O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  char go = 0;
  if (read(STDIN_FILENO, &go, 1) != 1) _exit(1);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);
  if (chdir(folder) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) {
    execve(words.front(), words.data(), environment.data());
  }
  const char* const cause = strerrordesc_np(errno);
  _exit(write(STDERR_FILENO, cause, std::strlen(cause)) < 0 ? 1 : 127);
}

}  // namespace

pid_t launch_traced(const Launch& launch, const std::filesystem::path& log, Traps traps) {
  std::vector<std::string> words = launch.words;
  std::vector<std::string> environment = environment_with(launch.environment);
  const std::vector<char*> word_pointers = pointers_to(words);
  const std::vector<char*> environment_pointers = pointers_to(environment);
  const sock_fprog filter = filter_for(traps);
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor traced(ends[0]);
  const Descriptor tell_traced(ends[1]);

  const pid_t child = checked(fork(), "fork");
  if (child == 0) {
    become(word_pointers, environment_pointers, launch.folder.c_str(), log.c_str(), traced.get(),
           filter);
  }
  constexpr long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                           PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK;
  if (ptrace(PTRACE_SEIZE, child, nullptr, options) != 0) {
    const std::string cause = strerrordesc_np(errno);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    throw traces::BadInput(fmt::format(
        "lockstep must trace the processes that it starts, and ptrace is forbidden here ({}). Set "
        "kernel.yama.ptrace_scope to 0 or 1, give a container --cap-add=SYS_PTRACE, and do not run "
        "lastseat under strace -f. `lastseat drive` needs no ptrace",
        cause));
  }
  checked(write(tell_traced.get(), "", 1), "write");
  return child;
}

}  // namespace lastseat::sim::lockstep

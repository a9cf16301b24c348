#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>

#include "sim/lockstep/process/launch.hpp"
#include "sim/lockstep/process/network_guard.hpp"
#include "sim/lockstep/process/timed_wait.hpp"
#include "sim/lockstep/process/tracer.hpp"

namespace lastseat::sim::lockstep {

// Who root seems to be to a process whose `user` calls are trapped.
inline constexpr uid_t nobody = 65534;

// A traced process and all that it starts. They share a clock and come to rest together.
class ProcessGroup {
 public:
  // Picks timers by their process, and by how long they were set for.
  using Which = std::function<bool(pid_t process, Nanoseconds length)>;

  // `name` is for messages.
  ProcessGroup(Tracer& tracer, std::string name, std::filesystem::path log, Traps traps);
  ~ProcessGroup();

  void start(const Launch& launch);
  // Sends SIGKILL to all of them, and waits until they are gone.
  void kill();
  // Until the command fails, or all of its processes have exited.
  bool running() const { return !threads_.empty() && status_ == 0; }
  bool succeeded() const { return threads_.empty() && status_ == 0; }
  pid_t leader() const { return leader_; }
  const std::string& name() const { return name_; }

  // Lets them run until every thread waits for us or for the clock. Throws traces::BadInput if one
  // never does.
  void settle();
  // Lets them run in real time until `done`. False if `patience` runs out first.
  bool run_until(const std::function<bool()>& done, std::chrono::seconds patience);

  std::optional<Nanoseconds> next_timer(const Which& which = {}) const;
  // Sets off the timers that are due. False if none was.
  bool fire_timers(const Which& which = {});

  // Makes them read `file` in place of any whose path has one of these endings. It needs the
  // traps of time.
  void substitute(std::initializer_list<std::string_view> endings,
                  const std::filesystem::path& file);

  // A thread at rest that is held cannot act on what would wake it. One that sleeps is left alone.
  void hold(pid_t thread);
  void release(pid_t thread);

  // How the command ended, as "exited with code 1".
  std::string fate() const;
  // A sentence to follow a message, with the last lines of their output.
  std::string end_of_log(std::string_view line_break = "\n  ") const;
  void clear_log() const;

  VirtualClock clock;
  NetworkGuard guard;
  // How long, in real time, a thread may stay busy.
  std::function<std::chrono::seconds()> longest_unrest = [] { return std::chrono::seconds(60); };

 private:
  friend class Tracer;

  struct Thread {
    pid_t process = 0;
    Descriptor call_file;  // In /proc.
    std::optional<TimedWait> wait;
    bool napping = false;  // It is kept stopped at the start of `wait`.
    bool held = false;
    bool stopped = false;  // Because it is held.
  };

  void add(pid_t thread, pid_t process);
  void forget(pid_t thread);
  void handle(pid_t id, int status);
  void intercept(pid_t id, Thread& thread);
  void substitute_file(SystemCall& call) const;
  void give_random_bytes(SystemCall& call);
  static void resume(pid_t id, const Thread& thread, int signal = 0);
  std::optional<pid_t> busy_thread() const;
  bool end_naps(bool cut_short);

  Tracer& tracer_;
  const std::string name_;
  const std::filesystem::path log_;
  const Traps traps_;
  std::mt19937_64 random_;  // Each group has its own stream, and the same in every cluster.
  std::map<pid_t, Thread> threads_;
  std::map<pid_t, Alarm> alarms_;                                  // By process.
  std::map<std::string, std::uint64_t, std::less<>> substitutes_;  // By ending: where the path is.
  pid_t leader_ = 0;
  int status_ = 0;  // The leader's, once it has exited.
};

}  // namespace lastseat::sim::lockstep

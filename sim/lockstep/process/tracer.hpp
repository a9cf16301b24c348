#pragma once

#include <atomic>
#include <unordered_map>

#include <sched.h>
#include <sys/types.h>

namespace lastseat::sim::lockstep {

class ProcessGroup;

// Thrown once the run that the processes serve has been given up.
struct Cancelled {};

// Hears of every stop and exit of the processes that the calling thread traces, and tells their
// group. A thread has at most one, which outlives its groups.
class Tracer {
 public:
  // False if there was none.
  bool handle_stops();
  void await_stop();
  // Lets the traced threads on this core run for a moment. `idle_turns` is how often in a row that
  // has brought no stop.
  void yield(int idle_turns) const;
  // For when they are all at rest, so that whatever else runs on this core is a stranger.
  void look_for_strangers();

  void throw_if_cancelled() const {
    if (cancelled != nullptr && *cancelled) throw Cancelled();
  }

  const std::atomic<bool>* cancelled = nullptr;

 private:
  friend class ProcessGroup;
  void handle(pid_t thread, int status);
  ProcessGroup* adopt(pid_t thread);

  std::unordered_map<pid_t, ProcessGroup*> groups_;  // By thread.
  unsigned rests_ = 0;
  bool core_is_shared_ = false;
};

// Keeps the calling thread, and the processes that it starts, on one core. They then run only when
// it does not, so what it sees of them between two of its context switches is a snapshot.
class CorePin {
 public:
  CorePin();
  ~CorePin();
  CorePin(const CorePin&) = delete;
  CorePin& operator=(const CorePin&) = delete;

 private:
  cpu_set_t allowed_{};
  int core_;
};

}  // namespace lastseat::sim::lockstep

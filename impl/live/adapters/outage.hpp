#pragma once

#include <atomic>
#include <string>
#include <utility>

#include "impl/live/net/event_loop.hpp"

namespace lastseat::impl::live {

// Logs when a service is lost and when it is back, and nothing for the calls in between.
class OutageLog {
 public:
  explicit OutageLog(std::string service) : service_(std::move(service)) {}

  // Gives the exception to throw. Before the first success it logs nothing: that is a failure to
  // start, which the caller reports.
  Unavailable down(const std::string& cause) {
    if (State up = State::up; state_.compare_exchange_strong(up, State::down)) {
      log_line("warning: " + service_ + " is unavailable: " + cause);
    }
    return Unavailable(service_ + ": " + cause);
  }

  void up() {
    if (state_.exchange(State::up) == State::down) log_line(service_ + " is back");
  }

 private:
  enum class State { unknown, up, down };

  std::string service_;
  std::atomic<State> state_ = State::unknown;
};

}  // namespace lastseat::impl::live

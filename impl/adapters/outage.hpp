#pragma once

#include <cstddef>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "impl/http/event_loop.hpp"

namespace lastseat::impl::live {

// Logs each way in which a service fails, once, and then that it is back. Any thread may use it.
class OutageLog {
 public:
  explicit OutageLog(std::string service) : service_(std::move(service)) {}

  // Gives the exception to throw. Before the first `up` it logs nothing: that is a failure to
  // start, which the caller reports.
  Unavailable down(const std::string& cause) {
    const std::lock_guard lock(mutex_);
    if (started_ && causes_.size() < most_causes && causes_.insert(cause).second) {
      log_line("warning: " + service_ + " is unavailable: " + cause);
    }
    return Unavailable(service_ + ": " + cause);
  }

  void up() {
    const std::lock_guard lock(mutex_);
    started_ = true;
    if (!causes_.empty()) log_line(service_ + " is back");
    causes_.clear();
  }

 private:
  static constexpr std::size_t most_causes = 8;

  std::string service_;
  std::mutex mutex_;
  bool started_ = false;
  std::set<std::string> causes_;
};

}  // namespace lastseat::impl::live

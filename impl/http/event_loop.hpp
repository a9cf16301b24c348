#pragma once

#include <stop_token>
#include <string_view>

#include <boost/asio/io_context.hpp>

#include "impl/ports/task.hpp"
#include "impl/ports/time.hpp"

namespace lastseat::impl::live {

// Runs every task of a process on one thread, in real time.
class EventLoop : public boost::asio::io_context {
 public:
  // Also ignores SIGPIPE and raises the limit on open files, as any busy server must.
  EventLoop();

  // Starts a task once the caller next waits. An exception from it escapes `run_until_done`.
  void spawn(Task<void> task);

  // Runs `main`, then destroys the tasks that are left, however it ends. Their destructors still
  // find whatever was declared between the loop and this call. The loop cannot be used again.
  void run_until_done(Task<void> main);

  // Destroys the tasks that are left, for a caller that runs the loop itself.
  void close();

  // Stopped just before those tasks are destroyed, so that other threads can let go of them.
  std::stop_token ending() const { return ending_.get_token(); }

 private:
  std::stop_source ending_;
};

Task<void> sleep_for(Duration duration);
Instant wall_clock();

// Writes one line to standard error. Any thread may call it.
void log_line(std::string_view text);

}  // namespace lastseat::impl::live

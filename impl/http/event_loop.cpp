#include "impl/http/event_loop.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <sys/resource.h>

namespace lastseat::impl::live {

namespace asio = boost::asio;

namespace {

Task<void> run_then_stop(EventLoop& loop, Task<void> main) {
  co_await std::move(main);
  loop.stop();
}

}  // namespace

EventLoop::EventLoop() : io_context(1) {
  std::signal(SIGPIPE, SIG_IGN);
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

void EventLoop::spawn(Task<void> task) {
  asio::co_spawn(asio::require(get_executor(), asio::execution::blocking.never), std::move(task),
                 [](const std::exception_ptr& thrown) {
                   if (thrown) std::rethrow_exception(thrown);
                 });
}

void EventLoop::run_until_done(Task<void> main) {
  spawn(run_then_stop(*this, std::move(main)));
  std::exception_ptr thrown;
  try {
    run();
  } catch (...) {
    thrown = std::current_exception();
  }
  close();
  if (thrown) std::rethrow_exception(thrown);
}

void EventLoop::close() {
  ending_.request_stop();
  shutdown();
}

Task<void> sleep_for(Duration duration) {
  asio::steady_timer timer(co_await asio::this_coro::executor, duration);
  co_await timer.async_wait(asio::use_awaitable);
}

Instant wall_clock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

void log_line(std::string_view text) {
  std::string line(text.substr(0, text.find_last_not_of(" \n") + 1));
  std::ranges::replace_if(line, [](unsigned char letter) { return letter < ' '; }, ' ');
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace lastseat::impl::live

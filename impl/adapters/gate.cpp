#include "impl/adapters/gate.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace lastseat::impl::live {

namespace asio = boost::asio;

// Sleeps on a timer, which `leave` cuts short.
struct Gate::Waiter {
  Waiter(Gate& owner, const asio::any_io_executor& executor, Duration patience)
      : gate(owner),
        timer(executor, patience),
        place(gate.waiters_.insert(gate.waiters_.end(), this)) {}
  ~Waiter() {
    if (!admitted) gate.waiters_.erase(place);
  }

  Gate& gate;
  asio::steady_timer timer;
  std::list<Waiter*>::iterator place;
  bool admitted = false;
};

Task<bool> Gate::enter(Duration patience) {
  if (free_ > 0) {
    --free_;
    co_return true;
  }
  Waiter waiter(*this, co_await asio::this_coro::executor, patience);
  boost::system::error_code cut_short;
  co_await waiter.timer.async_wait(asio::redirect_error(asio::use_awaitable, cut_short));
  co_return waiter.admitted;
}

void Gate::leave() noexcept {
  if (waiters_.empty()) {
    ++free_;
    return;
  }
  Waiter& next = *waiters_.front();
  waiters_.pop_front();
  next.admitted = true;
  next.timer.cancel();
}

}  // namespace lastseat::impl::live

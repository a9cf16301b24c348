#include "impl/adapters/rabbitmq.hpp"

#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "impl/adapters/amqp_channel.hpp"
#include "impl/adapters/live_runtime.hpp"
#include "impl/adapters/outage.hpp"
#include "impl/adapters/worker.hpp"

namespace lastseat::impl::live {

using namespace std::chrono_literals;

namespace {

// On its worker, it alternates between sending acknowledgements and waiting for a delivery.
class Consumer {
 public:
  Consumer(EventLoop& loop, const Url& url, OutageLog& outage, std::string queue, int prefetch,
           Broker::Handler handler)
      : loop_(loop),
        url_(url),
        outage_(outage),
        queue_(std::move(queue)),
        prefetch_(prefetch),
        handler_(std::move(handler)),
        worker_(loop) {
    loop_.spawn(run());
  }

 private:
  // A tag means something only on the connection that delivered it.
  struct Verdict {
    std::uint64_t connection = 0;
    std::uint64_t tag = 0;
    bool handled = false;
  };

  Task<void> run() {
    while (true) {
      try {
        co_await take_turn();
        continue;
      } catch (const Unavailable& failure) {
        outage_.down(failure.what());
      }
      channel_.reset();  // The broker requeues whatever was not acknowledged.
      ++connection_;
      co_await sleep_for(500ms);
    }
  }

  Task<void> take_turn() {
    const std::vector<Verdict> verdicts = std::exchange(verdicts_, {});
    const bool quiet = under_way_ == 0;
    std::optional<AmqpChannel::Received> received;
    co_await worker_.run([&] {
      if (!channel_) {
        // The old connection's handlers must end first, or there could be more than `prefetch`.
        if (quiet) connect();
        return;
      }
      for (const Verdict& verdict : verdicts) {
        if (verdict.connection == connection_) channel_->settle(verdict.tag, verdict.handled);
      }
      received = channel_->receive(quiet ? 200ms : 2ms);
    });
    if (!channel_) co_await sleep_for(100ms);
    if (!received) co_return;
    ++under_way_;
    loop_.spawn(handle(connection_, std::move(*received)));
  }

  void connect() {
    channel_.emplace(url_);
    channel_->declare(queue_);
    channel_->subscribe(queue_, prefetch_);
    outage_.up();
  }

  Task<void> handle(std::uint64_t connection, AmqpChannel::Received received) {
    const bool handled = co_await succeeds("a consumer", handler_(std::move(received.delivery)));
    if (!handled) co_await sleep_for(1s);
    verdicts_.push_back({connection, received.tag, handled});
    --under_way_;
  }

  EventLoop& loop_;
  const Url& url_;
  OutageLog& outage_;
  const std::string queue_;
  const int prefetch_;
  const Broker::Handler handler_;
  std::optional<AmqpChannel> channel_;
  std::uint64_t connection_ = 0;
  std::vector<Verdict> verdicts_;
  int under_way_ = 0;
  Worker worker_;
};

class RabbitMq final : public LiveBroker {
 public:
  RabbitMq(EventLoop& loop, Url url) : loop_(loop), url_(std::move(url)), worker_(loop) {
    outage_.up();  // The server starts without RabbitMQ, so the first failure must be logged.
    loop_.spawn(keep_alive());
  }

  Task<void> connect() override {
    return with_channel([](AmqpChannel&) { return true; });
  }

  Task<void> publish(std::string queue, std::string body, Site /*site*/) override {
    co_await with_channel([&](AmqpChannel& channel) { return channel.publish(queue, body); });
  }

  void consume(std::string queue, int prefetch, Handler handler) override {
    consumers_.emplace_back(loop_, url_, outage_, std::move(queue), prefetch, std::move(handler));
  }

 private:
  // A blocked connection is kept. The broker has stopped reading it and so would not see it close,
  // and each new one would be blocked and left behind in turn.
  Task<void> with_channel(std::function<bool(AmqpChannel&)> use) {
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    co_await worker_.run([&] {
      if (std::chrono::steady_clock::now() > deadline) throw outage_.down("no answer in time");
      bool done = false;
      try {
        drop_if_dead();
        if (!channel_) channel_.emplace(url_);
        done = use(*channel_);
      } catch (const Unavailable& failure) {
        channel_.reset();
        throw outage_.down(failure.what());
      }
      if (!done) throw outage_.down(channel_->blocked());
      outage_.up();
    });
  }

  Task<void> keep_alive() {
    while (true) {
      co_await sleep_for(1s);
      co_await worker_.run([this] { drop_if_dead(); });
    }
  }

  void drop_if_dead() {
    try {
      if (channel_) channel_->attend();
    } catch (const Unavailable&) {
      channel_.reset();
    }
  }

  EventLoop& loop_;
  const Url url_;
  OutageLog outage_{"RabbitMQ"};
  std::optional<AmqpChannel> channel_;
  std::list<Consumer> consumers_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<LiveBroker> open_rabbitmq(EventLoop& loop, const Url& url) {
  return std::make_unique<RabbitMq>(loop, url);
}

}  // namespace lastseat::impl::live

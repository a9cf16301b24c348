#include "impl/server/server.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "impl/adapters/databases.hpp"
#include "impl/adapters/live_redis.hpp"
#include "impl/adapters/live_runtime.hpp"
#include "impl/adapters/notices.hpp"
#include "impl/adapters/rabbitmq.hpp"
#include "impl/adapters/stripe_client.hpp"
#include "impl/http/http_server.hpp"
#include "impl/server/edge.hpp"
#include "impl/server/terms_gate.hpp"
#include "impl/service/best_effort.hpp"
#include "impl/wire/charge_limits.hpp"

namespace lastseat::impl::live {

namespace {

constexpr Duration shutdown_grace = std::chrono::seconds(15);

// Stands in for the services that the server was not given.
class Absent final : public Redis, public Broker, public Provider {
 public:
  Task<RedisReply> send(RedisCommand /*command*/, Site /*site*/) override { unneeded(); }
  Task<void> publish(std::string /*queue*/, std::string /*body*/, Site /*site*/) override {
    unneeded();
  }
  void consume(std::string /*queue*/, int /*prefetch*/, Handler /*handler*/) override {
    unneeded();
  }
  // Called only for payments that another server made, which are left for that server.
  Task<ProviderReply> call(ProviderCall /*call*/, Site /*site*/) override {
    co_return ProviderReply();
  }

 private:
  [[noreturn]] static void unneeded() {
    throw std::logic_error("the design uses a service that it did not say it needs");
  }
};

class Server {
 public:
  explicit Server(const ServerOptions& options)
      : options_(options),
        terms_(options),
        service_(options.design, std::make_unique<TermsGate>(terms_)),
        http_(loop_, options.host, options.port),
        runtime_(loop_),
        notices_(loop_, options.notices),
        redis_(options.redis ? open_redis(loop_, *options.redis) : nullptr),
        broker_(options.broker ? open_rabbitmq(loop_, *options.broker) : nullptr),
        provider_(options.provider ? open_provider() : nullptr),
        database_(
            options.database_kind == DatabaseKind::postgres
                ? open_postgres(loop_, options.database, options.pool_size,
                                options.replica.empty()
                                    ? nullptr
                                    : open_postgres(loop_, options.replica, options.pool_size))
                : open_sqlite(loop_, options.database)),
        ports_{runtime_,
               *database_,
               or_absent<Redis>(redis_.get()),
               or_absent<Broker>(broker_.get()),
               or_absent<Provider>(provider_.get()),
               notices_,
               notices_},
        edge_(
            service_, ports_,
            {options.admin_token, options.webhook_secret, provider_ != nullptr, options.currency}) {
  }

  void run() { loop_.run_until_done(serve()); }

 private:
  template <class Port>
  Port& or_absent(Port* port) {
    return port != nullptr ? *port : absent_;
  }

  std::unique_ptr<Provider> open_provider() {
    return std::make_unique<StripeClient>(
        loop_, *options_.provider, options_.api_key,
        [this](BookingId booking) { return currency_of(*database_, booking); });
  }

  Task<void> serve() {
    co_await migrate(*database_, options_.database_kind, service_.migrations());
    co_await require_terms(*database_, terms_);
    if (options_.demo_seats > 0) co_await create_demo_event();
    loop_.spawn(watch_first_event(*database_, terms_));
    if (service_.needs().redis) loop_.spawn(probe(ping_redis()));
    if (service_.needs().broker) loop_.spawn(probe(broker_->connect()));
    service_.start(ports_);
    http_.start([this](HttpRequest request) { return edge_.answer(std::move(request)); });
    co_await http_.serve_until_interrupted(shutdown_grace);
    for (const auto& [name, count] : runtime_.counts())
      log_line(fmt::format("counted {}: {}", name, count));
  }

  // The event's row is the lock, so of two servers one gets 201 and the other 409.
  Task<void> create_demo_event() {
    NewEvent event{.event = EventId{1}};
    event.price = std::max(event.price, smallest_charge(options_.currency));
    if (service_.needs().counted_stock) event.capacity = options_.demo_seats;
    for (std::int64_t seat = 1; event.capacity == 0 && seat <= options_.demo_seats; ++seat) {
      event.seat_codes.push_back("A" + std::to_string(seat));
    }
    const Request request{.body = std::move(event)};
    Response response;
    // The other server may take longer to insert its seats than our lock time-out.
    for (int attempt = 0; attempt < 10 && (attempt == 0 || response.status >= 500); ++attempt) {
      response = co_await service_.handle(ports_, request);
    }
    if (response.status != 201 && response.status != 409) {
      throw std::runtime_error("--demo-seats: cannot create the event: " + response.error);
    }
  }

  Task<void> ping_redis() {
    RedisCommand look{.key = "lastseat:ping"};
    co_await redis_->send(std::move(look));
  }

  // The adapter logs a failure. A server must be able to restart while Redis or the broker is
  // restarting too.
  static Task<void> probe(Task<void> call) { co_await best_effort(std::move(call)); }

  const ServerOptions& options_;
  const ServerTerms terms_;
  const Service service_;
  EventLoop loop_;
  HttpServer http_;
  LiveRuntime runtime_;
  NoticeFile notices_;
  Absent absent_;
  std::unique_ptr<Redis> redis_;
  std::unique_ptr<LiveBroker> broker_;
  std::unique_ptr<Provider> provider_;
  std::unique_ptr<Database> database_;
  Ports ports_;
  Edge edge_;
};

}  // namespace

void run_server(const ServerOptions& options) { Server(options).run(); }

}  // namespace lastseat::impl::live

#include "tests/impl/contract/backends.hpp"

#include <memory>

#include "impl/adapters/databases.hpp"
#include "impl/adapters/live_redis.hpp"
#include "impl/adapters/live_runtime.hpp"
#include "impl/adapters/notices.hpp"
#include "impl/adapters/rabbitmq.hpp"
#include "impl/adapters/stripe_client.hpp"
#include "impl/service/roles.hpp"
#include "impl/wire/secrets.hpp"
#include "sim/choosers/replay_chooser.hpp"
#include "sim/linked/simulator.hpp"
#include "sim/sale/script.hpp"
#include "tests/impl/server/scratch.hpp"

namespace lastseat::impl::contract {
namespace {

constexpr Sql create_things =
    "CREATE TABLE things (id bigint PRIMARY KEY, name text UNIQUE, flag boolean, "
    "due timestamptz, span interval)";
constexpr Sql fill_things = "INSERT INTO things (id, name) VALUES (1, 'one'), (2, 'two')";

// A part of the service, so that the story gets the very ports that the service gets.
class StoryTeller : public SeatMap {
 public:
  static inline const Story* story = nullptr;

  void declare(Needs& needs) const override { needs.redis = needs.broker = true; }
  std::vector<Migration> migrations() const override {
    return {{"things-1", {create_things, fill_things}}};
  }

  Task<std::optional<std::vector<SeatView>>> read(Context context,
                                                  EventId /*event*/) const override {
    co_await (*story)(static_cast<const Ports&>(context));
    co_return std::vector<SeatView>();
  }
};

struct AskForTheStory final : sim::Script, traces::EventSink {
  Task<void> play(const sim::Shop& shop) override {
    Request request{.body = SeatMapRequest{shop.event}};
    const Response response = co_await shop.stage.request({}, 0, std::move(request), 10min);
    status = response.status;
  }

  bool observe(const traces::Event& event) override {
    EXPECT_NE(event.kind, traces::Kind::service_error) << event.text;
    return !status;
  }

  std::optional<int> status;
};

void run_simulated(const Story& story) {
  [[maybe_unused]] static const bool added = (add_part<StoryTeller>("story", "Runs a test"), true);
  StoryTeller::story = &story;
  sim::Scenario scenario{.design = {{"seat_map", std::string("story")}}};
  scenario.cluster.instances = 1;
  scenario.faults.enabled.reset();
  sim::ReplayChooser dull({});
  AskForTheStory visitor;
  sim::RunOptions options;
  options.script = &visitor;
  sim::Simulator(scenario).run(dull, visitor, options);
  EXPECT_EQ(visitor.status, 200);
}

Task<void> set_up_and_tell(Ports ports, const Story& story, bool leftovers) {
  if (leftovers) co_await ports.database.run("DROP TABLE IF EXISTS things");
  co_await ports.database.run(create_things);
  co_await ports.database.run(fill_things);
  co_await story(ports);
}

std::string url_in(const char* variable) {
  std::string url = live::from_environment(variable);
  if (url.empty()) throw std::runtime_error(std::string(variable) + " is not set; use ./dev live");
  return url;
}

// Each adapter connects when first used, so a story's unused ports reach nobody.
void run_live(const Story& story, bool real_servers) {
  const live::Scratch folder;
  live::EventLoop loop;
  live::LiveRuntime runtime(loop);
  const auto database = real_servers ? live::open_postgres(loop, url_in("LASTSEAT_POSTGRES_URL"), 8)
                                     : live::open_sqlite(loop, folder / "things.db");
  const auto url = [&](const char* variable, std::string_view scheme) {
    return real_servers ? live::Url::parse(url_in(variable), {{scheme, 0}}) : live::Url();
  };
  const auto redis = live::open_redis(loop, url("LASTSEAT_REDIS_URL", "redis"));
  const auto broker = live::open_rabbitmq(loop, url("LASTSEAT_BROKER_URL", "amqp"));
  live::StripeClient provider(loop, {}, "", {});
  live::NoticeFile notices(loop, folder / "notices.jsonl");
  const Ports ports{runtime, *database, *redis, *broker, provider, notices, notices};
  loop.run_until_done(set_up_and_tell(ports, story, real_servers));
}

}  // namespace

Backend simulated() { return {"simulated", run_simulated}; }

Backend sqlite() {
  return {"sqlite", [](const Story& story) { run_live(story, false); }};
}

Backend real() {
  return {"real", [](const Story& story) { run_live(story, true); }};
}

Task<void> until(Runtime& runtime, std::function<bool()> condition) {
  const Instant give_up = runtime.now() + 1min;
  while (!condition()) {
    if (runtime.now() > give_up) throw std::runtime_error("the story waited in vain");
    co_await runtime.sleep(5ms);
  }
}

}  // namespace lastseat::impl::contract

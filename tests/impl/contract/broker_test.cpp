#include <algorithm>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/impl/contract/backends.hpp"

namespace lastseat::impl::contract {
namespace {

using testing::ElementsAre;

class BrokerPort : public Contract {};

// Declared outside the story, as a consumer outlives it.
struct Inbox {
  Task<void> take(Runtime& runtime, Delivery delivery) {
    seen.push_back(delivery.body + (delivery.redelivered ? " again" : ""));
    if (std::exchange(fails_once, false)) throw Unavailable("not now");
    most_at_once = std::max(most_at_once, ++under_way);
    co_await runtime.sleep(work);
    --under_way;
  }

  Task<void> publish_then_consume(Ports ports, int messages, int prefetch, std::size_t deliveries) {
    const std::string queue = "test-" + ports.runtime.token();
    for (int message = 1; message <= messages; ++message) {
      co_await ports.broker.publish(queue, std::to_string(message));
    }
    ports.broker.consume(queue, prefetch, [this, ports](Delivery each) {
      return take(ports.runtime, std::move(each));
    });
    co_await until(ports.runtime, [&] { return seen.size() >= deliveries && under_way == 0; });
    co_await ports.runtime.sleep(100ms);
  }

  bool fails_once = false;
  Duration work{};
  int under_way = 0;
  int most_at_once = 0;
  std::vector<std::string> seen;
};

TEST_P(BrokerPort, MessagesWaitForAConsumerAndComeOnceInOrder) {
  Inbox inbox;
  run([&](Ports ports) { return inbox.publish_then_consume(ports, 3, 1, 3); });
  EXPECT_THAT(inbox.seen, ElementsAre("1", "2", "3"));
}

TEST_P(BrokerPort, AConsumerHasAtMostItsPrefetchUnacknowledged) {
  Inbox inbox{.work = 300ms};
  run([&](Ports ports) { return inbox.publish_then_consume(ports, 7, 3, 7); });
  EXPECT_EQ(inbox.most_at_once, 3);
}

TEST_P(BrokerPort, AMessageWhoseHandlerFailsComesAgainAndSaysSo) {
  Inbox inbox{.fails_once = true};
  run([&](Ports ports) { return inbox.publish_then_consume(ports, 2, 1, 3); });
  EXPECT_THAT(inbox.seen, ElementsAre("1", "1 again", "2"));
}

INSTANTIATE_TEST_SUITE_P(On, BrokerPort, testing::Values(simulated(), real()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lastseat::impl::contract

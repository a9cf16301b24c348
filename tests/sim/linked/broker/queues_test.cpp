#include "sim/linked/broker/queues.hpp"

#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace lastseat::sim::broker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class BrokerQueues : public testing::Test {
 protected:
  void publish(const std::vector<std::string>& bodies) {
    for (const std::string& body : bodies) queues.publish("orders", {.body = body});
  }

  // Notes each delivery as "channel:body", with a star if it is a redelivery.
  void consume(Queues::Channel channel, std::size_t prefetch, const std::string& queue = "orders") {
    queues.consume(channel, queue, prefetch, [this, channel](Queues::Tag, const Message& message) {
      seen.push_back(std::to_string(channel) + ":" + message.body +
                     (message.earlier_deliveries > 0 ? "*" : ""));
    });
  }

  Queues queues;
  std::vector<std::string> seen;
};

TEST_F(BrokerQueues, MessagesWaitInOrderForAConsumerOfTheirOwnQueue) {
  publish({"a", "b"});
  consume(1, 0, "other");
  EXPECT_THAT(seen, IsEmpty());
  consume(2, 0);
  EXPECT_THAT(seen, ElementsAre("2:a", "2:b"));
}

TEST_F(BrokerQueues, ConsumersTakeTurns) {
  consume(1, 0);
  consume(2, 0);
  publish({"a", "b", "c"});
  EXPECT_THAT(seen, ElementsAre("1:a", "2:b", "1:c"));
}

TEST_F(BrokerQueues, PrefetchCapsWhatIsUnacknowledged) {
  consume(1, 2);
  publish({"a", "b", "c"});
  EXPECT_THAT(seen, ElementsAre("1:a", "1:b"));
  EXPECT_TRUE(queues.acknowledge(1, 2));
  EXPECT_THAT(seen, ElementsAre("1:a", "1:b", "1:c"));
}

TEST_F(BrokerQueues, ClosingAChannelRequeuesInTheOriginalOrder) {
  consume(1, 3);
  publish({"a", "b", "c"});
  queues.acknowledge(1, 2);
  publish({"d", "e"});
  queues.close(1);
  seen.clear();
  consume(2, 0);
  EXPECT_THAT(seen, ElementsAre("2:a*", "2:c*", "2:d*", "2:e"));
  EXPECT_FALSE(queues.acknowledge(1, 1));
}

TEST_F(BrokerQueues, ARequeuedMessageComesAgainBeforeLaterOnes) {
  consume(1, 1);
  publish({"a", "b"});
  EXPECT_TRUE(queues.requeue(1, 1));
  EXPECT_THAT(seen, ElementsAre("1:a", "1:a*"));
}

TEST_F(BrokerQueues, AcknowledgingTwiceClosesTheChannel) {
  consume(1, 0);
  publish({"a", "b"});
  consume(2, 0);
  EXPECT_TRUE(queues.acknowledge(1, 1));
  EXPECT_FALSE(queues.acknowledge(1, 1));
  EXPECT_THAT(seen, ElementsAre("1:a", "1:b", "2:b*"));
}

TEST_F(BrokerQueues, TheStateHashTellsAnOutstandingMessageFromAnAcknowledgedOne) {
  consume(1, 0);
  publish({"a"});
  const std::uint64_t outstanding = queues.state_hash();
  queues.acknowledge(1, 1);
  EXPECT_NE(queues.state_hash(), outstanding);
}

}  // namespace
}  // namespace lastseat::sim::broker

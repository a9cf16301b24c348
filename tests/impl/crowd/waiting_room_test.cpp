#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "tests/impl/service/session.hpp"

namespace lastseat::impl {

namespace {

using namespace std::chrono_literals;

// Four seats, held for ten minutes. One visitor is admitted at a time, for five minutes.
class RoomForOne : public Session {
 public:
  explicit RoomForOne(std::vector<std::string> settings = {}) : Session(with_room(settings)) {}

  Response poll(const std::string& user) { return send(user, QueueRequest{EventId{1}}); }
  // Polls once the room is due to look at its line again.
  bool admits(const std::string& user) {
    wait(1s);
    return poll(user).queue.value().admitted;
  }

 private:
  static const std::vector<std::string>& with_room(std::vector<std::string>& settings) {
    settings.insert(settings.begin(), {"design.room=leases", "sale.room_size=1"});
    return settings;
  }
};

TEST(WaitingRoom, OnlyTheAdmittedMayHold) {
  RoomForOne shop;
  EXPECT_EQ(shop.hold("ann", {"A1"}).status, 403);
  ASSERT_TRUE(shop.admits("ann"));
  ASSERT_FALSE(shop.admits("bob"));
  EXPECT_EQ(shop.hold("bob", {"A1"}).status, 403);
  EXPECT_EQ(shop.hold("ann", {"A1"}).status, 201);
}

TEST(WaitingRoom, ThePlaceOfWhoeverPaysOrReleasesGoesToTheNextInLine) {
  RoomForOne shop;
  for (const std::string user : {"ann", "bob", "cat"}) shop.poll(user);
  shop.buy("ann", {"A1"});
  EXPECT_FALSE(shop.admits("cat"));
  ASSERT_TRUE(shop.admits("bob"));
  shop.send("bob", ReleaseRequest{shop.hold("bob", {"A2"}).booking.value().id});
  EXPECT_TRUE(shop.admits("cat"));
}

TEST(WaitingRoom, AskingAgainKeepsAPlaceButDoesNotExtendAnAdmission) {
  RoomForOne shop;
  const Instant lapses = shop.poll("ann").queue.value().lease_ends;
  const std::int64_t place = shop.poll("bob").queue.value().place;
  shop.wait(4min);
  EXPECT_EQ(shop.poll("ann").queue.value().lease_ends, lapses);
  EXPECT_EQ(shop.poll("bob").queue.value().place, place);
  shop.wait(2min);
  EXPECT_EQ(shop.hold("ann", {"A1"}).status, 403);
  EXPECT_GT(shop.poll("ann").queue.value().place, place);
  EXPECT_TRUE(shop.admits("bob"));
}

TEST(WaitingRoom, TimeThatARequestSpendsOnItsWayIsNotTakenFromTheAdmission) {
  RoomForOne quick;
  RoomForOne slow({"cluster.statement_time=1s"});
  const QueueView late = slow.poll("ann").queue.value();
  ASSERT_TRUE(late.admitted);
  EXPECT_GT(late.lease_ends, quick.poll("ann").queue.value().lease_ends + 5s);
}

TEST(WaitingRoom, AVisitorWhoStopsAskingLosesTheirPlace) {
  RoomForOne shop;
  for (const std::string user : {"ann", "bob"}) shop.poll(user);
  shop.wait(6min);
  EXPECT_TRUE(shop.admits("cat"));
  EXPECT_FALSE(shop.admits("bob"));
}

TEST(WaitingRoom, TheRetryOfAGrantedHoldNeedsNoAdmission) {
  RoomForOne shop;
  shop.poll("ann");
  const BookingId booking = shop.hold("ann", {"A1"}, "key").booking.value().id;
  shop.wait(6min);
  EXPECT_EQ(shop.hold("ann", {"A1"}, "key").booking.value().id, booking);
  EXPECT_EQ(shop.hold("ann", {"A2"}, "another key").status, 403);
}

TEST(WaitingRoom, ThoseFurtherBackAskLessOftenAndKeepTheirPlaceForLonger) {
  RoomForOne shop({"design.room_poll=4m"});
  const Instant admission_ends = shop.poll("ann").queue.value().lease_ends;
  for (const std::string user : {"bob", "cat", "dan"}) shop.poll(user);
  EXPECT_EQ(shop.poll("bob").retry_after, 4min);
  const Response last = shop.poll("dan");
  EXPECT_EQ(last.retry_after, 12min);
  EXPECT_GE(last.queue.value().lease_ends, admission_ends + 12min);
}

TEST(WaitingRoom, TheLineWaitsWhileTheLastSeatIsOnlyHeld) {
  RoomForOne shop({"sale.seats=1", "sale.room_size=2", "sale.hold_for=1m"});
  shop.poll("ann");
  shop.hold("ann", {"A1"});
  EXPECT_FALSE(shop.admits("bob"));
  shop.wait(1min);
  EXPECT_TRUE(shop.admits("bob"));
}

TEST(WaitingRoom, ASoldOutRoomSaysSoFromMemoryAndOpensAgainAfterARefund) {
  RoomForOne shop({"sale.seats=1"});
  shop.poll("ann");
  const BookingView bought = shop.buy("ann", {"A1"});
  EXPECT_EQ(shop.poll("bob").status, 410);
  EXPECT_EQ(shop.poll("cat").status, 410);
  EXPECT_EQ(shop.statements(), 0);
  shop.send("", RefundTicketRequest{bought.tickets.at(0).id});
  EXPECT_TRUE(shop.admits("bob"));
}

TEST(WaitingRoom, ACancelledEventSendsTheLineHome) {
  RoomForOne shop;
  for (const std::string user : {"ann", "bob"}) shop.poll(user);
  shop.send("", CancelEventRequest{EventId{1}});
  shop.wait(1s);
  EXPECT_EQ(shop.poll("bob").status, 410);
}

TEST(WaitingRoom, AnEventWithNoRoomSizeIsOpenToAll) {
  RoomForOne shop({"sale.room_size=0"});
  EXPECT_EQ(shop.poll("ann").status, 404);
  EXPECT_EQ(shop.hold("ann", {"A1"}).status, 201);
}

}  // namespace

}  // namespace lastseat::impl

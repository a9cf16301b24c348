#include "impl/service/parts.hpp"

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "impl/holds/atomic_hold.hpp"
#include "tests/impl/service/session.hpp"

namespace lastseat::impl {

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Turns away the buyers who are listed in a table of its own.
class GuestList : public AtomicHold {
 public:
  std::vector<Migration> migrations() const override {
    return {{"barred-1",
             {"CREATE TABLE barred (user_id text PRIMARY KEY)",
              "INSERT INTO barred (user_id) VALUES ('bob')"}}};
  }

  Task<bool> take(Context context, Transaction& tx, const Hold& hold,
                  const Seat& seat) const override {
    const Result barred = co_await tx.run("SELECT 1 FROM barred WHERE user_id = $1", hold.user);
    if (!barred.empty()) co_return false;
    co_return co_await AtomicHold::take(context, tx, hold, seat);
  }
};

TEST(Parts, AUsersOwnStrategyAndTableRunUnderTheirName) {
  add_part<GuestList>("guest-list", "Refuses barred buyers");
  EXPECT_THROW(add_part<GuestList>("guest-list", "Again"), BadDesign);
  EXPECT_THAT(known_migrations(), Contains("barred-1"));

  Session shop({"design.hold=guest-list"});
  EXPECT_EQ(shop.hold("bob", {"A1"}).status, 409);
  EXPECT_EQ(shop.hold("ann", {"A1"}).status, 201);
}

TEST(Parts, ADesignThatMakesNoSenseIsRefusedWithTheReason) {
  const std::vector<std::pair<Design, std::string>> cases = {
      {{{"holds", "atomic"}}, "there is no key design.holds"},
      {{{"hold", "atom"}}, "choose from atomic, for-update"},
      {{{"hold", true}}, "design.hold must be a word"},
      {{{"retries", std::int64_t{-1}}}, "design.retries must be from 0 to 1000"},
      {{{"lock_for", Duration(0)}}, "design.lock_for must be from 1ms"},
      {{{"hold", "map-decides"}}, "needs design.seat_map=redis"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { const Service service(each.first); },
                ThrowsMessage<BadDesign>(HasSubstr(each.second)));
  }
}

TEST(Parts, ADesignSaysWhatItNeeds) {
  const Service plain({});
  EXPECT_FALSE(plain.needs().redis || plain.needs().broker);
  EXPECT_TRUE(plain.needs().flawed_parts.empty());

  const Service needy({{"hold", "redis-unfenced"}, {"webhook", "outbox"}});
  EXPECT_TRUE(needy.needs().redis && needy.needs().broker);
  EXPECT_THAT(needy.needs().flawed_parts, ElementsAre("hold=redis-unfenced"));
}

}  // namespace

}  // namespace lastseat::impl

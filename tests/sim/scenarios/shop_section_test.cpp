#include <map>
#include <string>

#include <gmock/gmock.h>

#include "sim/scenarios/description.hpp"
#include "sim/scenarios/load.hpp"
#include "tests/traces/files.hpp"

namespace lastseat::sim {
namespace {

class ShopSection : public testing::Test {
 protected:
  // `hold` starts at line 2.
  Scenario with_hold(const std::string& hold) {
    return load_scenario(folder.write("shop.toml", "[[shop.hold]]\n" + hold + R"(
      [[shop.pay]]
      post = "/pay"
      read.payment = ".secret"
      [[shop.look]]
      sql = "SELECT paid FROM orders WHERE id = $booking AND $1 = $unknown"
      read.sold = ".[0].paid")"));
  }

  traces::ScratchFolder folder;
};

TEST_F(ShopSection, AShopPromisesOnlyWhatItsDescriptionShows) {
  const std::string hold = "post = '/order'\nread.booking = '.id'\n";
  const Scenario bare = with_hold(hold);
  EXPECT_FALSE(bare.promises.holds || bare.promises.deadlines || bare.promises.tickets);
  EXPECT_FALSE(description_of(bare).has(ShopAction::release)) << "ours cannot serve its bookings";
  EXPECT_THAT(description_of(bare)[ShopAction::look][0].parameters,
              testing::ElementsAre("booking"));
  EXPECT_TRUE(with_hold(hold + "read.expires = '.until'").promises.deadlines);
}

TEST_F(ShopSection, AMistakeIsNamedWithItsLine) {
  const std::map<std::string, std::string> mistakes = {
      {"psot = '/a'", R"(shop.toml:2: unknown key "psot" in a step; did you mean "post"?)"},
      {"post = 'a'", "shop.toml:2: post is a path"},
      {"post = '/a'\nget = '/a'", "shop.toml:1: a step needs one of"},
      {"get = '/a'\njson = '{}'", "only a request other than get has a body"},
      {"post = '/a'\njson = '{a: $saet}'", "shop.toml:3: json is not valid jq"},
      {"post = '/a'\nread = '.id'", "shop.toml:3: read is a table"},
      {"post = '/a'\nheaders.'A B' = 'c'", "cannot name a header"},
      {"post = '/a'", "needs read.booking"},
      {"post = '/a'\nread.booking = '1'\nread.tickets = '[]'",
       "needs read.tickets in a step of shop.look"},
      {"post = '/a'\nread.booking = '1'\n[[shop.refund]]\npost = '/\\($ticket)'",
       "as shop.refund deals in tickets"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(traces::refusal_of([&] { with_hold(mistake.first); }),
                testing::HasSubstr(mistake.second));
  }
}

}  // namespace
}  // namespace lastseat::sim

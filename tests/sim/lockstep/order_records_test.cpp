#include "sim/external/routes/order_records.hpp"

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

namespace lastseat::sim {
namespace {

class OrderRecordsOfAShop : public testing::Test {
 protected:
  impl::BookingView look(std::string_view readings) {
    Performance done;
    const boost::json::value read = boost::json::parse(readings);
    for (const auto& reading : read.as_object()) done.read[reading.key()] = {reading.value()};
    return *records.view(order, done, order.tickets.size(), true);
  }

  OrderRecords records{true};
  OrderRecord order{.hold = {.quantity = 2}};
};

TEST_F(OrderRecordsOfAShop, APaidOrderIsRefundedOnceEveryTicketIsVoid) {
  EXPECT_EQ(look(R"({"sold": true, "tickets": [1, {"id": 2, "voided": true}]})").status,
            impl::BookingStatus::sold);
  EXPECT_EQ(look(R"({"sold": true, "tickets": []})").status, impl::BookingStatus::refunded);
}

TEST_F(OrderRecordsOfAShop, NoTicketIsImpliedWhereTheyAreListed) {
  EXPECT_TRUE(look(R"({"sold": true})").tickets.empty());
  records = OrderRecords(false);
  EXPECT_EQ(look(R"({"sold": true, "tickets": [7]})").tickets.size(), 2);
}

}  // namespace
}  // namespace lastseat::sim

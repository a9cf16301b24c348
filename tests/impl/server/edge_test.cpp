#include "impl/server/edge.hpp"

#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <vector>

#include <gmock/gmock.h>

#include "impl/adapters/databases.hpp"
#include "impl/adapters/live_redis.hpp"
#include "impl/adapters/live_runtime.hpp"
#include "impl/adapters/notices.hpp"
#include "impl/adapters/rabbitmq.hpp"
#include "impl/adapters/stripe_client.hpp"
#include "impl/server/migrate.hpp"
#include "tests/impl/server/scratch.hpp"

namespace lastseat::impl::live {
namespace {

using testing::HasSubstr;

// The default design on a SQLite file. It uses neither Redis nor the broker, and has no provider.
class ServerEdge : public testing::Test {
 protected:
  void tell(const std::function<Task<void>()>& story) { loop_.run_until_done(open_then(story)); }

  Task<void> ask(const char* method, const char* target, const char* body = "",
                 const char* token = "Bearer secret") {
    HttpRequest request{method, target, {}, body};
    request.headers.add("X-User-Id", user_);
    request.headers.add("Authorization", token);
    const Edge edge(service_, ports_, settings_);
    const HttpResponse response = co_await edge.answer(std::move(request));
    statuses_ += std::to_string(response.status) + " ";
    for (const char* name : {"Allow", "WWW-Authenticate"}) {
      if (response.headers.count(name) > 0) advice_.emplace_back(response.headers.get(name));
    }
  }

  Task<void> migrate_again() {
    return migrate(*database_, DatabaseKind::sqlite, service_.migrations());
  }

  Task<void> open_then(const std::function<Task<void>()>& story) {
    co_await migrate_again();
    co_await story();
  }

  const Scratch folder_;
  const Service service_{Design()};
  EventLoop loop_;
  LiveRuntime runtime_{loop_};
  std::unique_ptr<Database> database_ = open_sqlite(loop_, folder_ / "sale.db");
  std::unique_ptr<Redis> redis_ = open_redis(loop_, {});
  std::unique_ptr<LiveBroker> broker_ = open_rabbitmq(loop_, {});
  StripeClient provider_{loop_, {}, "", {}};
  NoticeFile notices_{loop_, folder_ / "notices.jsonl"};
  Ports ports_{runtime_, *database_, *redis_, *broker_, provider_, notices_, notices_};
  Edge::Settings settings_{.admin_token = "secret"};
  std::string user_ = "ann";
  std::string statuses_;
  std::vector<std::string> advice_;
};

constexpr const char* one_seat = R"({"seatCodes": ["A1"]})";
constexpr const char* that_seat = R"({"eventId": 1, "seatCode": "A1"})";

TEST_F(ServerEdge, AdminRoutesNeedTheTokenAndAreOffWithoutOne) {
  tell([this]() -> Task<void> {
    co_await ask("POST", "/api/admin/events", one_seat, "Bearer secreT");
    co_await ask("POST", "/api/admin/events", one_seat);
    settings_.admin_token.clear();
    co_await ask("POST", "/api/admin/events/1/cancel", "", "Bearer ");
  });
  EXPECT_EQ(statuses_, "401 201 403 ");
}

TEST_F(ServerEdge, ARefusalSaysWhichMethodsOrCredentialsWouldDo) {
  tell([this]() -> Task<void> {
    co_await ask("PUT", "/api/bookings/1");
    co_await ask("GET", "/api/webhooks/payments");
    co_await ask("POST", "/api/admin/events", one_seat, "");
    user_.clear();
    co_await ask("GET", "/api/bookings/1");
  });
  EXPECT_EQ(statuses_, "405 405 401 401 ");
  EXPECT_THAT(advice_, testing::ElementsAre("GET, HEAD, DELETE", "POST", R"(Bearer realm="admin")",
                                            R"(X-User-Id realm="buyers")"));
}

TEST_F(ServerEdge, APriceMustBeOneThatStripeChargesInTheCurrency) {
  const auto create = [this](const char* currency, int price) -> Task<void> {
    settings_.currency = currency;
    const std::string event = R"({"seatCodes": ["A1"], "price": )" + std::to_string(price) + "}";
    co_await ask("POST", "/api/admin/events", event.c_str());
  };
  tell([&]() -> Task<void> {
    co_await create("usd", 49);
    co_await create("usd", 50);
    co_await create("gbp", 30);
    co_await create("huf", 17'499);
    co_await create("kwd", 5124);
    co_await create("kwd", 5120);
  });
  EXPECT_EQ(statuses_, "400 201 201 400 400 201 ");
}

TEST_F(ServerEdge, WithNoProviderHoldsWorkAndPayingSaysWhyNot) {
  tell([this]() -> Task<void> {
    co_await ask("POST", "/api/admin/events", one_seat);
    co_await ask("POST", "/api/bookings/holds", that_seat);
    co_await ask("POST", "/api/bookings/1/payment");
    user_ = "bob";
    co_await ask("POST", "/api/bookings/holds", that_seat);
    co_await ask("POST", "/api/bookings/1/payment");
    co_await ask("POST", "/api/webhooks/payments", "{}");
  });
  EXPECT_EQ(statuses_, "201 201 501 409 404 400 ");
}

TEST_F(ServerEdge, MigrationsRunOnceAndANewerDatabaseIsRefused) {
  const auto story = [this]() -> Task<void> {
    co_await migrate_again();
    co_await database_->run("INSERT INTO lastseat_migrations (name) VALUES ('sales-99')");
    co_await migrate_again();
  };
  EXPECT_THAT([&] { tell(story); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("newer version")));
}

TEST_F(ServerEdge, ANoticeGetsALineOfItsOwnEvenAfterATornOne) {
  std::ofstream(folder_ / "notices.jsonl") << R"({"time":)";
  tell([this] { return ports_.mailer.send({TicketId{2}, BookingId{1}, "ann\n", "A1"}); });
  std::ifstream file(folder_ / "notices.jsonl");
  EXPECT_THAT(std::string(std::istreambuf_iterator<char>(file), {}),
              testing::AllOf(testing::StartsWith("{\"time\":\n{"),
                             testing::EndsWith(R"("ticketId":2,"userId":"ann\n","seatCode":"A1"})"
                                               "\n")));
}

}  // namespace
}  // namespace lastseat::impl::live

#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "impl/ports/time_text.hpp"
#include "impl/wire/api.hpp"
#include "impl/wire/secrets.hpp"
#include "impl/wire/stripe.hpp"
#include "impl/wire/text.hpp"

namespace lastseat::impl::live {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr Instant signed_at(1'700'000'000s);
constexpr std::string_view event_body = R"({"id":"evt_1"})";
// From `openssl dgst -sha256 -hmac whsec_test`.
const std::string right_signature =
    "v1=c89214b5b5da833daed6f0b8c5bb6bd58cea9022bd80ccc78230f3942d632925";

void verify(const std::string& header, Duration age = 0s, std::string_view secret = "whsec_test") {
  verify_webhook(secret, header, event_body, signed_at + age);
}

TEST(Signature, IsTheHmacOfTheTimeAndTheBody) {
  EXPECT_EQ(sign_webhook("whsec_test", event_body, signed_at + 999ms),
            "t=1700000000," + right_signature);
}

TEST(Signature, PassesIfAnyV1MatchesWithinFiveMinutes) {
  EXPECT_NO_THROW(verify("t=1700000000,v1=00,v0=11," + right_signature, 300s));
  EXPECT_THROW(verify("t=1700000000," + right_signature, 301s), BadMessage);
  EXPECT_THROW(verify("t=1700000000," + right_signature, -301s), BadMessage);
}

TEST(Signature, FailsWithoutItsTimeItsSchemeOrASecret) {
  for (const std::string& header :
       {std::string(), right_signature, "t=1700000001," + right_signature,
        std::string("t=1700000000,v1="), "t=1700000000,v0" + right_signature.substr(2)}) {
    EXPECT_THROW(verify(header), BadMessage) << header;
  }
  EXPECT_THROW(verify(sign_webhook("", event_body, signed_at), 0s, ""), BadMessage);
}

TEST(WireText, TimesAreReadAsOtherLanguagesWriteThem) {
  EXPECT_EQ(format_rfc3339(signed_at + 5us), "2023-11-14T22:13:20.000005Z");
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20Z"), signed_at);
  EXPECT_EQ(parse_rfc3339("2023-11-14T22:13:20.25Z"), signed_at + 250ms);
  EXPECT_EQ(parse_rfc3339("2023-11-14T16:43:20.000001999-05:30"), signed_at + 1us);
  for (const char* text : {"", "2023-11-14", "2023-11-14T22:13:20", "2023-02-30T00:00:00Z"}) {
    EXPECT_EQ(parse_rfc3339(text), std::nullopt) << text;
  }
}

TEST(WireText, ASpanNeedsAUnitAndMustFit) {
  EXPECT_EQ(parse_span("1500ms"), 1500ms);
  EXPECT_EQ(format_span(90min), "90m");
  for (const char* text : {"10", "s", "-1s", "1 0s", "9999999999999h"})
    EXPECT_THROW(parse_span(text), std::invalid_argument) << text;
}

TEST(ApiCodec, DurationsMeanWhatTheyDoInAScenario) {
  const Request request = decode_request(
      {"POST", "/api/admin/events", {}, R"({"capacity":1,"holdFor":"1h30m","mapLag":"0s"})"});
  EXPECT_EQ(std::get<NewEvent>(request.body).hold_for, 90min);
  EXPECT_EQ(std::get<NewEvent>(request.body).map_lag, 0s);
}

TEST(ApiCodec, ABadRequestIsToldItsCause) {
  const auto refuses = [](const char* target, const char* body, const char* cause) {
    const HttpRequest request{"POST", target, {{"x-user-id", "ann"}}, body};
    EXPECT_THAT([&] { decode_request(request); }, ThrowsMessage<BadMessage>(HasSubstr(cause)))
        << body;
  };
  refuses("/api/bookings/holds", "", "not valid JSON");
  refuses("/api/bookings/holds", "[]", "must be a JSON object");
  refuses("/api/bookings/holds", R"({"seatCode":"A1"})", R"("eventId" is missing)");
  refuses("/api/bookings/holds", R"({"eventId":1.5,"seatCode":"A1"})", "whole number");
  refuses("/api/bookings/holds", R"({"eventId":1,"seatCode":"A1","quantity":1})", "give one of");
  refuses("/api/bookings/holds", R"({"eventId":1,"seatCodes":[1]})", "list of strings");
  refuses("/api/admin/events", R"({"seatCodes":["A1"],"holdFor":600})", R"(such as "90s")");
  refuses("/api/admin/events", R"({"seats":["A1"]})", R"(unknown field "seats")");
  refuses("/api/bookings/1/2/return", "", "no such route");
}

TEST(ApiCodec, AByteOrderMarkIsIgnoredButASecondUserIsNot) {
  HttpRequest request{"POST",
                      "/api/bookings/holds?x",
                      {{"X-User-Id", "ann"}},
                      "\xEF\xBB\xBF{\"eventId\":1,\"seatCode\":\"A1\"}\r\n"};
  EXPECT_EQ(decode_request(request).user, "ann");
  request.headers.add("x-user-id", "bob");
  EXPECT_THROW(decode_request(request), BadMessage);
}

TEST(ApiCodec, TheOpenApiFileDescribesEveryKindOfRequest) {
  std::ifstream file("docs/openapi.yaml");
  std::set<std::size_t> kinds;
  std::string path;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("  /")) path = line.substr(2, line.size() - 3);
    if (const auto id = path.find("{id}"); id != std::string::npos) path.replace(id, 4, "1");
    const std::map<std::string, std::string> methods{
        {"    get:", "GET"}, {"    post:", "POST"}, {"    delete:", "DELETE"}};
    if (!methods.contains(line) || path == health_path || path == webhook_path) continue;
    const HttpRequest request{
        methods.at(line), path, {{"X-User-Id", "ann"}}, R"({"eventId":1,"seatCodes":["A1"]})"};
    kinds.insert(decode_request(request).body.index());
  }
  EXPECT_EQ(kinds.size(), std::variant_size_v<decltype(Request::body)> - 1)
      << "all but the webhook";
}

TEST(StripeWire, AUsersTextStaysWithinItsParameter) {
  const HttpRequest request = encode_call({.operation = ProviderCall::Operation::confirm_payment,
                                           .payment = "pi/../x",
                                           .payment_method = "a&amount=1"},
                                          "usd");
  EXPECT_EQ(request.target + " " + request.body,
            "/v1/payment_intents/pi%2F..%2Fx/confirm payment_method=a%26amount%3D1");
}

TEST(StripeWire, ADeclineCarriesItsPayment) {
  const ProviderReply reply =
      decode_reply(
          ProviderCall::Operation::confirm_payment,
          {402,
           {},
           R"({"error": {"code": "card_declined", "payment_intent": {"id": "pi_1", "amount": 5,
          "status": "requires_payment_method", "last_payment_error": {}, "metadata": {"booking_id": "7"}}}})"})
          .reply;
  EXPECT_EQ(reply.error, "card_declined");
  EXPECT_TRUE(reply.payment.declined);
  EXPECT_EQ(reply.payment.booking, BookingId{7});
}

TEST(StripeWire, EventsThatAreNotAboutABookingAreIgnored) {
  EXPECT_FALSE(decode_webhook(R"({"id": "evt_1", "type": "customer.created"})"));
  EXPECT_FALSE(decode_webhook(
      R"({"id": "evt_1", "type": "payment_intent.succeeded", "data": {"object": {"metadata": {}}}})"));
  EXPECT_THROW(decode_webhook(R"({"id": "evt_1", "type": "payment_intent.succeeded"})"),
               BadMessage);
}

}  // namespace
}  // namespace lastseat::impl::live

#include "traces/history/history.hpp"

#include "tests/traces/files.hpp"
#include "traces/history/timestamp.hpp"

namespace lastseat::traces {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string a_ticket =
    R"({"time":5,"kind":"ticket-issued","ticket":1,"booking":7,"seat":"A1"})"
    "\n";

std::string refusal_of_lines(const std::string& lines) {
  return refusal_of([&] { parse_history(lines, "h"); });
}

TEST(Timestamp, EverySpellingOfAMomentGivesTheSameTime) {
  for (const char* text :
       {"2026-03-01T09:00:00.25Z", "2026-03-01 09:00:00.250+00", "2026-03-01t10:30:00,25+01:30",
        "2026-02-28T23:00:00.250000999-1000", "20260301T090000.25Z", "2026-03-01 09:00:00.25 UTC",
        "1772355600.25", "1772355600250", "1772355600250000", "1772355600250000000"}) {
    const std::optional<Timestamp> stamp = parse_timestamp(text);
    ASSERT_TRUE(stamp) << text;
    EXPECT_EQ(iso_timestamp(stamp->since_epoch), "2026-03-01T09:00:00.250000Z") << text;
    EXPECT_TRUE(stamp->zoned) << text;
  }
  EXPECT_FALSE(parse_timestamp("2026-03-01 09:00")->zoned);
}

TEST(Timestamp, NothingAmbiguousOrImpossibleIsGuessedAt) {
  for (const char* text :
       {"01/02/2026 09:00", "2026-02-30T09:00:00Z", "2026-03-01", "2026-03-01T25:00:00Z",
        "2026-03-01T09:00:00 CET", "2026-03-01T09:00:00.Z", "-5", "", "1e400",
        "100000000000000000000", "20260301090000", "1,772"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
}

TEST(History, RealExportsReadLikeCleanOnes) {
  const History history = parse_history(
      "\r\n"
      R"({"time":"1970-01-01T00:00:09Z","kind":"TICKET_ISSUED","ticket":"t","booking":"7","seat":"A1","status":"x"})"
      "\r\n  \r\n"
      "\uFEFF"
      R"({"time":8,"kind":"charged","booking":7.0,"amount":"5000","buyer":null,"payment":"","extra":{}})",
      "h");
  ASSERT_EQ(history.events.size(), 2U);
  EXPECT_THAT(history.lines, ElementsAre(4, 2));
  EXPECT_THAT(history.bookings, ElementsAre("7"));
  EXPECT_EQ(history.events[0].amount, 5000);
  EXPECT_EQ(history.events[1].time, 1s);
  EXPECT_THAT(std::string(history.line(4)), StartsWith(R"({"time":8)"));
}

TEST(History, ALineIsCompletedFromTheOthers) {
  const History history =
      parse_history(a_ticket + R"({"time":7,"kind":"refunded","payment":"pi_1","amount":1}
{"time":6,"kind":"ticket-voided","ticket":1}
{"time":4,"kind":"charged","payment":"pi_1","booking":7,"amount":1}
{"time":3,"kind":"answered","request":"r","status":201,"booking":7,"expires":600}
{"time":2,"kind":"asked","request":"r","route":"hold","buyer":"ann","seat":"A1"})",
                    "h");
  ASSERT_EQ(history.events.size(), 6U);
  for (const Event& event : std::span(history.events).subspan(1)) EXPECT_EQ(event.booking, 1);
  EXPECT_EQ(history.events[1].route, Route::hold);
  EXPECT_EQ(history.events[1].deadline, 598s);
  EXPECT_THAT(history.events[1].seats, ElementsAre(1));
}

TEST(History, TheLinesThatAJoinMakesOfOneHoldAreOneHold) {
  const History history =
      parse_history(R"({"time":1,"kind":"held","booking":7,"seat":"A1","expires":9}
{"time":1,"kind":"held","booking":7,"seats":["A2","A1"],"expires":9})",
                    "h");
  ASSERT_EQ(history.events.size(), 1U);
  EXPECT_THAT(history.events[0].seats, ElementsAre(1, 2));
}

TEST(History, SequenceNumbersOutrankTheUsualOrderOfATie) {
  const std::string charge = R"({"time":5,"kind":"charged","booking":7,"amount":1)";
  EXPECT_THAT(parse_history(a_ticket + charge + "}", "h").lines, ElementsAre(2, 1));
  EXPECT_THAT(parse_history(a_ticket + charge + R"(,"sequence":1})", "h").lines, ElementsAre(1, 2));
}

TEST(History, ABadLineIsNamedAndNeverSkipped) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"time":5,"kind":"charged")", "ends in mid-JSON"},
           {"time,kind", "not valid JSON"},
           {"[{}]", "jq -c"},
           {"{\"a\":" + std::string(9999, '['), "too deep"},
           {R"({"time":5})", R"("kind" is missing)"},
           {R"({"time":5,"kind":"chraged"})", R"(did you mean "charged"?)"},
           {R"({"kind":"drained"})", R"("time" is missing)"},
           {R"({"time":"5 pm","kind":"drained"})", R"(not "5 pm")"},
           {R"({"time":"2026-03-01 09:00:00","kind":"drained"})", "has no zone"},
           {R"({"time":5,"kind":"charged","booking":7})", R"(needs "amount")"},
           {R"({"time":5,"kind":"charged","booking":7,"amount":49.5})", "whole number of cents"},
           {R"({"time":5,"kind":"refunded","booking":7,"amount":-1})", "whole number of cents"},
           {R"({"time":5,"kind":"refunded","payment":"x","amount":1})", R"("booking" is missing)"},
           {R"({"time":5,"kind":"released","booking":1e30})", "exact whole number"},
           {R"({"time":5,"kind":"ticket-issued","ticket":2,"booking":7,"seat":null})",
            R"("seat" is missing)"},
           {R"({"time":5,"kind":"ticket-issued","ticket":1,"booking":7,"seat":"A2"})",
            "line 1 gives this ticket another"},
           {R"({"time":5,"kind":"answered","request":1,"status":200})", R"(no "asked" line)"},
           {R"({"kind":"sale","seats":100})", R"(give "capacity")"},
           {R"({"kind":"sale","schema_version":2})", "upgrade"}}) {
    EXPECT_THAT(refusal_of_lines(std::string(a_ticket).append("\n").append(line)),
                testing::AllOf(StartsWith("h:3: "), HasSubstr(cause)));
  }
  EXPECT_EQ(refusal_of_lines("\n"), "h:1: the history has no events");
  EXPECT_THAT(refusal_of_lines(a_ticket + R"({"time":4,"kind":"drained"})"),
              StartsWith(R"(h:1: this is later than "drained")"));
}

TEST(History, DigitsThatSpellADateAreNoEpochTime) {
  for (const std::string digits :
       {"20260301", "202603010900", "20260301090000", "20260301090000123", "20260301.0"}) {
    for (const std::string& time : {digits, '"' + digits + '"'}) {
      EXPECT_THAT(refusal_of_lines(R"({"kind":"drained","time":)" + time + "}"),
                  HasSubstr(R"("time" must be ISO 8601)"));
    }
  }
  EXPECT_EQ(parse_timestamp("20261301")->since_epoch, 20'261'301s);
  EXPECT_EQ(parse_timestamp("2026030109")->since_epoch, 2'026'030'109s);
}

TEST(History, ASpreadsheetsDayNumberAmongDatesIsRefused) {
  EXPECT_THAT(refusal_of_lines(R"({"kind":"last-call","time":46082.375}
{"kind":"drained","time":"2026-03-02T00:00:00Z"})"),
              HasSubstr("line 1 is decades before"));
}

TEST(History, AMisspeltMemberCannotSwitchACheckOff) {
  const std::string sale = R"({"kind":"sale",)";
  const std::string held = R"({"time":1,"kind":"held","booking":7,"seat":"A1","expires":9,)";
  const std::string charged = R"({"time":1,"kind":"charged","booking":7,"amount":1,)";
  for (const auto& [start, typed, meant] :
       std::vector<std::array<std::string, 3>>{{sale, "Price", "price"},
                                               {sale, "LIMIT", "limit"},
                                               {sale, "limit ", "limit"},
                                               {sale, "limt", "limit"},
                                               {sale, "prcie", "price"},
                                               {sale, "price_cents", "price"},
                                               {sale, "limit_per_buyer", "limit"},
                                               {sale, "holdForMs", "hold_for_ms"},
                                               {sale, "hold_for", "hold_for_ms"},
                                               {sale, "Seats", "seats"},
                                               {sale, "capasity", "capacity"},
                                               {held, "Buyer", "buyer"},
                                               {held, "byuer", "buyer"},
                                               {held, "Sequence", "sequence"},
                                               {charged, "payement", "payment"}}) {
    EXPECT_THAT(refusal_of_lines((a_ticket + start).append("\"").append(typed).append("\":1}")),
                StartsWith(("h:2: unknown member \"" + typed)
                               .append("\"; did you mean \"")
                               .append(meant)
                               .append("\"")));
  }
}

TEST(History, AnExportsOwnMembersAreLeftAlone) {
  const History history = parse_history(
      a_ticket + R"({"kind":"sale","name":"Gala","venue":"Hall","price":7,"Price":"0.07"}
{"time":1,"kind":"held","booking":7,"seats":["A1"],"expires":9,"Seat":"x","Buyer":1,"buyer":null}
{"time":2,"kind":"charged","booking":7,"amount":7,"Status":"paid","refunded":false,"buyers":2}
{"time":3,"kind":"refunded","booking":7,"amount":7,"refunded":true,"refunds":[],"id":4}
{"time":4,"kind":"alerted","next":1,"test":false})",
      "h");
  EXPECT_EQ(history.terms.price, 7);
  EXPECT_EQ(history.events.size(), 5U);
}

TEST(History, OnlyASeatThatTheSaleListsCanBeGiven) {
  const std::string sale = R"({"kind":"sale","seats":["K7","K8"]})";
  const std::string asked = R"({"time":1,"kind":"asked","request":1,"route":"hold","seat":"k7"}
)";
  for (const std::string& lines :
       {std::string(R"({"time":5,"kind":"ticket-issued","ticket":1,"booking":7,"seat":"k7"})"),
        std::string(R"({"time":1,"kind":"held","booking":7,"seats":["K8","k7"],"expires":9})"),
        asked +
            R"({"time":2,"kind":"answered","request":1,"status":201,"booking":7,"expires":9})"}) {
    EXPECT_THAT(refusal_of_lines((lines + "\n").append(sale)),
                HasSubstr(R"(does not list seat "k7"; did you mean "K7"?)"));
  }
  const History refused = parse_history(
      asked + R"({"time":2,"kind":"answered","request":1,"status":404})" + "\n" + sale, "h");
  EXPECT_EQ(refused.terms.seats, 2U);
  EXPECT_THAT(refused.seats, ElementsAre("K7", "K8", "k7"));
  EXPECT_THAT(refused.events[0].seats, ElementsAre(3));
}

TEST(History, WebhooksOriginsAndCurrenciesSurviveBeingWritten) {
  const History first = parse_history(R"({"kind":"sale","currency":"USD"}
{"time":1,"kind":"charged","booking":7,"amount":1,"currency":"EUR"}
{"time":2,"kind":"charged","amount":1,"origin":"other_shop"}
{"time":3,"kind":"webhook-sent","request":1,"key":"evt_1","text":"paid","origin":"forged"}
{"time":4,"kind":"webhook-answered","request":1,"status":0}
{"time":5,"kind":"webhook-answered","key":"evt_2"})",
                                      "h");
  const std::string written = to_json_lines(first.terms, first.events);
  EXPECT_THAT(written, HasSubstr(R"("currency":"eur")"));
  for (const History& history : {first, parse_history(written, "h")}) {
    const std::vector<Event>& events = history.events;
    ASSERT_EQ(events.size(), 5U);
    EXPECT_EQ(history.terms.currency, "usd");
    EXPECT_EQ(events[0].text, "eur");
    EXPECT_EQ(events[1].origin, Origin::other_shop);
    EXPECT_EQ(events[1].booking, 0);
    EXPECT_EQ(events[3].origin, Origin::forged);
    EXPECT_EQ(events[3].text, "paid");
    EXPECT_EQ(events[3].key, events[2].key);
    EXPECT_EQ(events[3].status, 0);
    EXPECT_NE(events[4].key, events[2].key);
    EXPECT_EQ(events[4].status, 200);
  }
}

TEST(History, ASeatNamedTwiceStaysSoOnlyInARequestToHoldIt) {
  const History history =
      parse_history(R"({"time":1,"kind":"asked","request":1,"route":"hold","seats":["A1","A1"]}
{"time":2,"kind":"answered","request":1,"status":400}
{"time":3,"kind":"asked","request":2,"route":"hold","seat":"A1","seats":["A1"]}
{"time":4,"kind":"asked","request":3,"route":"seat-map"}
{"time":5,"kind":"answered","request":3,"status":200,"seats":["A1","A1"]})",
                    "h");
  EXPECT_THAT(history.events[0].seats, ElementsAre(1, 1));
  EXPECT_THAT(history.events[1].seats, ElementsAre(1, 1));
  EXPECT_THAT(history.events[2].seats, ElementsAre(1));
  EXPECT_THAT(history.events[4].seats, ElementsAre(1));
}

}  // namespace
}  // namespace lastseat::traces

#include "traces/trace_file.hpp"

#include <limits>
#include <sstream>

#include "tests/traces/files.hpp"
#include "traces/names.hpp"
#include "traces/support/json_text.hpp"

namespace lastseat::traces {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

// Every member differs from its default.
Trace full_trace() {
  Event event{Kind::fault,
              {Role::instance, 2},
              5us,
              ~0ULL,
              2,
              Route::come_back,
              Standing::sold,
              Fault::pause,
              Origin::forged,
              true,
              true,
              409,
              3,
              4,
              std::numeric_limits<std::int64_t>::max(),
              -6,
              7,
              8,
              9,
              10,
              11,
              Time::min(),
              {1, 2},
              12,
              "text \"quoted\"\n",
              "23505",
              "impl/x.cpp",
              21};
  event.detail = std::make_shared<Detail>(
      Detail{"note",
             {"1", ""},
             {{RowChange::Write::deleted, "seats", "A1", {{"status", "HELD", "SOLD"}}}}});
  return {"name",
          "[sale]\nseats = 1\n",
          {true, 1, 2, 3us, 4, true, 5us, 6, 7us, false, false, true, "eur"},
          0,
          "lastseat run",
          TimeMode::untimed,
          {2, 5},
          {{~0ULL, 3, Nature::detour, "topic"}},
          Failure{"drains", "message", {1}},
          8,
          5,
          {Event{}, event},
          0xabc,
          "0.1.0",
          "f00"};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal_of_trace(const std::string& json) {
  return refusal_of([&] { parse_trace(json, "t"); });
}

std::string line_with(const std::string& json, std::string_view text) {
  return "t:" + std::to_string(line_at(json, json.find(text))) + ": ";
}

TEST(TraceFile, EveryMemberSurvivesWritingAndReading) {
  const Trace written = full_trace();
  const ScratchFolder folder;
  write_trace(written, folder.path() / "a.trace");
  const Trace read = read_trace(folder.path() / "a.trace");

  EXPECT_EQ(to_json(read), to_json(written));
  ASSERT_EQ(read.events.size(), 2U);
  EXPECT_EQ(digest_of(read.events[0]), digest_of(written.events[0]));
  EXPECT_EQ(digest_of(read.events[1]), digest_of(written.events[1]));
  EXPECT_EQ(read.events[1].text, written.events[1].text);
  EXPECT_EQ(read.events[1].detail->changes.at(0).cells.at(0).after, "SOLD");
  EXPECT_EQ(read.seed, 0U);
  EXPECT_EQ(read.choices.at(0).name, ~0ULL);
  EXPECT_FALSE(read.terms.buyers_pay);
}

TEST(TraceFile, AnEventIsOneLineWithoutItsZeros) {
  EXPECT_THAT(to_json(full_trace()), HasSubstr("[\n{\"kind\":\"counted\",\"role\":\"world\"},\n{"));
}

TEST(TraceFile, NumbersThatJavaScriptWouldRoundAreText) {
  EXPECT_THAT(to_json(full_trace()), HasSubstr(R"("booking":"9223372036854775807")"));
}

TEST(TraceFile, TextThatIsNotUtf8StillMakesAReadableTrace) {
  Trace trace = full_trace();
  trace.failure->message = "bad \xff byte";
  EXPECT_EQ(parse_trace(to_json(trace), "t").failure->message, "bad \uFFFD byte");
}

TEST(TraceFile, EveryTruncationIsCalledOneAndNamesTheLastLine) {
  const std::string json = to_json(full_trace());
  for (std::size_t size = 1; size < json.size() - 1; size += 7) {
    const std::string cut = json.substr(0, size);
    EXPECT_THAT(refusal_of_trace(cut), StartsWith("t:" + std::to_string(line_at(cut, size - 1)) +
                                                  ": the trace is truncated"));
  }
}

TEST(TraceFile, ANewerFormatIsRefusedBeforeAnythingElseIsRead) {
  EXPECT_THAT(
      refusal_of_trace("{\"format\":\"lastseat-trace\",\n\"schema_version\":2,\"events\":7}"),
      StartsWith("t:2: a newer lastseat wrote this trace"));
}

TEST(TraceFile, OtherFilesAreNotMistakenForTraces) {
  EXPECT_EQ(refusal_of_trace(" \n"), "t:1: the trace is empty");
  EXPECT_EQ(refusal_of_trace("[sale]"), "t:1: this is not a lastseat trace");
  EXPECT_EQ(refusal_of_trace(R"({"schema_version":1,"verdict":"holds"})"),
            "t:1: this is not a lastseat trace");
  EXPECT_THAT(refusal_of_trace("{\"a\":\n" + std::string(100'000, '[')),
              StartsWith("t:2: the trace is not valid JSON"));
  EXPECT_THAT(refusal_of_trace(to_json(full_trace()) + "{}"), HasSubstr("not valid JSON"));
}

TEST(TraceFile, AWrongMemberIsNamedWithItsLine) {
  const std::string json = to_json(full_trace());
  const std::string event = line_with(json, "\"status\":409");
  EXPECT_THAT(refusal_of_trace(replaced(json, "\"buyer\":3", "\"buyer\":-3")),
              StartsWith(event + "\"buyer\" must be a whole number"));
  EXPECT_THAT(refusal_of_trace(replaced(json, "\"pause\"", "\"meteor\"")),
              StartsWith(event + "unknown fault \"meteor\""));
  EXPECT_EQ(refusal_of_trace(replaced(json, "\"kind\":\"fault\",", "")),
            event + "\"kind\" is missing");
  EXPECT_THAT(refusal_of_trace(replaced(json, "\"evidence\":[1]", "\"evidence\":[2]")),
              StartsWith(line_with(json, "\"evidence\"") + "\"evidence\" names event 2"));
  EXPECT_THAT(refusal_of_trace(replaced(json, "0000000000000abc", "xyz")),
              StartsWith(line_with(json, "\"digest\"")));
}

TEST(TraceFile, MembersFromALaterReleaseAreIgnored) {
  const std::string json = to_json(full_trace());
  EXPECT_EQ(to_json(parse_trace(replaced(json, "\"status\"", R"("novel":[{}],"status")"), "t")),
            json);
}

// A word may be added to any of these lists. None may ever go.
TEST(TraceFile, EveryWordOfTheFirstFormatIsStillKnown) {
  const auto expect_known = [](auto type, const std::string& words) {
    std::istringstream list(words);
    for (std::string word; list >> word;)
      EXPECT_TRUE(from_stored_name<decltype(type)>(word)) << word;
  };
  expect_known(Kind{},
               "asked answered ticket-issued ticket-voided payment-created charged declined "
               "payment-canceled refunded refund-failed webhook-sent webhook-answered alerted shed "
               "left faults-stopped last-call drained stuck fault restarted statement lock-wait "
               "abandoned provider-called redis-command key-claimed key-written key-deleted "
               "published delivered counted service-error");
  expect_known(Role{},
               "world buyer bot last-buyer organiser instance database redis broker provider");
  expect_known(Route{},
               "none hold booking release pay come-back seat-map queue cancel-event refund-ticket");
  expect_known(Standing{}, "unsaid held sold released refunded waiting admitted");
  expect_known(Nature{}, "timing plan detour fault order");
  expect_known(TimeMode{}, "timed untimed");
  expect_known(RowChange::Write{}, "inserted updated deleted");
  expect_known(Fault{},
               "duplicate-webhook late-payment reordered-webhook lost-webhook provider-error crash "
               "pause network clock-skew redis-loss redelivery replica-lag failover");
}

TEST(TraceFile, EveryKindHasAName) { EXPECT_EQ(names_for(Kind{}).size(), kind_count); }

}  // namespace
}  // namespace lastseat::traces

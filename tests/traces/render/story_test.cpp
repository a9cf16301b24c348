#include "traces/story.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "traces/diagram.hpp"
#include "traces/support/markup.hpp"
#include "traces/support/sql_reads.hpp"
#include "traces/support/sql_text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::traces {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Written by the first release. It must never be recorded again, and must always open.
Trace first_release_sample() { return read_trace("tests/traces/samples/version-1.trace"); }

Trace hostile_trace() {
  static const std::string hostile = "\x1b[2J</script><img src=x>\n%%; end";
  Trace trace = first_release_sample();
  trace.scenario_name = trace.scenario = trace.reproduce = trace.version = trace.revision = hostile;
  trace.failure->property = trace.failure->message = hostile;
  for (Event& event : trace.events) {
    event.text = event.file = hostile;
    event.detail = std::make_shared<Detail>(
        Detail{hostile, {hostile}, {{{}, hostile, hostile, {{hostile, hostile, hostile}}}}});
  }
  return trace;
}

TEST(Story, ATraceOfTheFirstReleaseStillTellsOfItsDoubleSale) {
  const std::string story = tell_story(first_release_sample(), {.path = "my bug.trace"});
  EXPECT_THAT(story, testing::StartsWith(
                         "VIOLATED no-double-sale: A3 was sold to buyer 2 and to buyer 1\n"));
  EXPECT_THAT(
      story,
      HasSubstr("FAULT late-payment: the payment is slow to go through (buyer 2, 10 min 59 s)"));
  EXPECT_THAT(story,
              ContainsRegex("updates seats A3: held_by buyer-1 -> buyer-2 \\[the harmful write\\] "
                            "+impl/flawed/confirm_any_payment.hpp:[0-9]+\n"));
  EXPECT_THAT(story, HasSubstr("\nreplay:     lastseat replay 'my bug.trace'\n"));
  EXPECT_LE(std::ranges::count(story, '\n'), 24);
}

// In these two, a shop's count of its stock goes wrong long before the last buyers show it.
TEST(Story, ALostUpdateShowsTheWriteThatWasLost) {
  const std::string story = tell_story(read_trace("tests/traces/samples/lost-update.trace"), {});
  EXPECT_THAT(story, HasSubstr("reads product 1: product_stock 3 [misses step 55]"));
  EXPECT_THAT(story, ContainsRegex("55 .* updates product 1: stock 3 -> 2"));
}

TEST(Story, ADuplicateWebhookShowsWhatWasDoneTwice) {
  const std::string story = tell_story(read_trace("tests/traces/samples/webhook-twice.trace"), {});
  EXPECT_THAT(story, ContainsRegex("stock 3 -> 2.*webhook again.*stock 2 -> 1"));
}

TEST(Story, AmongAnObjectMappersManyStatementsTheChecksOfTheStockStandOut) {
  Trace trace = first_release_sample();
  trace.events.clear();
  const auto run = [&](std::uint64_t task, std::string_view sql, Detail detail) {
    trace.events.push_back({.kind = Kind::statement, .task = task, .text = sql});
    trace.events.back().quantity = 1;
    trace.events.back().detail = std::make_shared<Detail>(std::move(detail));
  };
  const auto tell = [&](Kind kind, Route route, std::uint64_t task, std::uint32_t buyer) {
    Event& event = trace.events.emplace_back(Event{.kind = kind, .task = task});
    event.route = route;
    event.buyer = buyer;
    event.ticket = kind == Kind::ticket_issued ? buyer : 0;
    event.booking = kind == Kind::asked && route == Route::hold ? 0 : buyer;
    event.status = kind == Kind::answered ? 201 : 0;
  };
  for (const std::uint32_t buyer : {1, 2}) {
    tell(Kind::asked, Route::hold, buyer, buyer);
    run(buyer, "SELECT taken FROM stock WHERE id = $1", {"taken 0", {"1"}});
    for (int more = 0; more < 40; ++more) run(buyer, "SELECT rate FROM taxes", {"rate 0"});
    tell(Kind::answered, Route::hold, buyer, buyer);
  }
  tell(Kind::asked, Route::pay, 3, 1);
  run(3, "UPDATE stock SET taken = 1",
      {.changes = {
           {RowChange::Write::updated, "stock", "1", {{"taken", "0", "1"}}, {{"id", "", "1"}}}}});
  tell(Kind::ticket_issued, {}, 0, 1);
  tell(Kind::ticket_issued, {}, 0, 2);
  trace.failure->evidence = {trace.events.size() - 2, trace.events.size() - 1};
  EXPECT_THAT(tell_story(trace, {}),
              ContainsRegex("buyer 1, reads stock 1: taken 0.*buyer 2, reads stock 1: taken 0 "
                            "\\[misses step 88\\].*updates stock 1: taken 0 -> 1"));

  tell(Kind::ticket_issued, {}, 0, 3);
  trace.failure->evidence = {trace.events.size() - 1};
  EXPECT_THAT(tell_story(trace, {}), Not(HasSubstr("stock"))) << "the race is no part of this";
}

TEST(Story, TheStepsAreTheSameWhateverTheDesignAndItsFilesAreCalled) {
  Trace trace = first_release_sample();
  const std::string steps = to_mermaid(trace);
  trace.scenario_name = trace.scenario = "other";
  for (Event& event : trace.events) {
    if (event.file.starts_with("impl/flawed/")) event.file = "sound.cpp";
  }
  EXPECT_EQ(to_mermaid(trace), steps);
}

TEST(Story, AVerboseStoryNumbersEveryEventFromOneAndShowsItsSql) {
  const Trace trace = first_release_sample();
  const std::string story = tell_story(trace, {.verbose = true});
  for (std::size_t step = 1; step <= trace.events.size(); ++step) {
    EXPECT_THAT(story, HasSubstr(" " + std::to_string(step) + "  ")) << step;
  }
  EXPECT_THAT(story, HasSubstr("UPDATE seats SET status = 'SOLD'"));
  EXPECT_THAT(tell_event(trace, trace.events.size() - 1),
              HasSubstr("gives buyer 2 ticket 2 for A3 (impl/"));
}

TEST(Story, ARunThatPassedTellsOfItsSales) {
  Trace trace = first_release_sample();
  trace.failure.reset();
  EXPECT_THAT(tell_story(trace),
              testing::AllOf(testing::StartsWith("PASSED"), HasSubstr("holds A3"),
                             HasSubstr("charges buyer 2 50.00")));
  EXPECT_THAT(to_html({}), HasSubstr("PASSED"));
}

TEST(Story, OnlyColourPutsEscapesOnTheTerminal) {
  EXPECT_THAT(tell_story(hostile_trace(), {.verbose = true, .path = "\x1b"}),
              Not(HasSubstr("\x1b")));
  EXPECT_THAT(tell_story(first_release_sample(), {.colour = true}),
              HasSubstr("\x1b[1;31mVIOLATED"));
}

TEST(Diagram, ATracesTextStaysText) {
  for (const std::string& text :
       {to_html(hostile_trace()), to_mermaid(hostile_trace(), {.verbose = true})}) {
    EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("<img"), HasSubstr("\x1b"))));
  }
  EXPECT_THAT(to_mermaid(hostile_trace(), {.verbose = true}), Not(HasSubstr("%%")));
}

TEST(Mermaid, ALongTraceStaysUnderGitHubsLimitAndSaysWhatIsLeftOut) {
  Trace trace = first_release_sample();
  EXPECT_THAT(to_mermaid(trace, {.verbose = true}), Not(HasSubstr("left out")));
  const std::vector<Event> once = trace.events;
  for (int copy = 0; copy < 30; ++copy)
    trace.events.insert(trace.events.end(), once.begin(), once.end());
  const std::string diagram = to_mermaid(trace, {.verbose = true});
  EXPECT_THAT(diagram.size(), testing::AllOf(testing::Gt(40'000U), testing::Lt(50'000U)));
  EXPECT_THAT(diagram, HasSubstr("earlier steps left out"));
  EXPECT_THAT(diagram, HasSubstr(": " + std::to_string(trace.failure->evidence.back() + 1) + ". "));
}

TEST(Markup, MarkdownNeitherFormatsNorLinksNorMentions) {
  EXPECT_EQ(markdown_text("1. *a* @b http://c"), R"(1\. \*a\* @&#8288;b http:/&#8288;/c)");
  EXPECT_EQ(markdown_block("```\n", "text"), "``````text\n```\n``````\n");
}

TEST(SqlReads, OnlyAConditionNarrowsTheRowsThatAreRead) {
  const std::vector<TableRead> reads =
      reads_of("SELECT status = $1 FROM bookings WHERE id = $2 ORDER BY seat = $3");
  ASSERT_EQ(reads.size(), 1U);
  ASSERT_EQ(reads[0].filters.size(), 1U);
  EXPECT_EQ(reads[0].filters[0].column, "id");
}

TEST(SqlText, TheMainTableAndTheColumnsAreFoundPastSubqueriesAndQuotes) {
  const std::string_view sql =
      "select s.status, (SELECT 1 FROM a), max(x, 'FROM b,') AS most\n from seats s FOR UPDATE OF "
      "s";
  EXPECT_EQ(gist_of(sql).verb + " " + gist_of(sql).table, "SELECT seats");
  EXPECT_TRUE(gist_of(sql).locks);
  EXPECT_THAT(column_labels(sql), ElementsAre("status", "(SELECT 1 FROM a)", "most"));
  EXPECT_THAT(column_labels("INSERT INTO t (a, b) SELECT 1, 2 FROM u RETURNING id"),
              ElementsAre("id"));
}

}  // namespace
}  // namespace lastseat::traces

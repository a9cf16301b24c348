#include "traces/support/text.hpp"

#include <source_location>

#include <gtest/gtest.h>

#include "traces/event.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

using namespace std::chrono_literals;

TEST(Text, NothingThatATerminalWouldObeyIsPrintable) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\x7f"), R"(a\x1b[2J\x0d\n\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  const std::string reversed = {'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable("\xef\xbf\xbf"), "\\uffff");
  EXPECT_EQ(valid_utf8("a\xe2\x80"), "a\uFFFD");
  EXPECT_EQ(printable(reversed), "\\u202e");
  EXPECT_EQ(printable("\xff\xc0\x80\xed\xa0\x80"), R"(\xff\xc0\x80\xed\xa0\x80)");
  EXPECT_EQ(printable("caf\u00e9 \U0001F39F"), "caf\u00e9 \U0001F39F");
}

TEST(Text, AShellWordIsQuotedOnlyIfItMustBe) {
  EXPECT_EQ(shell_word("out/a.b=c,d"), "out/a.b=c,d");
  EXPECT_EQ(shell_word("it's $HOME"), R"('it'\''s $HOME')");
  EXPECT_EQ(shell_word(""), "''");
}

TEST(Text, NumbersMoneyAndTimesReadAsPeopleWriteThem) {
  EXPECT_EQ(count_of(1, "buyer") + ", " + count_of(1'000'000, "seed"), "1 buyer, 1,000,000 seeds");
  EXPECT_EQ(money(5005) + " " + money(-5), "50.05 -0.05");
  EXPECT_EQ(clock_time(601s) + " " + clock_time(3661s) + " " + clock_time(-61s),
            "10:01 1:01:01 -1:01");
  EXPECT_EQ(precise_time(1025ms), "0:01.025");
  EXPECT_EQ(
      time_span(250ms) + ", " + time_span(1500ms) + ", " + time_span(665s) + ", " + time_span(2h),
      "250 ms, 1.5 s, 11 min 5 s, 2 h");
  EXPECT_EQ(clock_time(Time::min()), "-2562047788:00:54");
}

TEST(Text, ShorteningNeverSplitsACharacter) {
  EXPECT_EQ(shortened("\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9", 5), "\u00e9\u00e9...");
  EXPECT_EQ(shortened("short", 5), "short");
}

TEST(Text, SourceFilesAreNamedFromTheProjectsRoot) {
  EXPECT_EQ(project_path(std::source_location::current().file_name()),
            "tests/traces/text_test.cpp");
  EXPECT_EQ(project_path("/shop/impl/hold.cpp"), "/shop/impl/hold.cpp");
}

}  // namespace
}  // namespace lastseat::traces

#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class CountedCases : public Program {
 protected:
  void expect_counts(const std::string& command) const {
    const Ran ran = lastseat(command + " --json");
    ASSERT_EQ(ran.exit_code, 0) << command << ran.out << ran.err;
    const boost::json::value result = ran.json();
    for (const auto& [name, status] : result.at("properties").as_object()) {
      EXPECT_EQ(result.at("judged").at(name) != 0, status == "holds") << command << ": " << name;
      EXPECT_TRUE(result.at("excused").as_object().contains(name)) << command << ": " << name;
    }
    EXPECT_THAT(lastseat(command).out, ContainsRegex("no-double-hold \\([0-9,]+ case")) << command;
  }

  const std::string small_check = "check --faults none --set check.detours=0";
};

TEST_F(CountedCases, APassSaysHowManyEachPropertyJudgedAndExcused) {
  expect_counts("run --seeds 20 --out swept");
  expect_counts("merge swept");
  expect_counts(small_check);
  expect_counts("check --model");
  lastseat("run --seed 1 --save --out saved; mv saved/*.trace one.trace");
  expect_counts("replay one.trace");
  write("sale.jsonl", R"({"time":1,"kind":"held","booking":1,"seat":1,"expires":600})");
  expect_counts("audit sale.jsonl");
  EXPECT_THAT(lastseat("run --seeds 50").out,
              ContainsRegex("refines-model \\([0-9,]+ cases, [0-9,]+ excused\\)"));
}

TEST_F(CountedCases, NamingAnyPropertyThatHadNoneIsInconclusive) {
  write("sale.jsonl", R"({"time":1,"kind":"held","booking":1,"seat":1,"expires":600})");
  for (const std::string& command : std::vector<std::string>{"run --seeds 20", small_check,
                                                             "check --model", "audit sale.jsonl"}) {
    EXPECT_EQ(lastseat(command + " --property no-double-hold").exit_code, 0) << command;
    const Ran ran = lastseat(command + " --property no-double-hold --property no-oversell");
    EXPECT_EQ(ran.exit_code, 3) << command;
    EXPECT_THAT(ran.out, ContainsRegex("^INCONCLUSIVE[^\n]*no-oversell")) << command;
  }
}

TEST_F(CountedCases, TheModelHoldsOnlyOfABoundThatBuyersCanAskToExceed) {
  const auto status = [&](const std::string& settings, const std::string& property) {
    return text_at(lastseat("check --model --json " + settings).json(), "/properties/" + property);
  };
  const std::string limit = "--set sale.limit=1 --set buyers.orders=2";
  EXPECT_EQ(status(limit, "buyer-limit"), "not-exercised");
  EXPECT_EQ(status(limit + " --set check.seats=2", "buyer-limit"), "holds");
  EXPECT_EQ(status("--set sale.limit=1 --set check.seats=2", "buyer-limit"), "not-exercised");
  EXPECT_EQ(status("counter --set check.seats=4", "no-oversell"), "not-exercised");
  EXPECT_EQ(status("counter --set check.seats=3", "no-oversell"), "holds");
}

TEST_F(CountedCases, AReplayNamesAPartThatItNeverRanAndStillPasses) {
  lastseat(
      "run --set sale.cancelled=false --seed 1 --save --out saved; mv saved/*.trace one.trace");
  const Ran ran = lastseat("replay one.trace --set design.cancellation=in-memory");
  EXPECT_EQ(ran.exit_code, 0) << ran.out;
  EXPECT_THAT(ran.out, HasSubstr("never ran      design.cancellation=in-memory"));
}

TEST_F(Program, APlainCheckGoesOnToSalesThatCanTestALimitAndAnOrderOfLocks) {
  const boost::json::value plain = lastseat("check --faults none --json").json();
  const boost::json::value named = lastseat("check default --faults none --json").json();
  for (const std::string property : {"buyer-limit", "no-deadlock"}) {
    EXPECT_EQ(text_at(plain, "/properties/" + property), "holds");
    EXPECT_NE(text_at(named, "/properties/" + property), "holds");
  }
  EXPECT_EQ(plain.at("wider_bounds").as_array().size(), 2U);
}

}  // namespace
}  // namespace lastseat::cli

#include "properties/audit/audit.hpp"

#include <algorithm>

#include <gmock/gmock.h>

#include "properties/sweep/runner.hpp"
#include "properties/sweep/seeds.hpp"
#include "sim/scenarios/load.hpp"

namespace lastseat::properties {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

const std::string ann_buys =
    R"({"time":10,"kind":"held","booking":"b1","buyer":"ann","seat":"K7","expires":610}
{"time":20,"kind":"ticket-issued","booking":"b1","ticket":1,"seat":"K7"}
{"time":20,"kind":"charged","booking":"b1","amount":5000}
)";

Audit audit_of(const std::string& lines, const std::vector<std::string>& named = {}) {
  return audit(traces::parse_history(lines, "h"), named);
}

std::string lack_in(const Audit& audit, std::string_view property) {
  const auto found = std::ranges::find(audit.unjudged, property, &Audit::Unjudged::property);
  return found == audit.unjudged.end() ? "" : found->lack;
}

TEST(Audit, ACleanSaleHoldsEvenIfItsChargeAndTicketShareATime) {
  const Outcome outcome = audit_of(ann_buys + R"({"time":999,"kind":"drained"})").outcome;
  EXPECT_EQ(outcome.verdict(), Verdict::holds);
  EXPECT_EQ(outcome.status_of("paid-before-ticket"), Status::holds);
  EXPECT_EQ(outcome.status_of("money-settled"), Status::holds);
}

TEST(Audit, ADoubleSaleIsToldInTheFilesOwnNamesAndLines) {
  const Audit audit = audit_of(
      ann_buys +
      R"({"time":30,"kind":"ticket-issued","booking":2,"buyer":"bob","ticket":2,"seat":"K7"})");
  const Finding& finding = audit.outcome.findings.at(0);
  EXPECT_EQ(finding.failure.message, "K7 was sold to buyer ann and to buyer bob");
  EXPECT_THAT(finding.lines, ElementsAre(Key(1), Key(2), Key(4)));
}

TEST(Audit, ASeatMayBeHeldAgainOnceItIsReleased) {
  const std::string holds = R"({"time":1,"kind":"held","booking":1,"seat":1,"expires":600}
{"time":5,"kind":"held","booking":2,"seat":1,"expires":605}
)";
  EXPECT_EQ(audit_of(holds).outcome.status_of("no-double-hold"), Status::violated);
  EXPECT_EQ(audit_of(holds + R"({"time":5,"kind":"released","booking":1})").outcome.verdict(),
            Verdict::holds);
}

TEST(Audit, ASeatMayBeSoldAgainOnceItsTicketIsRecalled) {
  const std::string resold = ann_buys + R"({"time":30,"kind":"ticket-voided","ticket":1}
{"time":31,"kind":"refunded","booking":"b1","amount":5000}
{"time":40,"kind":"charged","booking":2,"amount":5000}
{"time":40,"kind":"ticket-issued","booking":2,"ticket":2,"seat":"K7"}
)";
  EXPECT_EQ(audit_of(resold).outcome.status_of("sale-stands"), Status::violated);
  EXPECT_EQ(
      audit_of(resold + R"({"time":30,"kind":"ticket-recalled","ticket":1})").outcome.verdict(),
      Verdict::holds);
}

TEST(Audit, TwoChargesWithoutIdsAreTwoCharges) {
  EXPECT_EQ(audit_of(ann_buys + R"({"time":20,"kind":"charged","booking":"b1","amount":5000})")
                .outcome.status_of("money-once"),
            Status::violated);
}

TEST(Audit, WhatAnExportLeavesOutIsNeitherABreachNorAPass) {
  const std::string ticket = R"({"time":1,"kind":"ticket-issued","booking":1,"ticket":1,"seat":1})";
  EXPECT_EQ(audit_of(ticket).outcome.verdict(), Verdict::holds);
  EXPECT_THAT(lack_in(audit_of(ticket), "paid-before-ticket"), HasSubstr("charged"));
  EXPECT_THAT(lack_in(audit_of(ann_buys), "money-settled"), HasSubstr("drained"));
  EXPECT_EQ(audit_of(ann_buys, {"no-double-sale", "money-settled"}).outcome.verdict(),
            Verdict::inconclusive);
  EXPECT_EQ(audit_of(R"({"time":1,"kind":"drained"})").outcome.verdict(), Verdict::inconclusive);
}

TEST(Audit, ASimulatedRunGetsTheSameVerdictsFromItsHistory) {
  std::size_t violations = 0;
  for (const char* name : {"default", "read-then-write", "late-payment-ignored"}) {
    sim::Scenario scenario = sim::load_scenario(name);
    sim::set_key(scenario, "sale.second_event=false");  // A history is of one sale.
    Runner runner(scenario, {}, Judge::Stop::at_the_end);
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      const SeededRun run = seeded_run(scenario, seed);
      const traces::Trace trace = runner.record(*run.chooser, run.options);
      const Outcome outcome = audit_of(traces::to_json_lines(trace.terms, trace.events)).outcome;

      // A history is of one sale.
      traces::Terms terms = trace.terms;
      terms.second_event = false;
      Judge judge(terms, outcome.judged, Judge::Stop::at_the_end);
      for (const traces::Event& event : trace.events) {
        if (!event.second_event || !concerns_one_sale(event.kind)) judge.observe(event);
      }
      for (const Finding& finding : outcome.findings) {
        EXPECT_TRUE(find_failure(judge.failures(), finding.failure.property))
            << finding.failure.message << testing::PrintToString(finding.lines);
      }
      ASSERT_EQ(outcome.findings.size(), judge.failures().size()) << name << " " << seed;
      for (const traces::Failure& failure : judge.failures()) {
        EXPECT_EQ(outcome.status_of(failure.property), Status::violated) << name << " " << seed;
        ++violations;
      }
    }
  }
  EXPECT_GT(violations, 0U);
}

TEST(Audit, AHistoryThatStopsWithMoneyOpenIsInconclusive) {
  const std::string bob_pays = ann_buys + R"({"time":30,"kind":"charged","booking":2,"amount":5000}
)";
  const Outcome open = audit_of(bob_pays).outcome;
  EXPECT_EQ(open.verdict(), Verdict::inconclusive);
  EXPECT_THAT(open.doubt, HasSubstr("neither a ticket nor a refund"));
  const auto verdict_with = [&](const std::string& line) {
    return audit_of(bob_pays + line).outcome.verdict();
  };
  EXPECT_EQ(verdict_with(R"({"time":40,"kind":"refunded","booking":2,"amount":100})"),
            Verdict::inconclusive);
  EXPECT_EQ(verdict_with(R"({"time":40,"kind":"refunded","booking":2,"amount":5000})"),
            Verdict::holds);
  EXPECT_EQ(verdict_with(R"({"time":40,"kind":"drained"})"), Verdict::violated);
  EXPECT_EQ(audit_of(bob_pays, {"no-double-sale"}).outcome.verdict(), Verdict::holds);
}

TEST(Audit, ALimitIsNotJudgedIfNoLineNamesABuyer) {
  const Audit audit = audit_of(R"({"kind":"sale","limit":1}
{"time":1,"kind":"held","booking":1,"user_id":"ann","seat":1,"expires":600})");
  EXPECT_THAT(lack_in(audit, "buyer-limit"), HasSubstr("buyer"));
}

TEST(Audit, ACardMayBeRefusedWithoutADeclinedLine) {
  const Audit audit = audit_of(
      R"({"time":1,"kind":"asked","request":1,"route":"hold","buyer":"ann","seat":"K7"}
{"time":2,"kind":"answered","request":1,"status":201,"booking":1,"expires":602}
{"time":3,"kind":"asked","request":2,"route":"pay","buyer":"ann","booking":1}
{"time":4,"kind":"answered","request":2,"status":402})");
  EXPECT_THAT(audit.outcome.findings, testing::IsEmpty());
}

}  // namespace
}  // namespace lastseat::properties

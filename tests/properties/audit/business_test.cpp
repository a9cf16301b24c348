// What real shops do every day, each beside a twin that is wrong in one place.
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "properties/audit/audit.hpp"

namespace lastseat::properties {
namespace {

// Each line is of booking 1, and is written without braces and with ' for ".
Outcome outcome_of_order(const std::vector<std::string>& lines) {
  std::string text = R"({"time":9999,"kind":"drained"})";
  for (const std::string& line : lines) text.append("\n{'booking':1,").append(line).append("}");
  return audit(traces::parse_history(absl::StrReplaceAll(text, {{"'", "\""}}), "h")).outcome;
}

struct Business {
  const char* name;
  std::vector<std::string> lines;
  std::pair<std::string, std::string> slip;  // What the wrong twin has in place of what.
  const char* broken;
};

const std::string held = "'time':1,'kind':'held','seat':'A','expires':600";
const std::string paid = "'time':2,'kind':'charged','payment':'p','amount':5450";
const std::string issued = "'time':3,'kind':'ticket-issued','ticket':1,'seat':'A'";
const std::string recalled = "'time':700,'kind':'ticket-recalled','ticket':1";
const std::string voided = "'time':701,'kind':'ticket-voided','ticket':1";

const std::vector<Business> businesses = {
    {"two tiers, and the cheaper is refunded",
     {"'time':1,'kind':'held','seats':['A','B'],'expires':600", paid, issued + ",'due':1450",
      "'time':3,'kind':'ticket-issued','ticket':2,'seat':'B','due':4000", recalled, voided,
      "'time':702,'kind':'refunded','amount':1450"},
     {"'amount':1450", "'amount':1000"},
     "money-settled"},
    {"authorised, and captured after the ticket",
     {held, "'time':2,'kind':'authorized','payment':'p','amount':5450", issued,
      "'time':4,'kind':'charged','payment':'p','amount':5450"},
     {"'kind':'charged'", "'kind':'payment-canceled'"},
     "money-settled"},
    {"a complimentary ticket",
     {held + ",'due':0", issued, "'time':2,'kind':'charged','amount':0"},
     {"'due':0", "'due':1"},
     "paid-before-ticket"},
    {"a gift card and a card",
     {held + ",'due':7450", paid, "'time':2,'kind':'charged','payment':'gift','amount':2000",
      issued},
     {"'amount':2000", "'amount':5450"},
     "money-once"},
    {"a refund that keeps the fee",
     {held, paid, issued, recalled, voided,
      "'time':702,'kind':'refunded','amount':5000,'kept':450"},
     {"'kept':450", "'kept':50"},
     "money-settled"},
    {"a reissued ticket",
     {held, paid, issued, recalled, voided,
      "'time':702,'kind':'ticket-issued','ticket':2,'seat':'A','replaces':1"},
     {"'time':701,'kind':'ticket-voided'", "'time':701,'kind':'ticket-recalled'"},
     "ticket-once"},
    {"a hold that is not born expired",
     {"'time':100,'kind':'held','seat':'A','expires':600"},
     {"'expires':600", "'expires':40"},
     "hold-lasts"},
};

TEST(OrdinaryBusiness, HoldsAndItsWrongTwinDoesNot) {
  for (Business each : businesses) {
    EXPECT_EQ(outcome_of_order(each.lines).verdict(), Verdict::holds) << each.name;
    for (std::string& line : each.lines) absl::StrReplaceAll({each.slip}, &line);
    EXPECT_EQ(outcome_of_order(each.lines).status_of(each.broken), Status::violated) << each.name;
  }
}

TEST(OrdinaryBusiness, AnExtendedHoldKeepsItsSeatUntilTheNewDeadline) {
  const auto taken_at = [](const std::string& time) {
    const std::string lines = R"({"time":1,"kind":"held","booking":1,"seat":1,"expires":600}
{"time":500,"kind":"held","booking":1,"seat":1,"expires":900}
{"kind":"held","booking":2,"seat":1,"expires":2000,"time":)";
    return audit(traces::parse_history(lines + time + "}", "h")).outcome.verdict();
  };
  EXPECT_EQ(taken_at("700"), Verdict::violated);
  EXPECT_EQ(taken_at("910"), Verdict::holds);
}

TEST(OrdinaryBusiness, EveryViolationIsReportedUnderItsProperty) {
  const std::string lines = R"({"time":1,"kind":"charged","booking":1,"amount":5}
{"time":2,"kind":"charged","booking":2,"amount":5}
{"time":3,"kind":"ticket-issued","booking":3,"ticket":1,"seat":1}
{"time":9,"kind":"drained"})";
  std::map<std::string, std::size_t> counts;
  const Outcome outcome = audit(traces::parse_history(lines, "h")).outcome;
  for (const Finding& finding : outcome.findings)
    counts[finding.failure.property] = finding.others.size() + 1;
  EXPECT_THAT(counts, testing::ElementsAre(testing::Pair("money-settled", 2),
                                           testing::Pair("paid-before-ticket", 1)));
}

}  // namespace
}  // namespace lastseat::properties

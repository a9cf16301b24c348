// Wrong histories, each with a right twin that differs in a line or two.
#include <string>
#include <utility>

#include <gmock/gmock.h>

#include "properties/audit/audit.hpp"

namespace lastseat::properties {
namespace {

Outcome outcome_of_file(const std::string& name) {
  return audit(traces::read_history("tests/properties/audit/histories/" + name + ".jsonl")).outcome;
}

TEST(Twins, TheWrongOneBreaksItsPropertyAndTheRightOneHolds) {
  for (const auto& [name, property] :
       {std::pair("hold-far-shorter-than-promised", "hold-lasts"),
        std::pair("paid-on-time-but-refunded", "paid-in-time"),
        std::pair("provider-fault-excuses-seat-map", "clean-conflict"),
        std::pair("refused-cancel-then-double-hold", "no-double-hold"),
        std::pair("refused-release-then-double-hold", "no-double-hold"),
        std::pair("ticket-to-another-buyer", "owner-only")}) {
    EXPECT_EQ(outcome_of_file(std::string(name) + ".bad").status_of(property), Status::violated)
        << name;
    EXPECT_EQ(outcome_of_file(std::string(name) + ".good").verdict(), Verdict::holds) << name;
  }
}

}  // namespace
}  // namespace lastseat::properties

#include "properties/sweep/outcome.hpp"

#include <string>
#include <vector>

#include <gmock/gmock.h>

namespace lastseat::properties {
namespace {

TEST(Outcome, ARunThatIsStuckLeavesEventualPropertiesInDoubt) {
  const std::vector<std::string> eventual = {"money-settled"};
  const std::vector<std::string> always = {"no-double-sale"};
  Coverage coverage{.tickets = 1, .exercised = {{"money-settled", 1}, {"no-double-sale", 1}}};
  EXPECT_EQ(doubt_about(coverage, eventual, true), "");

  Judge judge({.seats = 1}, eventual, Judge::Stop::at_the_end);
  judge.observe({.kind = traces::Kind::stuck});
  judge.add_coverage_to(coverage);
  EXPECT_THAT(doubt_about(coverage, eventual, true), testing::HasSubstr("never drained"));
  EXPECT_EQ(doubt_about(coverage, always, true), "");
}

}  // namespace
}  // namespace lastseat::properties

#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using ReplayCommand = Program;

TEST_F(ReplayCommand, AFixedTraceNoLongerFailsAndTheFixIsSwept) {
  find_bug("read-then-write", "no-double-sale");
  const auto same = lastseat("replay bug.trace --json").json();
  EXPECT_EQ(same.at("exact"), true);
  EXPECT_EQ(same.at("choices_used"), same.at("choices_recorded"));
  EXPECT_EQ(lastseat("replay bug.trace --expect no-double-sale").exit_code, 0);

  const Ran fixed = lastseat("replay bug.trace --set design.hold=atomic");
  EXPECT_EQ(fixed.exit_code, 0);
  EXPECT_THAT(fixed.out, HasSubstr("no longer fails no-double-sale"));
  EXPECT_THAT(fixed.out, HasSubstr("diverge at step"));
  EXPECT_EQ(lastseat("replay bug.trace --set design.hold=atomic --exact").exit_code, 3);

  EXPECT_EQ(lastseat("run --from bug.trace").exit_code, 1);
  EXPECT_EQ(lastseat("run --from bug.trace --set design.hold=atomic --seeds 50").exit_code, 0);
}

TEST_F(ReplayCommand, VariationsCatchAFixThatOnlyDodgesTheRecordedRun) {
  // With one instance, a mutex is a real fix. With two, only while rivals happen to share one.
  find_bug("read-then-write --set cluster.instances=1", "no-double-hold");
  const std::string mutex = " bug.trace --set design.hold=synchronized";
  EXPECT_EQ(lastseat("run --seeds 50 --from" + mutex).exit_code, 0);
  EXPECT_EQ(lastseat("run --set cluster.instances=2 --from" + mutex).exit_code, 1);
}

TEST_F(ReplayCommand, APassWithoutItsRecordedFaultIsInconclusive) {
  find_bug("instance-clock", "no-double-hold");
  const Ran ran = lastseat("replay bug.trace --set faults.enabled=none");
  EXPECT_EQ(ran.exit_code, 3);
  EXPECT_THAT(ran.out, HasSubstr("never fired"));
}

TEST_F(ReplayCommand, AFolderIsReplayedTraceByTrace) {
  find_bug("row-count-ignored", "no-double-hold");
  shell("lastseat run --seed 1 --save --out . && lastseat run --seed 2 --save --out .");
  const Ran ran = lastseat("replay . --json --junit j.xml");
  EXPECT_EQ(ran.exit_code, 1);
  EXPECT_EQ(ran.json().at("traces").as_array().size(), 3);
  EXPECT_EQ(ran.json().at("failures").as_array().size(), 1);
  EXPECT_EQ(shell("grep -c '<testsuite ' j.xml").out, "2\n");
}

TEST_F(ReplayCommand, WithoutADebuggerBreakAtPrintsTheCommandForOne) {
  find_bug("row-count-ignored", "no-double-hold");
  const Ran ran = lastseat("replay bug.trace --break-at 1");
  EXPECT_THAT(ran.out, StartsWith("gdb "));
  EXPECT_THAT(ran.out, HasSubstr("replay bug.trace --break-at 1\n"));
  expect_refusal("replay bug.trace --break-at 100000",
                 "--break-at: expected a whole number from 1");
}

TEST_F(ReplayCommand, DamagedAndNewerTracesAreRefused) {
  lastseat("run --seed 1 --save --out .");
  const std::string trace = read("default.holds.1.trace");
  write("cut.trace", trace.substr(0, trace.size() / 2));
  shell("sed -E '0,/(version\": ?)1,/s//\\199,/' default.holds.1.trace > newer.trace; mkdir empty");
  expect_refusal("replay cut.trace", "cut.trace:");
  expect_refusal("replay newer.trace", "newer");
  expect_refusal("replay absent.trace", "absent.trace");
  expect_refusal("replay empty", "no file in this folder ends in \".trace\"");
  expect_refusal("replay", "TRACE is required");
}

}  // namespace
}  // namespace lastseat::cli

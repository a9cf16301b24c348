#include "cli/gtest.hpp"
#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using RunCommand = Program;

TEST_F(RunCommand, ASoundDesignHoldsAndSaysWhatWasCovered) {
  const Ran ran = lastseat("run --seeds 20 --junit junit.xml");
  EXPECT_EQ(ran.exit_code, 0);
  EXPECT_THAT(ran.out, StartsWith("HOLDS default: 20 seeds (1 to 20)\n"));
  EXPECT_THAT(ran.out, HasSubstr("faults fired"));
  EXPECT_THAT(ran.out, Not(HasSubstr("\033")));
  EXPECT_THAT(read("junit.xml"),
              HasSubstr(R"(<testcase classname="default" name="no-double-sale" time=")"));
  EXPECT_THAT(read("junit.xml"),
              testing::ContainsRegex("name=\"fair-queue\" time=\"[0-9.]+\">\n +<skipped"));
  EXPECT_THAT(read("junit.xml"), testing::ContainsRegex("timestamp=\"[0-9-]{10}T[0-9:]{8}\""));
}

TEST_F(RunCommand, AnotherProcessWithOtherJobsGivesTheSameBytes) {
  const Ran one = lastseat("run --seeds 020 --jobs 1 --json");
  EXPECT_EQ(one.json().at("runs"), 20);
  EXPECT_EQ(lastseat("run --seeds 20 --jobs 3 --json").out, one.out);
  EXPECT_EQ(read("lastseat-out/result.json"), one.out);
}

TEST_F(RunCommand, AFailureComesWithCommandsThatRepeatIt) {
  const Ran ran =
      lastseat("run row-count-ignored --set 'sale.hold_for = \"5m\"' --json --junit j.xml");
  EXPECT_EQ(ran.exit_code, 1);
  const auto failure = ran.json().at("failures").at(0);
  EXPECT_EQ(ran.json().at("last_seed"), failure.at("seed"));
  EXPECT_THAT(read("j.xml"), HasSubstr(R"(type="violated")"));
  EXPECT_THAT(read("j.xml"), HasSubstr("lastseat replay " + text_at(failure, "/trace")));

  const Ran again = shell(text_at(failure, "/reproduce") + " --json");
  EXPECT_EQ(again.json().at("failures").at(0), failure);
  const Ran replayed = lastseat("replay --exact " + text_at(failure, "/trace"));
  EXPECT_EQ(replayed.exit_code, 1);
  EXPECT_THAT(replayed.out, HasSubstr(text_at(failure, "/message")));
}

TEST_F(RunCommand, TheStoryIsOfTheGravestThingThatTheShrunkRunDoes) {
  const auto result = lastseat("run late-payment-confirms --json").json();
  EXPECT_EQ(text_at(result, "/failures/0/property"), "no-double-sale");
  EXPECT_EQ(text_at(result, "/properties/refines-model"), "violated");
  EXPECT_EQ(shell("ls lastseat-out/*.trace").out, text_at(result, "/failures/0/trace") + "\n");
}

TEST_F(RunCommand, VariantsOfAScenarioDoNotOverwriteEachOthersTraces) {
  for (const std::string price : {"5000", "5001", "5002"}) {
    lastseat("run --seed 3 --save --set sale.price=" + price);
  }
  EXPECT_EQ(shell("ls lastseat-out/*.trace | wc -l").out, "3\n");
  EXPECT_EQ(lastseat("replay --exact lastseat-out/default.holds.3.trace").exit_code, 0);
}

TEST_F(RunCommand, KeepGoingFinishesTheRangeAndReportsEachPropertyOnce) {
  const auto result =
      lastseat(
          "run read-then-write --seeds 40 --keep-going --json --property no-double-hold "
          "--property no-double-sale --property money-once")
          .json();
  EXPECT_EQ(result.at("runs"), 40);
  EXPECT_EQ(result.at("failures").as_array().size(), 2);
  EXPECT_EQ(text_at(result, "/properties/no-double-sale"), "violated");
  EXPECT_EQ(text_at(result, "/properties/money-once"), "holds");
}

TEST_F(RunCommand, ExpectTurnsTheExitCodeRound) {
  EXPECT_EQ(lastseat("run row-count-ignored --expect no-double-hold").exit_code, 0);
  EXPECT_EQ(lastseat("run --seeds 5 --expect no-double-hold").exit_code, 1);
}

TEST_F(RunCommand, ReachingTheTimeIsSuccessOnlyIfNoCountWasAskedFor) {
  const std::string quick = "run hot-seat --set buyers.count=2 --time 100ms";
  EXPECT_EQ(lastseat(quick).exit_code, 0);
  EXPECT_EQ(lastseat(quick + " --seeds 1000000000").exit_code, 3);
}

TEST_F(RunCommand, ASignalGetsTheResultsSoFar) {
  for (const std::string signal : {"INT", "TERM"}) {
    // result.json appears once the sweep is under way.
    const Ran ran =
        shell("s=" + signal + R"(; lastseat run --seeds 1000000000 --junit j.xml --out $s &
        while kill -0 $! && [ ! -e $s/result.json ]; do sleep 0.02; done; kill -$s $!; wait $!)");
    EXPECT_EQ(ran.exit_code, 3);
    EXPECT_THAT(ran.out, StartsWith("INCONCLUSIVE default: interrupted after"));
    EXPECT_THAT(read(signal + "/result.json"), HasSubstr(R"("stopped":"interrupted")"));
    EXPECT_THAT(read("j.xml"), HasSubstr("<error message=\"interrupted after"));
  }
}

TEST_F(RunCommand, AKilledSweepLeavesNoOlderPassBehind) {
  ASSERT_EQ(lastseat("run --seeds 5").exit_code, 0);
  shell(
      "lastseat run --seeds 1000000000 --junit j.xml & "
      "while kill -0 $! && [ ! -e j.xml ]; do sleep 0.02; done; kill -KILL $!");
  EXPECT_THAT(read("lastseat-out/result.json"), HasSubstr(R"("verdict":"inconclusive")"));
}

TEST_F(RunCommand, AFileWithAByteOrderMarkAndCrlfReadsLikeACleanOne) {
  write("sale.toml", "[sale]\nseats = 2\n");
  const Ran clean = lastseat("run sale.toml --seeds 5");
  write("sale.toml", "\xEF\xBB\xBF[sale]\r\nseats = 2\r\n");
  EXPECT_EQ(clean.exit_code, 0);
  EXPECT_EQ(lastseat("run sale.toml --seeds 5").out, clean.out);
}

TEST_F(RunCommand, AScenariosNameStaysTextInJUnit) {
  write("a<b&\"\xef\xbf\xbf.toml", "");
  lastseat("run 'a<b&\"\xef\xbf\xbf.toml' --seeds 2 --junit j.xml");
  EXPECT_THAT(read("j.xml"), HasSubstr("classname=\"a&lt;b&amp;&quot;\\uffff\""));
}

TEST_F(RunCommand, BadInputIsNamedAndExitsTwo) {
  write("typo.toml", "[sale]\nhold_time = \"1m\"\n");
  write("file", "");
  expect_refusal("run typo.toml", "typo.toml:2: unknown key \"hold_time\"");
  expect_refusal("run defualt", "did you mean \"default\"?");
  expect_refusal("run --set buyers.count=-1", "buyers.count");
  expect_refusal("run --faults crsh", "did you mean \"crash\"?");
  expect_refusal("run --property no-double-sail", "did you mean \"no-double-sale\"?");
  expect_refusal("run --sedes 5", "did you mean \"--seeds\"?");
  expect_refusal("run --seeds -5", "--seeds: expected a whole number");
  expect_refusal("run --seeds 0x10", "--seeds: expected a whole number");
  expect_refusal("run --seeds", "--seeds");
  expect_refusal("run --seed 9007199254740992", "from 0 to 9007199254740991");
  expect_refusal("run --seed 1 --seeds 2", "cannot be used together");
  expect_refusal("run --shard 4/4", "from 0 to 3");
  expect_refusal("run --time 5", "--time");
  expect_refusal("run --save", "needs --seed");
  expect_refusal("run default redis", "unexpected argument \"redis\"");
  expect_refusal("run --out file/traces", "file/traces/result.json: cannot write");
  expect_refusal("replai", "did you mean \"replay\"?");
}

TEST_F(RunCommand, ARepeatableFlagDoesNotSwallowTheScenario) {
  EXPECT_THAT(lastseat("run --set sale.seats=2 version --seeds 5").out,
              HasSubstr(" version: 5 seeds"));
}

TEST_F(RunCommand, AGoogleTestAssertionCarriesTheStory) {
  EXPECT_TRUE(passes({"run", "--seeds", "5", "--out", folder}));
  const testing::AssertionResult broken =
      passes({"run", "row-count-ignored", "--property", "no-double-hold", "--out", folder});
  EXPECT_FALSE(broken);
  EXPECT_THAT(broken.message(), HasSubstr("VIOLATED no-double-hold"));
  EXPECT_THAT(broken.message(), HasSubstr("impl/flawed/row_count_ignored.hpp:"));
}

}  // namespace
}  // namespace lastseat::cli

#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;

class MergeCommand : public Program {
 protected:
  void run_three_shards(const std::string& arguments) const {
    shell("for i in 0 1 2; do lastseat run " + arguments + " --shard $i/3 --out shards/$i; done");
  }
};

TEST_F(MergeCommand, ShardsAddUpToWhatOneMachineGives) {
  run_three_shards("redis --first-seed 8 --seeds 20");
  auto merged = lastseat("merge shards --json").json();
  auto whole = lastseat("run redis --first-seed 8 --seeds 20 --json").json();
  // Each shard runs its own first seeds twice.
  for (auto* result : {&merged, &whole}) result->at("judged").as_object().erase("deterministic");
  for (const char* field : {"verdict", "properties", "runs", "first_seed", "last_seed", "stopped",
                            "digest", "statements", "tickets", "faults_fired", "reached",
                            "hold_replies", "load", "judged", "excused", "parts_run"}) {
    EXPECT_EQ(merged.at(field), whole.at(field)) << field;
  }
}

TEST_F(MergeCommand, TheLowestFailingSeedIsOneMachinesEvenAfterTheFilesHaveMoved) {
  const std::string sweep = "row-count-ignored --property no-double-hold";
  run_three_shards(sweep);
  const Ran merged = shell("mv shards moved && lastseat merge moved --json");
  EXPECT_EQ(merged.exit_code, 1);
  EXPECT_EQ(merged.json().at_pointer("/failures/0/seed"),
            lastseat("run " + sweep + " --json").json().at_pointer("/failures/0/seed"));
  EXPECT_EQ(lastseat("replay " + text_at(merged.json(), "/failures/0/trace")).exit_code, 1);
}

TEST_F(MergeCommand, EveryPropertyThatTheShardsNamedNeedsACase) {
  run_three_shards("--seeds 9 --property no-double-hold --property no-oversell");
  const Ran merged = lastseat("merge shards");
  EXPECT_EQ(merged.exit_code, 3);
  EXPECT_THAT(merged.out, HasSubstr("no run gave no-oversell anything to judge"));
}

TEST_F(MergeCommand, APartMustHaveRunInSomeShard) {
  run_three_shards("redis --seeds 9");
  const std::string forget = R"(sed -i -E 's/(hold=redis":)[0-9]+/\10/' )";
  shell(forget + "shards/[01]/result.json");
  EXPECT_EQ(lastseat("merge shards").exit_code, 0);
  shell(forget + "shards/2/result.json");
  const Ran merged = lastseat("merge shards");
  EXPECT_EQ(merged.exit_code, 3);
  EXPECT_THAT(merged.out, HasSubstr("design.hold=redis never ran"));
}

TEST_F(MergeCommand, ResultsFromBeforeCasesWereCountedStillMerge) {
  const std::string samples = std::filesystem::absolute("tests/cli/samples").string();
  const Ran merged = lastseat("merge --json " + traces::shell_word(samples + "/shard-0.json") +
                              " " + traces::shell_word(samples + "/shard-1.json"));
  EXPECT_EQ(merged.exit_code, 0) << merged.err;
  EXPECT_EQ(text_at(merged.json(), "/properties/no-double-sale"), "holds");
  EXPECT_FALSE(merged.json().at("judged").as_object().contains("no-double-sale"));
}

TEST_F(MergeCommand, AMissingOrUnfinishedShardIsInconclusive) {
  run_three_shards("--seeds 1000000000 --time 1ms");
  const Ran missing = lastseat("merge shards/0 shards/2");
  EXPECT_EQ(missing.exit_code, 3);
  EXPECT_THAT(missing.out, HasSubstr("shard 1/3 is missing"));
  const Ran unfinished = lastseat("merge shards");
  EXPECT_EQ(unfinished.exit_code, 3);
  EXPECT_THAT(unfinished.out, HasSubstr("shard 0/3 ran out of time"));
}

TEST_F(MergeCommand, ARepeatedMismatchedOrDamagedShardIsAnError) {
  run_three_shards("--seeds 3");
  lastseat("run --seeds 3 --shard 1/3 --faults none --out calm");
  lastseat("run --seeds 4 --shard 1/3 --out longer");
  write("cut.json", read("shards/0/result.json").substr(0, 100));
  shell("sed 's/\"runs\":1/\"runs\":-1/' shards/0/result.json > negative.json");
  expect_refusal("merge shards shards/1", "shard 1/3 is also in");
  expect_refusal("merge shards/0 calm", "another scenario");
  expect_refusal("merge shards/0 longer", "another range");
  expect_refusal("merge cut.json", "cut.json:1: not a whole JSON result");
  expect_refusal("merge negative.json", "\"runs\" must be a whole number");
}

}  // namespace
}  // namespace lastseat::cli

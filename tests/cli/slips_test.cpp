// A slip on the command line, or a machine in trouble, must neither pass nor destroy a file.
#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Slips : public Program {
 protected:
  void leave_a_pass(const std::string& out = "lastseat-out") const {
    ASSERT_EQ(lastseat("run --seeds 5 --junit j.xml --out " + out).exit_code, 0);
  }

  std::string verdict_in(const std::string& out = "lastseat-out") const {
    return text_at(boost::json::parse(read(out + "/result.json")), "/verdict");
  }
};

TEST_F(Slips, NoOutputReplacesAFileOfAnotherKind) {
  std::filesystem::create_directory(folder / "own");
  for (const auto& [file, command] : std::vector<std::pair<std::string, std::string>>{
           {"sale.toml", "run --seeds 5 --junit sale.toml"},
           {"own/result.json", "run --seeds 5 --out own"},
           {"default.holds.3.trace", "run --seed 3 --save --out ."},
           {"README.md", "review default --seeds 1 --output README.md"},
           {"index.html", "review default --seeds 1 --output index.html"}}) {
    write(file, "# Design review\n");
    expect_refusal(command, file + ": cannot write: it exists, and is not");
    EXPECT_EQ(read(file), "# Design review\n");
  }
  expect_refusal("run --seeds 5 --junit lastseat-out/result.json", "is not a JUnit report");
}

TEST_F(Slips, NoOutputReplacesAnInputEvenAnEmptyOne) {
  write("sale.toml", "");
  std::filesystem::create_symlink("sale.toml", folder / "link");
  expect_refusal("run sale.toml --junit ./sale.toml", "it is an input of this run");
  expect_refusal("check sale.toml --junit link", "it is an input of this check");
  EXPECT_EQ(read("sale.toml"), "");
}

TEST_F(Slips, ATraceThatStillFailsIsNotReplacedByItsOwnRerun) {
  find_bug("row-count-ignored", "no-double-hold");
  const auto saved_from = [&](const std::string& trace) {
    return text_at(lastseat("run --json --property no-double-hold --from " + trace).json(),
                   "/failures/0/trace");
  };
  const std::string first = saved_from("bug.trace");
  const std::string before = read(first);
  EXPECT_NE(saved_from(first), first);
  EXPECT_EQ(read(first), before);
}

TEST_F(Slips, AnEarlierOutputOrAnEmptyFileIsReplaced) {
  write("j.xml", "");
  for (const std::string seeds : {"5", "6"}) {
    EXPECT_EQ(lastseat("run --junit j.xml --seeds " + seeds).exit_code, 0);
    EXPECT_THAT(read("j.xml"), HasSubstr(seeds + " seeds"));
  }
}

TEST_F(Slips, StandardOutputIsAddedToWhereverItLeads) {
  for (const std::string redirection : {">> log", "| cat >> log"}) {
    write("log", "earlier\n");
    shell("lastseat run --seeds 5 --junit /dev/stdout " + redirection);
    EXPECT_THAT(read("log"), StartsWith("earlier\nHOLDS"));
    EXPECT_EQ(shell("grep -c '<testsuites' log").out, "1\n");
  }
}

TEST_F(Slips, ACommandThatIsRefusedLeavesNoEarlierPass) {
  for (const std::string command : {"run missing.toml", "run --sedes 5", "run --seeds", "rnu",
                                    "check --faults crsh", "drive"}) {
    leave_a_pass();
    EXPECT_EQ(lastseat(command + " --junit j.xml").exit_code, 2) << command;
    EXPECT_EQ(verdict_in(), "inconclusive") << command;
    EXPECT_THAT(read("j.xml"), HasSubstr(R"(errors="1")")) << command;
  }
}

TEST_F(Slips, OnlyTheResultsThatTheRefusedCommandWouldWriteAreWithdrawn) {
  leave_a_pass();
  for (const std::string command :
       {"replay missing", "audit missing", "sql missing", "merge x", "run --out=shard --seeds 0"}) {
    leave_a_pass("shard");
    EXPECT_EQ(lastseat(command + " --junit=j.xml").exit_code, 2) << command;
    EXPECT_THAT(read("j.xml"), HasSubstr(R"(errors="1")")) << command;
    EXPECT_EQ(verdict_in("shard"), command.starts_with("run") ? "inconclusive" : "holds");
  }
  expect_refusal("merge shard", "this shard has no result: --seeds: expected a whole number");
  EXPECT_EQ(lastseat("run --help").exit_code, 0);
  EXPECT_EQ(verdict_in(), "holds");
}

TEST_F(Slips, RunningOutOfMemoryIsLastseatsOwnFailure) {
  const std::string limit = "ulimit -v 200000; ";
  if (shell(limit + "lastseat --version").exit_code != 0)
    GTEST_SKIP() << "a sanitizer cannot start with so little address space";
  write("big.spec",
        "setup { CREATE TABLE t (s text) } session a step fill {"
        " INSERT INTO t SELECT repeat('x', 10000) FROM generate_series(1, 200000) }");
  for (const std::string command :
       {"sql big.spec --never 'SELECT 1'", "audit /dev/zero",
        "run --seeds 1 --set sale.seats=10000 --set buyers.count=100000",
        "run --seeds 1000 --jobs 1000"}) {
    leave_a_pass();
    const Ran ran = shell((limit + "lastseat ").append(command).append(" --junit j.xml"));
    EXPECT_EQ(ran.exit_code, 4) << command;
    EXPECT_EQ(ran.out, "") << command;
    EXPECT_THAT(ran.err, HasSubstr("out of memory")) << command;
    EXPECT_THAT(read("j.xml"), HasSubstr("<error")) << command;
  }
}

}  // namespace
}  // namespace lastseat::cli

#include "cli/commands/commands.hpp"
#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;
using ListCommand = Program;
using Help = Program;

TEST_F(ListCommand, NamesScenariosPartsPropertiesAndFaults) {
  const Ran ran = lastseat("list");
  for (const char* name : {"read-then-write", "hold=atomic", "no-double-sale", "clock-skew"}) {
    EXPECT_THAT(ran.out, HasSubstr(std::string("\n  ") + name + " "));
  }
  const auto listed = lastseat("list read-then-write --json").json();
  EXPECT_EQ(text_at(listed, "/scenarios/0/expect/0"), "no-double-sale");
  EXPECT_EQ(text_at(listed, "/scenarios/0/mend/0"), "design.hold=atomic");
}

TEST_F(ListCommand, APrintedScenarioRunsAsTheOriginalDoes) {
  const Ran copy =
      shell("lastseat list redis > copy.toml && lastseat run copy.toml --seeds 5 --json");
  EXPECT_EQ(copy.json().at("digest"), lastseat("run redis --seeds 5 --json").json().at("digest"));
}

TEST_F(ListCommand, APrintedScenarioSaysWhatAnyMeans) {
  const Ran ran = lastseat("list default");
  EXPECT_THAT(ran.out, HasSubstr(R"(draws its own value for a key that is "any")"));
  EXPECT_THAT(ran.out, HasSubstr("\nmax_group = \"any\"\n"));
}

TEST_F(Help, EveryCommandHasExamples) {
  const std::string overview = lastseat("--help").out;
  for (const Command& command : all_commands()) {
    const std::string name(command.name);
    const Ran ran = lastseat(name + " --help");
    EXPECT_EQ(ran.exit_code, 0) << name;
    EXPECT_THAT(ran.out, testing::ContainsRegex("Examples:\n.*lastseat " + name)) << name;
    EXPECT_THAT(overview, HasSubstr("\n  " + name + " "));
  }
}

}  // namespace
}  // namespace lastseat::cli

#include "tests/cli/program.hpp"

namespace lastseat::cli {
namespace {

using testing::HasSubstr;

class SqlCommand : public Program {
 protected:
  SqlCommand() { std::filesystem::copy_file("docs/examples/race.spec", folder / "race.spec"); }

  const std::string never =
      " --never 'SELECT seat FROM bookings GROUP BY seat HAVING count(*) > 1'";
};

TEST_F(SqlCommand, FindsTheDoubleBookingOfTheDocsAndPassesItsMend) {
  const Ran found = lastseat("sql race.spec --json --junit out.xml" + never);
  EXPECT_EQ(found.exit_code, 1);
  EXPECT_EQ(found.json().at("schedules"), 14);
  EXPECT_EQ(found.json().at("violations"), 12);
  EXPECT_THAT(read("out.xml"), HasSubstr("<failure"));
  EXPECT_EQ(
      shell("sed 's/NOT sold;/NOT sold FOR UPDATE;/' race.spec | lastseat sql /dev/stdin" + never)
          .exit_code,
      0);
}

TEST_F(SqlCommand, IsInconclusiveIfTheStepsCouldNotHaveBrokenAnything) {
  const Ran misspelt =
      shell("sed 's/NOT sold;/NOT solt;/' race.spec | lastseat sql /dev/stdin" + never);
  EXPECT_EQ(misspelt.exit_code, 3);
  EXPECT_THAT(misspelt.out, HasSubstr(R"(column "solt" does not exist)"));
  EXPECT_EQ(
      shell("grep -v -e COMMIT -e UPDATE race.spec | lastseat sql /dev/stdin" + never).exit_code,
      3);
}

TEST_F(SqlCommand, RefusesUnsupportedSqlAndABadQuery) {
  write("strict.spec",
        "\xef\xbb\xbfsession s\r\nstep x { BEGIN ISOLATION LEVEL SERIALIZABLE; }\r\n");
  expect_refusal("sql strict.spec", "strict.spec:2: SERIALIZABLE is not supported");
  expect_refusal("sql race.spec --never 'SELECT * FROM tickets'",
                 R"(--never: relation "tickets" does not exist)");
  expect_refusal("sql race.spec --never 'DELETE FROM bookings'", "one statement that returns rows");
  expect_refusal("sql race.spec --json", "--never");
}

}  // namespace
}  // namespace lastseat::cli

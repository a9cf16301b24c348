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

TEST_F(SqlCommand, IsInconclusiveIfASlipLeftTheRaceUntried) {
  for (const auto& [edit, reason] : std::vector<std::pair<std::string, std::string>>{
           {"$a permutation ann_books ann_marks ann_commits bob_books bob_marks bob_commits",
            "only the spec's permutation lines were run"},
           {"s/SELECT id, .bob. FROM.*sold/VALUES (2, NULL)/",
            "step bob_books fails in every schedule: insert or update"},
           {"s/COMMIT/ROLLBACK/", "no schedule commits a change to any row"},
           {"/INSERT INTO seats/d", "no schedule commits a change to any row"},
           {"s/NOT sold/sold/; s/sold = true/sold = false/", "to a table that the query reads"},
           {"/session bob/,$d", "only one session"}}) {
    const Ran ran =
        shell("sed " + traces::shell_word(edit) + " race.spec | lastseat sql /dev/stdin" + never);
    EXPECT_EQ(ran.exit_code, 3) << edit;
    EXPECT_THAT(ran.out, HasSubstr(reason));
  }
}

TEST_F(SqlCommand, APermutationLineThatBreaksTheQueryIsStillAViolation) {
  write("one.spec",
        read("race.spec") +
            "permutation ann_books bob_books ann_marks ann_commits bob_marks bob_commits");
  EXPECT_EQ(lastseat("sql one.spec" + never).exit_code, 1);
}

TEST_F(SqlCommand, SessionsOfOneStepPassOnlyIfOverlappingThemWouldChangeNothing) {
  const auto race = [&](const std::string& key, const std::string& sql) {
    write("one.spec", "setup { CREATE TABLE bookings (seat int " + key + ") }\n" +
                          "session ann step a { " + sql + " } session bob step b { " + sql + " }");
    return lastseat("sql one.spec" + never).exit_code;
  };
  const std::string book =
      "INSERT INTO bookings SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM bookings)";
  EXPECT_EQ(race("", book), 3);
  EXPECT_EQ(race("", "BEGIN; " + book + "; COMMIT"), 3);
  // Whoever comes second fails, but each step succeeds in some schedule.
  EXPECT_EQ(race("UNIQUE", "INSERT INTO bookings VALUES (1)"), 0);
}

TEST_F(SqlCommand, RefusesUnsupportedSqlAndABadQuery) {
  write("strict.spec", "\xef\xbb\xbfsession s\r\nstep x { LOCK TABLE t; }\r\n");
  expect_refusal("sql strict.spec", "strict.spec:2: LOCK TABLE is not supported");
  write("many.spec",
        "setup { CREATE TABLE t (a money,\nb inet, n int); }\n"
        "session s step x { SELECT avg(n), a + 1,\nmd5('x') FROM t; SET search_path = p; }");
  expect_refusal(
      "sql many.spec",
      "many.spec:1: the type money is not supported\nmany.spec:2: the type inet is not supported\n"
      "many.spec:3: the function avg() is not supported\nmany.spec:4: setting search_path to p is "
      "not supported\n"
      "many.spec:4: the function md5() is not supported\n");
  write("brace.spec", "session s\nstep x { SELECT '{\"a\": 1}'::jsonb; }");
  expect_refusal("sql brace.spec", "brace.spec:2: a } ends the block even inside a string");
  expect_refusal("sql race.spec --never 'SELECT * FROM tickets'",
                 R"(--never: relation "tickets" does not exist)");
  expect_refusal("sql race.spec --never 'DELETE FROM bookings'", "one statement that returns rows");
  expect_refusal("sql race.spec --json", "--never");
}

}  // namespace
}  // namespace lastseat::cli

#include "sim/linked/sql/isolation/run.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

namespace lastseat::sim::sql::isolation {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string output_of(const std::string& spec) { return run_spec(read_spec(spec)).output; }

std::string refusal_of(const std::string& spec) {
  try {
    return "ran: " + output_of(spec);
  } catch (const SpecError& error) {
    return std::to_string(error.line()) + ": " + error.what();
  }
}

std::string times(std::size_t count, const std::string& text) {
  std::string all;
  for (std::size_t made = 0; made < count; ++made) all += text;
  return all;
}

const std::string two_writers = R"(
  setup { CREATE TABLE t (n int); INSERT INTO t VALUES (0) }
  teardown { DROP TABLE t }
  session a setup { BEGIN } step a1 { UPDATE t SET n = n + 1 } step a2 { COMMIT }
  session b setup { BEGIN } step b1 { UPDATE t SET n = n * 2 } step b2 { COMMIT }
)";

// Each .out file was printed by PostgreSQL 15's isolationtester.
TEST(SqlSpecs, PrintWhatPostgresPrints) {
  int compared = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator("tests/sim/linked/sql/isolation/specs")) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".spec") continue;
    const std::string output = output_of(contents_of(path));
    EXPECT_EQ(output, contents_of(path.replace_extension(".out"))) << path;
    ++compared;
  }
  EXPECT_GE(compared, 18);
}

TEST(SqlSpecs, ReadTheSameWithCrlf) {
  std::string crlf;
  const std::string spec = "session s\nstep x { SELECT 1,\n 'a\nb'\n}\n# The end.\n";
  for (const char letter : spec) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(output_of(crlf), output_of(spec));
}

TEST(SqlSpecs, WithoutPermutationsRunOnlyTheOrdersThatCanHappen) {
  const std::string output = output_of(two_writers);
  for (const auto* order : {"a1 a2 b1 b2", "a1 b1 a2 b2", "b1 a1 b2 a2", "b1 b2 a1 a2"}) {
    EXPECT_THAT(output, HasSubstr(order));
  }
  EXPECT_THAT(output, Not(HasSubstr("a1 b1 b2 a2")));
  EXPECT_THAT(output, Not(HasSubstr("b1 a1 a2 b2")));
}

TEST(SqlSpecs, CancelAStepThatAGivenPermutationLeavesBlocked) {
  EXPECT_THAT(output_of(two_writers + "permutation a1 b1 b2 a2"),
              HasSubstr("isolationtester: canceling step b1 after 300 seconds\n"
                        "step b1: <... completed>\n"
                        "ERROR:  canceling statement due to user request\nstep b2: COMMIT\n"));
}

TEST(SqlSpecs, NameTheLineOfAMistake) {
  EXPECT_EQ(refusal_of(""), R"(1: expected "session", but found the end of the file)");
  EXPECT_EQ(refusal_of("session s\nstep x { SELECT 1"), "2: this { is never closed");
  EXPECT_EQ(refusal_of("session s\nstep x {}\nstep x {}"),
            R"(3: there is already a step named "x")");
  EXPECT_EQ(refusal_of("session s step x {}\npermutation y"), R"(2: there is no step named "y")");
  EXPECT_EQ(refusal_of("\nsetup { SELECT 1/0 } session s step x {}"),
            "2: setup failed: division by zero");
  EXPECT_THAT(refusal_of(two_writers + "permutation a1(b1 notices 1) a2"),
              HasSubstr("never satisfied"));
}

TEST(SqlSpecs, RefuseWhatIsNotModelledByNameAndLine) {
  const std::pair<std::string, std::string> refused[] = {
      {"BEGIN ISOLATION LEVEL READ UNCOMMITTED", "READ UNCOMMITTED"},
      {"COMMENT ON TABLE t IS 'x'", "the SQL at \"COMMENT ON TABLE t IS 'x'\""},
      {"LOCK TABLE t", "LOCK TABLE"},
      {"SELECT avg(n) FROM t", "the function avg()"},
      {"SELECT 1e30 * 1e30", "a numeric of more than 38 digits"},
      {"SELECT xmin FROM t", "the system column xmin"},
      {"SELECT now() + interval '1 month'", "the interval '1 month'"},
      {"SELECT interval '1 day' - interval '1 hour'", "printing an interval that may count days"},
      {"SELECT DISTINCT ON (n) n FROM t", "DISTINCT ON"},
      {"WITH RECURSIVE r AS (SELECT 1) SELECT 1", "WITH RECURSIVE"},
      {"SELECT * FROM (SELECT n FROM t FOR UPDATE) s WHERE n = 1",
       "filtering a locking subquery from outside it"},
      {"CREATE TABLE u (price money)", "the type money"},
      {"SELECT int4range(1, 2) < int4range(1, 3)", "ordering values of type int4range"},
      {"SET search_path = other", "setting search_path to other"},
  };
  for (const auto& [sql, construct] : refused) {
    EXPECT_EQ(
        refusal_of("setup { CREATE TABLE t (n int) }\nsession s step x { SELECT 1;\n" + sql + " }"),
        "3: " + construct + " is not supported");
  }
}

TEST(SqlSpecs, AreRefusedPastEachLimit) {
  const auto step = [](const std::string& sql) {
    return refusal_of("session s step x {" + sql + "}");
  };
  EXPECT_THAT(refusal_of(times(max_spec_bytes + 1, " ")), HasSubstr("at most 1 MiB"));
  EXPECT_THAT(step("SELECT 1" + times(50'000, ",1")), HasSubstr("longer than 100,000 bytes"));
  EXPECT_THAT(step("SELECT 1" + times(5'001, "+1")), HasSubstr("5,000 operator characters"));
  EXPECT_THAT(step("SELECT 1" + times(4'999, "+1")), HasSubstr("nested this deeply"));
  EXPECT_THAT(step("SELECT 1" + times(14'000, " ISNULL")), HasSubstr("nested this deeply"));
  EXPECT_THAT(step("SELECT " + times(20'000, "(") + "1" + times(20'000, ")")),
              HasSubstr("not supported"));
  EXPECT_THAT(
      step("SELECT " + times(30, "(") + "now() > now()" + times(30, ") BETWEEN false AND true")),
      HasSubstr("an expression this large"));
  std::string sessions;
  for (int at = 0; at < 9; ++at) sessions += "session s step x" + std::to_string(at) + " {} ";
  EXPECT_THAT(refusal_of(sessions), HasSubstr("more than 100000 schedules"));
  EXPECT_THROW(
      run_spec(read_spec("session s step x { SELECT count(*) FROM generate_series(1, 1000) }"),
               {.max_rows = 999}),
      SpecError);
}

TEST(SqlNever, CountsTheSchedulesAfterWhichTheQueryFindsARow) {
  const NeverResult result = check_never(read_spec(two_writers), "SELECT n FROM t WHERE n = 1");
  EXPECT_EQ(result.schedules, 4);
  EXPECT_EQ(result.violations, 2);
  EXPECT_THAT(result.steps, testing::ElementsAre("b1", "a1", "b2", "a2"));
  EXPECT_EQ(check_never(read_spec(two_writers), "SELECT n FROM t WHERE n = 0").violations, 0);
}

TEST(SqlNever, TriesEachOrderOfSessionsThatWakeTogether) {
  const Spec spec = read_spec(R"(
    setup { CREATE TABLE t (id int PRIMARY KEY, winner text) }
    session a setup { BEGIN } step a1 { INSERT INTO t VALUES (1, 'a') } step a2 { ROLLBACK }
    session b step b1 { INSERT INTO t VALUES (1, 'b') }
    session c step c1 { INSERT INTO t VALUES (1, 'c') }
    permutation a1 b1 c1 a2)");
  EXPECT_EQ(check_never(spec, "SELECT 1 FROM t WHERE winner = 'b'").violations, 1);
  EXPECT_EQ(check_never(spec, "SELECT 1 FROM t WHERE winner = 'c'").violations, 1);
}

}  // namespace
}  // namespace lastseat::sim::sql::isolation

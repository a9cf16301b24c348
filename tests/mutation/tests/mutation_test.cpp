#include <gmock/gmock.h>

#include "impl/ports/sql.hpp"
#include "tests/mutation/answers.hpp"
#include "tests/mutation/excuses.hpp"
#include "tests/mutation/trial.hpp"

namespace lastseat::mutation {
namespace {

Mutant without_term(std::string_view sql, std::string_view term, const std::string& sale) {
  return {.target = impl::text_hash(sql),
          .offset = sql.rfind(term),
          .length = term.size(),
          .scenarios = {sale}};
}

TEST(Mutants, EachTermOfAConditionIsOneAndKeepsItsParameters) {
  constexpr std::string_view sql =
      "UPDATE t SET a = 1 WHERE id = $1 AND (b OR (c AND d = ' AND '))";
  std::vector<std::string_view> terms;
  for (const Span& span : where_terms(sql)) terms.push_back(sql.substr(span.offset, span.length));
  EXPECT_THAT(terms,
              testing::ElementsAre("id = $1", "(b OR (c AND d = ' AND '))", "c", "d = ' AND '"));
  const Mutant mutant = without_term(sql, "id = $1", "default");
  EXPECT_EQ(mutate(sql, {&mutant}),
            "UPDATE t SET a = 1 WHERE (id = $1 OR true) AND (b OR (c AND d = ' AND '))");
}

TEST(Mutants, APlainSweepShowsThatAStatementForgetsItsEvent) {
  constexpr std::string_view sql =
      "UPDATE counters SET available = available - $2, version = version + 1 WHERE event_id = $1";
  EXPECT_TRUE(hunt(without_term(sql, "event_id = $1", "counter"), 200));
}

TEST(Mutants, APlainSweepShowsThatAStatementForgetsItsBuyer) {
  constexpr std::string_view sql = "SELECT id FROM bookings WHERE user_id = $1 AND hold_key = $2";
  EXPECT_TRUE(hunt(without_term(sql, "user_id = $1", "default"), 200));
}

TEST(Mutants, APlainSweepCatchesEveryHarmfulWrongAnswer) {
  for (std::size_t index = 0; index < wrong_answers().size(); ++index) {
    const WrongAnswer& wrong = wrong_answers()[index];
    const Mutant mutant{.kind = Mutant::Kind::answer,
                        .target = index,
                        .place = wrong.place,
                        .what = wrong.what,
                        .scenarios = {wrong.scenario}};
    if (!excuse_for(mutant)) {
      EXPECT_TRUE(hunt(mutant, 2000)) << mutant.name();
    }
  }
}

}  // namespace
}  // namespace lastseat::mutation

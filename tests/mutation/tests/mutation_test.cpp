#include <gmock/gmock.h>

#include "impl/ports/sql.hpp"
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

TEST(Mutants, OnlyASecondEventShowsThatAStatementForgetsItsEvent) {
  constexpr std::string_view sql =
      "UPDATE counters SET available = available - $2, version = version + 1 WHERE event_id = $1";
  EXPECT_FALSE(hunt(without_term(sql, "event_id = $1", "counter"), 5));
  EXPECT_TRUE(hunt(without_term(sql, "event_id = $1", "counter+second-event"), 5));
}

TEST(Mutants, OnlySharedKeysShowThatAStatementForgetsItsBuyer) {
  constexpr std::string_view sql = "SELECT id FROM bookings WHERE user_id = $1 AND hold_key = $2";
  EXPECT_FALSE(hunt(without_term(sql, "user_id = $1", "default"), 5));
  EXPECT_TRUE(hunt(without_term(sql, "user_id = $1", "default+same-keys"), 5));
}

}  // namespace
}  // namespace lastseat::mutation

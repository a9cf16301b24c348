#include "impl/ports/sql.hpp"

#include <gtest/gtest.h>

namespace lastseat::impl {
namespace {

Site site_of(Sql sql) { return sql.site(); }

TEST(Sql, RemembersTheLineThatWroteIt) {
  EXPECT_EQ(site_of("SELECT 1").line, __LINE__);
  EXPECT_TRUE(std::string_view(site_of("SELECT 1").file).ends_with("sql_test.cpp"));
}

TEST(Result, RefusesARowOrColumnThatIsNotThere) {
  const Result result{.column_count = 1, .cells = {std::int64_t{7}}, .affected = 1};
  EXPECT_EQ(result.row().integer(0), 7);
  EXPECT_THROW(result.row(1), std::out_of_range);
  EXPECT_THROW(result.row().integer(1), std::out_of_range);
}

}  // namespace
}  // namespace lastseat::impl

#include <stdexcept>

#include <gmock/gmock.h>

#include "sim/lockstep/protocol/postgres_session.hpp"
#include "sim/lockstep/protocol/postgres_values.hpp"
#include "sim/lockstep/protocol/resp.hpp"

namespace lastseat::sim::lockstep {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::ElementsAre;
using Effect = PreparedSql::Effect;

std::string integer(std::int64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

std::string message(char type, const std::string& body = "") {
  return type + integer(std::ssize(body) + 4, 4) + body;
}

std::string one_value(const std::string& bytes) {
  return integer(1, 2) + integer(std::ssize(bytes), 4) + bytes;
}

// Parse, Bind with one binary int4, Describe, Execute and Sync. Results are asked for in binary.
std::string extended(const std::string& sql, std::int32_t parameter) {
  const std::string binary = integer(1, 2) + integer(1, 2);
  return message('P', '\0' + sql + '\0' + integer(1, 2) + integer(23, 4)) +
         message('B', "\0\0"s + binary + one_value(integer(parameter, 4)) + binary) +
         message('D', "P\0"s) + message('E', '\0' + integer(0, 4)) + message('S');
}

class Postgres : public testing::Test {
 protected:
  Postgres() {
    send(PostgresSession::startup_message("u", "d"));
    answer(message('K', integer(77, 4) + integer(0, 4)) + message('Z', "I"));
  }

  void send(std::string bytes) { ASSERT_TRUE(session.take_cycle(bytes)); }

  // A byte at a time, as the network may cut it anywhere.
  Cycle answer(const std::string& bytes) {
    std::string input;
    heard.clear();
    for (std::size_t at = 0; at < bytes.size(); ++at)
      EXPECT_EQ(session.take_reply(input += bytes[at], heard, true), at + 1 == bytes.size());
    Cycle cycle = session.cycles.front();
    session.cycles.pop_front();
    return cycle;
  }

  Cycle query(const std::string& sql, const std::string& tag, const char* status) {
    send(PostgresSession::query_message(sql));
    return answer(message('C', tag + '\0') + message('Z', status));
  }

  PostgresSession session{4};
  std::string heard;
};

TEST_F(Postgres, ACycleIsHeldUntilItsSync) {
  const std::string bytes = extended("SELECT id FROM seats WHERE id = $1", 5);
  std::string input;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    EXPECT_EQ(session.take_cycle(input += bytes[at]), at + 1 == bytes.size());
  EXPECT_EQ(session.cycles.front().bytes, bytes);
  EXPECT_EQ(session.backend, 77);
}

TEST_F(Postgres, BinaryParametersAndRowsAreReadAsText) {
  send(extended("SELECT id FROM seats WHERE id = $1 FOR UPDATE", -5));
  const std::string column = "id\0"s + integer(0, 6) + integer(20, 4) + integer(0, 8);
  const Statement statement =
      answer(message('1') + message('2') + message('T', integer(1, 2) + column) +
             message('D', one_value(integer(1LL << 40, 8))) + message('C', "SELECT 1\0"s) +
             message('Z', "T"))
          .statements.at(0);
  EXPECT_THAT(statement.parameters, ElementsAre("-5"));
  EXPECT_THAT(statement.rows, ElementsAre(ElementsAre("1099511627776")));
  EXPECT_TRUE(statement.locked && !statement.wrote && session.in_transaction);
}

TEST_F(Postgres, AfterAnErrorOnlyTheSyncIsAnswered) {
  send(extended("SELECT FROM missing WHERE id = $1", 1));
  const Cycle cycle = answer(message('E', "C42P01\0Mno such table\0\0"s) + message('Z', "I"));
  EXPECT_EQ(cycle.statements.at(0).sqlstate, "42P01");
  EXPECT_EQ(cycle.statements.at(0).message, "no such table");
}

TEST_F(Postgres, AnUpdateOfNoRowsNeitherWritesNorLocks) {
  const Statement none = query("UPDATE seats SET a = 'x'", "UPDATE 0", "T").statements.at(0);
  const Statement some = query("UPDATE seats SET a = 'y'", "UPDATE 2", "T").statements.at(0);
  EXPECT_FALSE(none.wrote || none.locked);
  EXPECT_TRUE(some.wrote && some.locked);
  EXPECT_EQ(none.sql->shape, some.sql->shape);
  EXPECT_THAT(some.parameters, ElementsAre("y"));
}

TEST_F(Postgres, OnlyTheCommitOfATransactionWithWorkIsAStep) {
  EXPECT_FALSE(query("BEGIN", "BEGIN", "T").does_work);
  EXPECT_FALSE(query("COMMIT", "COMMIT", "I").does_work);
  query("BEGIN", "BEGIN", "T");
  EXPECT_TRUE(query("DELETE FROM seats", "DELETE 1", "T").does_work);
  EXPECT_TRUE(query("COMMIT", "COMMIT", "I").does_work);
}

TEST_F(Postgres, TheClientHearsEveryNoticeButOurs) {
  send(PostgresSession::query_message("DELETE FROM seats"));
  const std::string rest =
      message('N', "C00000\0Mtheirs\0\0"s) + message('C', "DELETE 1\0"s) + message('Z', "I");
  const Cycle cycle = answer(message('N', "CLS000\0Mours\0\0"s) + rest);
  EXPECT_EQ(heard, rest);
  EXPECT_THAT(cycle.statements.at(0).row_changes, ElementsAre("ours"));
}

TEST_F(Postgres, WhatCannotBeFollowedIsRefused) {
  std::string tls = "\x16\x03\x01";
  EXPECT_THROW(PostgresSession(0).take_cycle(tls), std::invalid_argument);
  send(PostgresSession::query_message("COPY seats FROM STDIN"));
  std::string copy_in = message('G');
  EXPECT_THROW(session.take_reply(copy_in, heard, true), std::invalid_argument);
}

TEST(PreparedSql, WhatADriverSendsForItselfIsNoWork) {
  for (const char* sql : {"SET TIME ZONE 'UTC'", "SELECT 1", "select version()", "/* ping */",
                          "SELECT oid FROM pg_type", "SAVEPOINT s140_x1"})
    EXPECT_EQ(PreparedSql(sql, nullptr).effect, Effect::none) << sql;
  for (const char* sql : {"SELECT sell_seat(1)", "SELECT pg_advisory_lock(1)", "CALL sell()",
                          "SET a = 1; UPDATE seats SET b = 2", "ROLLBACK TO SAVEPOINT s140_x1"})
    EXPECT_EQ(PreparedSql(sql, nullptr).effect, Effect::work) << sql;
}

TEST(PostgresValues, TimesAreToldFromTheOpening) {
  const impl::Instant opening = std::chrono::sys_days(std::chrono::January / 1 / 2030) + 10h;
  EXPECT_EQ(shown_value("2030-01-01 10:10:00+00", opening), "10:00");
  EXPECT_EQ(shown_value("1999-01-01 10:10:00+00", opening), "1999-01-01 10:10:00+00");
  const traces::RowChange change =
      row_change_in(R"(["seats", {"id": 7, "who": null}, {"id": 7, "who": "b"}])", opening);
  EXPECT_EQ(change.row, "7");
  ASSERT_EQ(change.cells.size(), 1U);
  EXPECT_EQ(change.cells[0].column + change.cells[0].before + change.cells[0].after, "whoNULLb");
}

TEST(Resp, AFrameIsTakenOnlyWhenItIsAllThere) {
  const std::vector<std::string> words = {"SET", "a\r\nb", ""};
  const std::string bytes = resp_command(words);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    std::string part = bytes.substr(0, size);
    EXPECT_FALSE(take_frame(part)) << size;
  }
  std::string input = bytes + "PING x\r\n";
  EXPECT_EQ(take_frame(input).value().words, words);
  EXPECT_THAT(take_frame(input).value().words, ElementsAre("PING", "x"));
  EXPECT_EQ(input, "");
}

TEST(Resp, NestedRepliesOfEitherVersionAreFlattened) {
  std::string input = "%1\r\n+k\r\n*3\r\n:1\r\n$-1\r\n_\r\n-ERR no\r\n\x16\x03";
  EXPECT_THAT(take_frame(input).value().words, ElementsAre("k", "1", "nil", "nil"));
  EXPECT_TRUE(take_frame(input).value().is_error());
  EXPECT_THROW(take_frame(input), std::invalid_argument);
}

}  // namespace
}  // namespace lastseat::sim::lockstep

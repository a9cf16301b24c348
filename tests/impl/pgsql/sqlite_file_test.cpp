#include "impl/pgsql/sqlite_file.hpp"

#include <filesystem>
#include <string>

#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/sim/linked/sql/fixture.hpp"

namespace lastseat::impl::pgsql {
namespace {

using namespace std::chrono_literals;

// The simulated database stands in for PostgreSQL, with which it is itself compared.
class SqlOnAFile : public sim::sql::SeatsDatabase {
 public:
  SqlOnAFile() { EXPECT_EQ(on(file, schema), ""); }
  ~SqlOnAFile() override { std::filesystem::remove_all(folder); }

 protected:
  static std::filesystem::path make_folder() {
    auto made =
        std::filesystem::temp_directory_path() / ("lastseat-sql-" + std::to_string(getpid()));
    std::filesystem::create_directories(made);
    return made;
  }

  SqliteFile open() const {
    return {folder / "sale.db", [] { return Instant(); }, 1ms};
  }

  static std::string on(SqliteFile& connection, std::string_view sql,
                        std::initializer_list<Value> parameters = {}) {
    return sim::sql::told(connection.execute(Sql::from_text(sql), parameters));
  }

  std::filesystem::path folder = make_folder();
  SqliteFile file = open();
};

TEST_F(SqlOnAFile, GivesTheSameAnswersAsTheSimulatedDatabase) {
  for (const auto* sql : {
           "UPDATE seats SET status = 'held', held_until = now() + $1 WHERE id = $2 RETURNING *",
           "UPDATE seats SET version = 7 WHERE id IN (SELECT id FROM seats WHERE status = 'free' "
           "ORDER BY id DESC LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING code",
           "INSERT INTO bookings (seat_id, buyer) SELECT id, 'it''s ' || code FROM seats ORDER BY "
           "id RETURNING *",
           "UPDATE bookings b SET sold = true FROM seats s WHERE s.id = b.seat_id AND s.status = "
           "'held' RETURNING b.id",
           "INSERT INTO bookings (seat_id, sold) VALUES ($2, true) ON CONFLICT (seat_id) WHERE "
           "sold DO UPDATE SET buyer = bookings.buyer || excluded.seat_id RETURNING buyer",
           "INSERT INTO seats (code) VALUES ('A1'), ('B1') ON CONFLICT DO NOTHING RETURNING id",
           "SELECT code, held_until FROM seats ORDER BY held_until, code DESC",
           "SELECT s.id, count(b.id), bool_or(sold) FROM seats s LEFT JOIN bookings b ON seat_id = "
           "s.id GROUP BY s.id ORDER BY 1",
           "SELECT (SELECT id FROM seats)",
           "SELECT 1 / version FROM seats",
           "SELECT code FROM seats WHERE code LIKE 'a%'",
           "UPDATE seats SET version = -1",
           "UPDATE seats SET code = code || 'long'",
           "UPDATE seats SET code = 'A1'",
           "DELETE FROM seats WHERE id = 1",
           "DELETE FROM bookings b USING seats s WHERE s.id = b.seat_id AND s.version = 7 "
           "RETURNING b.id",
           "ALTER TABLE seats ADD COLUMN price int NOT NULL DEFAULT 50 CHECK (price > 0)",
           "BEGIN; SET LOCAL lock_timeout = '1s'; SELECT pg_advisory_xact_lock(1); UPDATE seats "
           "SET price = 0",
           "SELECT 1",
           "COMMIT",
           "SELECT sum(price), max(id) FROM seats",
       }) {
    EXPECT_EQ(on(file, sql, {Duration(10min), 2}), run(a, sql, {Duration(10min), 2})) << sql;
  }
}

TEST_F(SqlOnAFile, AnotherConnectionLearnsTheSchemaAndWaitsItsTurn) {
  SqliteFile other = open();
  on(file, "CREATE TABLE flags (up boolean); INSERT INTO flags VALUES (true)");
  on(file, "BEGIN; CREATE TABLE undone (n int)");
  EXPECT_EQ(on(other, "SELECT up FROM flags FOR UPDATE"), "t");
  EXPECT_EQ(on(other, "DELETE FROM flags"), "55P03");
  on(file, "ROLLBACK");
  EXPECT_EQ(on(file, "SELECT n FROM undone"), "42P01");
  EXPECT_EQ(other.execute("DELETE FROM flags").row_count(), 1);
}

TEST_F(SqlOnAFile, TellsReadsFromWritesAndRefusesWhatItCannotDo) {
  EXPECT_TRUE(file.only_reads("SELECT id FROM seats FOR UPDATE"));
  EXPECT_FALSE(file.only_reads("SELECT nextval('seats_id_seq')"));
  EXPECT_FALSE(file.only_reads("DELETE FROM seats"));
  EXPECT_THROW(on(file, "WITH gone AS (DELETE FROM seats) SELECT 1"), UnsupportedSql);
  EXPECT_THROW(on(file, "SELECT pg_advisory_lock(1)"), UnsupportedSql);
}

}  // namespace
}  // namespace lastseat::impl::pgsql

#include <vector>

#include "tests/sim/linked/sql/fixture.hpp"

namespace lastseat::sim::sql {
namespace {

using namespace std::chrono_literals;
using SqlEngine = SeatsDatabase;

TEST_F(SqlEngine, ParametersTakeTheirTypesFromTheirValues) {
  const auto* hold =
      "UPDATE seats SET status = 'held', held_until = now() + $1 WHERE code = $2 RETURNING "
      "held_until";
  EXPECT_EQ(run(a, hold, {impl::Duration(10min), "A2"}), "1970-01-01 00:10:00");
  EXPECT_EQ(run(a, hold, {impl::Value(), "A3"}), "");
  EXPECT_EQ(run(a, "SELECT id FROM seats WHERE status = 'held' AND held_until <= $1",
                {impl::Instant(10min)}),
            "2");
}

TEST_F(SqlEngine, JoinsAggregatesAndSubqueriesSeeTheSessionsSnapshot) {
  run(a, "BEGIN; INSERT INTO bookings (seat_id, buyer) VALUES (1, 'x'), (1, 'y'), (3, 'x')");
  const auto* counts =
      "SELECT code, count(b.id) FROM seats s LEFT JOIN bookings b ON b.seat_id = s.id GROUP BY "
      "s.id ORDER BY 2 DESC, 1";
  EXPECT_EQ(run(a, counts), "A1,2 A3,1 A2,0");
  EXPECT_EQ(run(b, counts), "A1,0 A2,0 A3,0");
  EXPECT_EQ(run(a,
                "SELECT code FROM bookings JOIN seats ON seats.id = seat_id WHERE buyer = $1 ORDER "
                "BY code DESC",
                {"x"}),
            "A3 A1");
  EXPECT_EQ(
      run(a,
          "SELECT id FROM seats s WHERE NOT EXISTS (SELECT 1 FROM bookings WHERE seat_id = s.id)"),
      "2");
  EXPECT_EQ(run(a, "SELECT min(id), max(id) + 1 FROM seats WHERE id < 3"), "1,3");
}

TEST_F(SqlEngine, AWaitingUpdateTestsItsConditionOnTheWinnersRow) {
  const auto* take =
      "UPDATE seats SET status = 'held' WHERE id = 1 AND status = 'free' RETURNING id";
  run(a, "BEGIN");
  EXPECT_EQ(run(a, take), "1");
  EXPECT_TRUE(engine.holds_row_locks(a));
  EXPECT_EQ(run(b, take), "waits");
  EXPECT_EQ(engine.blockers(b), std::vector{a});
  run(a, "COMMIT");
  EXPECT_EQ(wake(b), "");
}

TEST_F(SqlEngine, SkipLockedPassesOverRowsThatOthersHold) {
  const auto* take =
      "UPDATE seats SET status = 'held' WHERE id IN (SELECT id FROM seats WHERE status = 'free' "
      "ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED) RETURNING id";
  run(a, "BEGIN");
  EXPECT_EQ(run(a, take), "1 2");
  EXPECT_EQ(run(b, take), "3");
  EXPECT_EQ(run(b, "SELECT 1 FROM seats FOR SHARE NOWAIT"), "55P03");
}

TEST_F(SqlEngine, ConstraintsFailWithTheirSqlstates) {
  EXPECT_EQ(run(a, "INSERT INTO seats (code) VALUES ('A1')"), "23505");
  EXPECT_EQ(run(a, "INSERT INTO seats (code) VALUES (NULL)"), "23502");
  EXPECT_EQ(run(a, "INSERT INTO seats (code) VALUES ($1)", {"too long"}), "22001");
  EXPECT_EQ(run(a, "UPDATE seats SET version = version - 1"), "23514");
  EXPECT_EQ(run(a, "INSERT INTO bookings (seat_id) VALUES (9)"), "23503");
  EXPECT_EQ(run(a, "INSERT INTO bookings (seat_id) VALUES (1); DELETE FROM seats"), "23503");
  EXPECT_EQ(run(a,
                "INSERT INTO seats (code) VALUES ('A1') ON CONFLICT (code) DO UPDATE SET version = "
                "seats.version + 1 RETURNING id, version"),
            "1,1");
}

TEST_F(SqlEngine, TheFirstWaiterToCheckIsADeadlocksVictim) {
  run(a, "BEGIN; SELECT 1 FROM seats WHERE id = 1 FOR UPDATE");
  run(b, "BEGIN; SELECT pg_advisory_xact_lock(7)");
  EXPECT_EQ(run(a, "SELECT pg_advisory_xact_lock(7)"), "waits");
  EXPECT_EQ(run(b, "DELETE FROM seats WHERE id = 1 RETURNING code"), "waits");
  EXPECT_EQ(expire(a), "40P01");
  EXPECT_EQ(wake(b), "A1");
  EXPECT_EQ(run(a, "SELECT 1"), "25P02");
}

TEST_F(SqlEngine, TimeOutsEndAWaitAndAnIdleTransaction) {
  const SessionId idle = engine.connect({.idle_in_transaction_timeout = 30s});
  run(idle, "BEGIN; UPDATE seats SET version = 1");
  EXPECT_EQ(run(b, "BEGIN; SET LOCAL lock_timeout = '2s'; DELETE FROM seats"), "waits");
  EXPECT_EQ(run(c, "SELECT version FROM seats WHERE id = 3 FOR UPDATE"), "waits");
  EXPECT_EQ(expire(b), "waits");
  EXPECT_EQ(expire(b), "55P03");
  EXPECT_EQ(engine.time(), impl::Instant(2s));
  EXPECT_EQ(expire(idle), "25P03");
  EXPECT_EQ(wake(c), "0");
  EXPECT_EQ(run(idle, "COMMIT"), "08006");
}

TEST_F(SqlEngine, RestoreForgetsEverythingSinceTheCheckpoint) {
  const std::vector<std::uint64_t> names = {1, 2, 3};
  const std::uint64_t fresh = engine.state_hash(names);
  run(a, "CREATE TABLE extra (n int); INSERT INTO seats (code) VALUES ('B1')");
  run(a, "BEGIN; DELETE FROM seats");
  EXPECT_EQ(run(b, "DELETE FROM seats"), "waits");
  engine.restore();
  reconnect();
  EXPECT_EQ(engine.take_woken(), std::nullopt);
  EXPECT_EQ(engine.state_hash(names), fresh);
  EXPECT_EQ(run(a, "INSERT INTO seats (code) VALUES ('B1') RETURNING id"), "4");
  EXPECT_EQ(run(a, "SELECT n FROM extra"), "42P01");
}

TEST_F(SqlEngine, IndexesServeRangesExtremesAndLimitsWithoutScanning) {
  run(a,
      "INSERT INTO seats (code, status, held_until) SELECT n, CASE WHEN n > 990 THEN 'held' ELSE "
      "'sold' END, now() + n * interval '1 s' FROM generate_series(1, 1000) n");
  const std::pair<const char*, const char*> queries[] = {
      {"SELECT min(id), max(id) FROM seats", "1,1003"},
      {"SELECT id FROM seats WHERE id < 500 ORDER BY id DESC LIMIT 2", "499 498"},
      {"SELECT count(*) FROM seats WHERE id > 10 AND id <= 13", "3"},
      {"SELECT code FROM seats WHERE status = 'held' ORDER BY held_until LIMIT 1 FOR UPDATE",
       "991"},
      {"SELECT id FROM seats WHERE code IN ('7', '5')", "8 10"},
      {"SELECT s.code FROM seats s JOIN generate_series(1, 2) n ON s.id = n", "A1 A2"},
  };
  for (const auto& [sql, rows] : queries) {
    engine.limit_work(20);
    EXPECT_EQ(run(a, sql), rows) << sql;
  }
}

TEST_F(SqlEngine, AnOldSnapshotKeepsItsVersionsWhileOthersArePruned) {
  EXPECT_EQ(run(b, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT version FROM seats WHERE id = 1"),
            "0");
  for (int round = 0; round < 50; ++round)
    run(a, "UPDATE seats SET version = version + 1 WHERE id = 1");
  EXPECT_EQ(run(b, "SELECT version FROM seats WHERE id = 1"), "0");
  EXPECT_EQ(run(b, "DELETE FROM seats WHERE id = 1"), "40001");
  run(b, "ROLLBACK");
  const std::uint64_t after_many = engine.state_hash({});
  engine.restore();
  reconnect();
  run(a, "UPDATE seats SET version = 50 WHERE id = 1");
  EXPECT_EQ(engine.state_hash({}), after_many);
}

TEST_F(SqlEngine, AListenerHearsEachRowBeforeAndAfter) {
  struct Recorder : RowListener {
    std::string heard;
    void row_written(SessionId, std::string_view table, std::span<const std::string> columns,
                     std::span<const impl::Value> before,
                     std::span<const impl::Value> after) override {
      const auto code = [](auto row) { return row.empty() ? "" : std::get<std::string>(row[1]); };
      heard += std::string(table) + "." + columns[1] + ":" + code(before) + ">" + code(after) + " ";
    }
  } recorder;
  engine.listen(&recorder);
  run(a,
      "UPDATE seats SET code = 'B1' WHERE id = 1; DELETE FROM seats WHERE id = 2; INSERT INTO "
      "seats (code) VALUES ('C1')");
  EXPECT_EQ(recorder.heard, "seats.code:A1>B1 seats.code:A2> seats.code:>C1 ");
}

}  // namespace
}  // namespace lastseat::sim::sql

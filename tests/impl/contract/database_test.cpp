#include <optional>
#include <string>
#include <vector>

#include "tests/impl/contract/backends.hpp"

namespace lastseat::impl::contract {
namespace {

class DatabasePort : public Contract {};
// SQLite has one lock for the whole file, so these are not for it.
class RowLocks : public Contract {};

Task<std::string> name_of(Database& database, int id) {
  const Result found = co_await database.run("SELECT name FROM things WHERE id = $1", id);
  co_return found.empty() ? "nothing" : found.row().text(0);
}

Task<void> attempt_into(std::optional<Result>& outcome, Task<Result> attempt) {
  Result result = co_await std::move(attempt);
  outcome = std::move(result);
}

TEST_P(DatabasePort, EveryKindOfValueComesBackAsItWent) {
  run([](Ports ports) -> Task<void> {
    const std::vector<Value> row{std::int64_t{-9'007'199'254'740'993},
                                 std::string("Zoë's \"$1\" \\ --"), true,
                                 Instant(1'900'000'000'123'456us), Duration(-(49h + 1us))};
    co_await ports.database.run("INSERT INTO things VALUES ($1, $2, $3, $4, $5)", row[0], row[1],
                                row[2], row[3], row[4]);
    const Result back =
        co_await ports.database.run("SELECT id, name, flag, due, span FROM things WHERE id < 0");
    EXPECT_EQ(back.cells, row);
  });
}

TEST_P(DatabasePort, NullsAndComputedValuesKeepTheirTypes) {
  run([](Ports ports) -> Task<void> {
    const std::optional<Instant> never;
    co_await ports.database.run("UPDATE things SET due = $1", never);
    const Result computed = co_await ports.database.run(
        "SELECT max(due), count(*), sum(id * 5000), min(id) = 1, (now() + $1) - now() FROM things",
        36h);
    const std::vector<Value> expected{Value(), std::int64_t{2}, std::int64_t{15'000}, true,
                                      Duration(36h)};
    EXPECT_EQ(computed.cells, expected);
  });
}

TEST_P(DatabasePort, TheCountIsOfRowsWrittenOrReturned) {
  run([](Ports ports) -> Task<void> {
    const Result both = co_await ports.database.run("UPDATE things SET flag = true");
    const Result none =
        co_await ports.database.run("INSERT INTO things (id) VALUES (1) ON CONFLICT DO NOTHING");
    const Result one =
        co_await ports.database.run("DELETE FROM things WHERE id = 2 RETURNING name");
    const Result left = co_await ports.database.run("SELECT id FROM things");
    EXPECT_EQ(both.row_count(), 2);
    EXPECT_TRUE(none.empty());
    EXPECT_EQ(one.row().text(0), "two");
    EXPECT_EQ(left.row_count(), 1);
  });
}

TEST_P(DatabasePort, AWriteIsSeenOnlyOnceItIsCommitted) {
  run([](Ports ports) -> Task<void> {
    Transaction tx = co_await ports.database.begin();
    co_await tx.run("UPDATE things SET name = 'uno' WHERE id = 1");
    const std::string before = co_await name_of(ports.database, 1);
    co_await tx.commit();
    const std::string after = co_await name_of(ports.database, 1);
    EXPECT_EQ(before + " " + after, "one uno");
  });
}

TEST_P(DatabasePort, ADroppedTransactionIsRolledBackAndItsConnectionServesAgain) {
  run([](Ports ports) -> Task<void> {
    for (int round = 0; round < 20; ++round) {
      Transaction tx = co_await ports.database.begin();
      co_await tx.run("INSERT INTO things (id, name) VALUES (3, 'three')");
    }
    const std::string third = co_await name_of(ports.database, 3);
    EXPECT_EQ(third, "nothing");
  });
}

TEST_P(DatabasePort, AUniqueViolationIsReportedOrThrownAsAsked) {
  run([](Ports ports) -> Task<void> {
    constexpr Sql twin = "INSERT INTO things (id, name) VALUES (3, 'one')";
    const Result reported = co_await ports.database.attempt(twin);
    EXPECT_TRUE(reported.failed_with(sqlstate::unique_violation));
    try {
      co_await ports.database.run(twin);
      ADD_FAILURE() << "nothing was thrown";
    } catch (const SqlError& error) {
      EXPECT_EQ(error.sqlstate(), sqlstate::unique_violation);
    }
  });
}

TEST_P(DatabasePort, AConditionalUpdateWaitsForItsRivalAndThenLoses) {
  run([](Ports ports) -> Task<void> {
    constexpr Sql take = "UPDATE things SET flag = true WHERE id = 1 AND flag IS NULL";
    Transaction tx = co_await ports.database.begin();
    co_await tx.run(take);
    std::optional<Result> rival;
    ports.runtime.spawn("rival", attempt_into(rival, ports.database.attempt(take)));
    co_await ports.runtime.sleep(50ms);
    EXPECT_FALSE(rival);
    co_await tx.commit();
    co_await until(ports.runtime, [&] { return rival.has_value(); });
    EXPECT_FALSE(rival->failure);
    EXPECT_EQ(rival->row_count(), 0);
  });
}

TEST_P(DatabasePort, NowStandsStillWithinATransaction) {
  run([](Ports ports) -> Task<void> {
    Transaction tx = co_await ports.database.begin();
    const Result first = co_await tx.run("SELECT now()");
    co_await ports.runtime.sleep(10ms);
    const Result second = co_await tx.run("SELECT now()");
    const Result outside = co_await ports.database.run("SELECT now()");
    EXPECT_EQ(second.cells, first.cells);
    EXPECT_GE(outside.row().instant(0) - first.row().instant(0), 9ms);
  });
}

Task<void> count_one(Database& database, int& done) {
  Transaction tx = co_await database.begin();
  const Result read = co_await tx.run("SELECT span FROM things WHERE id = 1 FOR UPDATE");
  const Duration so_far = read.row().is_null(0) ? 0s : read.row().duration(0);
  co_await tx.run("UPDATE things SET span = $1 WHERE id = 1", so_far + 1s);
  co_await tx.commit();
  ++done;
}

TEST_P(DatabasePort, MoreTasksThanConnectionsQueueAndLoseNoUpdate) {
  run([](Ports ports) -> Task<void> {
    int done = 0;
    Transaction first = co_await ports.database.begin();
    co_await first.run("UPDATE things SET flag = true WHERE id = 1");
    for (int task = 0; task < 20; ++task)
      ports.runtime.spawn("count", count_one(ports.database, done));
    co_await until(ports.runtime, [&] { return ports.database.queue_length() >= 13; });
    co_await first.commit();
    co_await until(ports.runtime, [&] { return done == 20; });
    const Result total = co_await ports.database.run("SELECT span FROM things WHERE id = 1");
    EXPECT_EQ(total.row().duration(0), 20s);
  });
}

TEST_P(RowLocks, AWaitEndsAtTheLockTimeOut) {
  run([](Ports ports) -> Task<void> {
    Transaction tx = co_await ports.database.begin();
    co_await tx.run("SELECT id FROM things WHERE id = 1 FOR UPDATE");
    const Result other =
        co_await ports.database.run("SELECT id FROM things FOR UPDATE SKIP LOCKED");
    EXPECT_EQ(other.cells, std::vector<Value>{std::int64_t{2}});
    const Instant start = ports.runtime.now();
    const Result waited = co_await ports.database.attempt("DELETE FROM things WHERE id = 1");
    EXPECT_TRUE(waited.failed_with(sqlstate::lock_not_available));
    EXPECT_GE(ports.runtime.now() - start, Database::lock_timeout);
  });
}

TEST_P(RowLocks, ADeadlockFailsOneTransactionWhichThenRefusesEverything) {
  run([](Ports ports) -> Task<void> {
    constexpr Sql touch = "UPDATE things SET flag = true WHERE id = $1";
    Transaction left = co_await ports.database.begin();
    Transaction right = co_await ports.database.begin();
    co_await left.run(touch, 1);
    co_await right.run(touch, 2);
    std::optional<Result> of_left;
    ports.runtime.spawn("left", attempt_into(of_left, left.attempt(touch, 2)));
    const Result of_right = co_await right.attempt(touch, 1);
    co_await until(ports.runtime, [&] { return of_left.has_value(); });
    const bool left_lost = of_left->failed_with(sqlstate::deadlock_detected);
    EXPECT_NE(of_right.failed_with(sqlstate::deadlock_detected), left_lost);
    Transaction& victim = left_lost ? left : right;
    const Result after = co_await victim.attempt("SELECT 1");
    EXPECT_TRUE(after.failed_with("25P02"));
  });
}

INSTANTIATE_TEST_SUITE_P(On, DatabasePort, testing::Values(simulated(), sqlite(), real()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(On, RowLocks, testing::Values(simulated(), real()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lastseat::impl::contract

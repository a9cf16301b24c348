#include <array>
#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <utility>

#include <gtest/gtest.h>
#include <sqlite3.h>

#include "impl/adapters/databases.hpp"
#include "impl/pgsql/sqlite_file.hpp"
#include "tests/impl/server/scratch.hpp"

namespace lastseat::impl::live {
namespace {

TEST(LiveSqlite, WaitsForAnotherServerThatIsCreatingTheFile) {
  const Scratch folder;
  sqlite3* other = nullptr;
  ASSERT_EQ(sqlite3_open((folder / "sale.db").c_str(), &other), SQLITE_OK);
  ASSERT_EQ(sqlite3_exec(other, "BEGIN IMMEDIATE", {}, {}, {}), SQLITE_OK);
  const std::jthread finishing([other] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    sqlite3_close(other);
  });
  EventLoop loop;
  EXPECT_NO_THROW(open_sqlite(loop, folder / "sale.db"));
}

// While it lives, SQLite's writes to a database file go past it. In WAL mode only a checkpoint
// makes those, and at each one it asks whether another connection could write too.
class CheckpointWatch {
 public:
  CheckpointWatch() {
    watching_ = *real;
    watching_.zName = "watching";
    watching_.xOpen = open;
    sqlite3_vfs_register(&watching_, /*makeDflt=*/1);
  }
  ~CheckpointWatch() {
    sqlite3_vfs_unregister(&watching_);
    sqlite3_vfs_register(real, /*makeDflt=*/1);
  }

  static inline sqlite3* rival = nullptr;
  static inline int guarded = 0;
  static inline int unguarded = 0;

 private:
  static int open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out) {
    const int status = real->xOpen(real, name, file, flags, out);
    if (status != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return status;
    real_methods = file->pMethods;
    methods = *real_methods;
    methods.xWrite = write;
    file->pMethods = &methods;
    return status;
  }

  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    if (rival != nullptr) {
      const int status = sqlite3_exec(rival, "BEGIN IMMEDIATE; ROLLBACK", {}, {}, {});
      ++(status == SQLITE_BUSY ? guarded : unguarded);
    }
    return real_methods->xWrite(file, bytes, size, offset);
  }

  static inline sqlite3_vfs* const real = sqlite3_vfs_find(nullptr);
  static inline const sqlite3_io_methods* real_methods = nullptr;
  static inline sqlite3_io_methods methods{};
  sqlite3_vfs watching_{};
};

TEST(LiveSqlite, NobodyCanWriteDuringACheckpointAndTheLogStaysShort) {
  const Scratch folder;
  const CheckpointWatch watch;
  pgsql::SqliteFile file(folder / "sale.db", wall_clock, std::chrono::seconds(1));
  file.execute("CREATE TABLE notes (note text)");
  ASSERT_EQ(sqlite3_open((folder / "sale.db").c_str(), &CheckpointWatch::rival), SQLITE_OK);
  const std::array<Value, 1> megabyte{std::string(1'000'000, 'x')};
  for (int note = 0; note < 16; ++note) {
    EXPECT_FALSE(file.execute("INSERT INTO notes VALUES ($1)", megabyte).failure);
  }
  sqlite3_close(std::exchange(CheckpointWatch::rival, nullptr));
  EXPECT_GT(CheckpointWatch::guarded, 0);
  EXPECT_EQ(CheckpointWatch::unguarded, 0);
  EXPECT_LT(std::filesystem::file_size(folder / "sale.db-wal"), 8'000'000);
}

}  // namespace
}  // namespace lastseat::impl::live

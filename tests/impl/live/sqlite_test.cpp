#include <chrono>
#include <thread>

#include <gtest/gtest.h>
#include <sqlite3.h>

#include "impl/live/adapters/databases.hpp"
#include "tests/impl/live/scratch.hpp"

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

}  // namespace
}  // namespace lastseat::impl::live

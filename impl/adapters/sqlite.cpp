#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "impl/adapters/databases.hpp"
#include "impl/adapters/gate.hpp"
#include "impl/adapters/worker.hpp"
#include "impl/pgsql/sqlite_file.hpp"

namespace lastseat::impl::live {

namespace {

// SQLite has one writer at a time, so transactions queue here for one connection. A lone SELECT
// goes to a second, so that a read never waits for another request's fsync.
class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(EventLoop& loop, const std::string& path)
      : writer_(loop, path), reader_(loop, path) {}

  std::size_t queue_length() override { return turn_.waiting(); }

  Task<Result> execute(Lease* lease, Statement statement) override {
    const bool reads = lease == nullptr && statement.sql.text().starts_with("SELECT");
    BorrowedLease borrowed{*this};
    if (Lease& held = lease != nullptr ? *lease : borrowed.lease; !reads && held == Lease{}) {
      const bool entered = co_await turn_.enter(connection_patience);
      if (!entered) throw Unavailable("SQLite: the queue to write is too long");
      held = Lease{1};
    }
    Connection& connection = reads ? reader_ : writer_;
    Result result;
    co_await connection.worker.run(
        [&] { result = connection.file.execute(statement.sql, statement.parameters); });
    log_and_throw_if_failed(result, statement);
    co_return result;
  }

  // The worker keeps order, so the next transaction need not wait for the rollback.
  void release(Lease /*lease*/, bool abandoned) noexcept override {
    if (abandoned) {
      writer_.worker.start([this] {
        if (writer_.file.in_transaction()) writer_.file.execute("ROLLBACK");
      });
    }
    turn_.leave();
  }

 private:
  struct Connection {
    Connection(EventLoop& loop, const std::string& path)
        : file(path, wall_clock, lock_timeout), worker(loop) {}

    pgsql::SqliteFile file;
    Worker worker;
  };

  Gate turn_{1};
  Connection writer_;
  Connection reader_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(EventLoop& loop, const std::string& path) {
  // SQLite gives its log the file's own permissions, and reports any failure to create the file.
  const int created = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (created >= 0) close(created);
  auto database = std::make_unique<SqliteDatabase>(loop, path);

  // An earlier release let everybody read these. What a group may do is the owner's choice.
  namespace fs = std::filesystem;
  std::error_code ignored;
  const std::string file = fs::canonical(path, ignored);
  for (const char* suffix : {"", "-wal", "-shm"}) {
    fs::permissions(file + suffix, fs::perms::others_all, fs::perm_options::remove, ignored);
  }
  return database;
}

}  // namespace lastseat::impl::live

#include <array>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <utility>

#include "impl/pgsql/sqlite_file.hpp"
#include "sim/linked/sql/engine.hpp"

namespace {

using namespace lastseat;

constexpr impl::Sql schema =
    "CREATE TABLE s (id serial PRIMARY KEY, c varchar(4) UNIQUE, n int CHECK (n >= 0), t "
    "timestamptz);"
    "CREATE TABLE b (id bigserial, s int REFERENCES s ON DELETE CASCADE, k boolean, u uuid, d "
    "interval);"
    "CREATE UNIQUE INDEX ON b (s) WHERE k;"
    "INSERT INTO s (c, n, t) VALUES ('a', 1, now()), ('b', 0, NULL), (NULL, NULL, NULL);"
    "INSERT INTO b (s, k) VALUES (1, true), (1, false)";

template <typename Call>
void unless_refused(Call call) {
  try {
    call();
  } catch (const impl::UnsupportedSql&) {
    return;
  }
}

}  // namespace

// Each line goes to the simulated database, from two sessions in turn, and to a SQLite file. Any
// exception but a refusal is a bug.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::array<impl::Value, 4> parameters = {1, "a", impl::Duration(5), impl::Value()};
  sim::sql::Engine engine(size % 2 == 0 ? sim::sql::RowOrder::key : sim::sql::RowOrder::heap);
  const std::array sessions = {engine.connect(), engine.connect()};
  engine.execute(sessions[0], schema);
  engine.limit_work(2000);
  impl::pgsql::SqliteFile file(":memory:", [] { return impl::Instant(); }, {});
  file.execute(schema);

  std::array<bool, 2> waiting{};
  std::istringstream lines(std::string(data, data + size));
  std::string line;
  for (std::size_t number = 0; number < 12 && std::getline(lines, line); ++number) {
    const impl::Sql sql = impl::Sql::from_text(line);
    const std::size_t turn = number % 2;
    if (std::exchange(waiting.at(turn), false)) engine.cancel(sessions.at(turn));
    unless_refused([&] { waiting.at(turn) = !engine.execute(sessions.at(turn), sql, parameters); });
    while (const auto woken = engine.take_woken()) {
      bool& still = waiting.at(static_cast<std::size_t>(*woken)) = false;
      unless_refused([&] { still = !engine.resume(*woken); });
    }
    engine.state_hash({});
    // Nothing bounds a file's work, so queries are only translated and prepared.
    unless_refused([&] { file.only_reads(sql, parameters); });
  }
  return 0;
}

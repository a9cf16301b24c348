#include <array>
#include <string>

#include <benchmark/benchmark.h>

#include "sim/linked/sql/engine.hpp"

namespace lastseat::sim::sql {
namespace {

// One statement at a time on tables of 4 and of 100,000 rows, with no world round the database.
void sql_statement(benchmark::State& state, const char* text) {
  Engine engine;
  const SessionId session = engine.connect();
  std::array<impl::Value, 1> parameter = {state.range(0)};
  engine.execute(
      session,
      "CREATE TABLE seats (id bigserial PRIMARY KEY, code text UNIQUE, version bigint DEFAULT 0);"
      "CREATE TABLE bookings (id bigserial PRIMARY KEY, seat_id bigint REFERENCES seats);"
      "INSERT INTO seats (code) SELECT 'A' || n FROM generate_series(1, $1) n",
      parameter);
  const impl::Sql sql = impl::Sql::from_text(text);
  parameter[0] = 2;
  for ([[maybe_unused]] auto round : state) {
    if (engine.execute(session, sql, parameter)->row_count() != 1) state.SkipWithError("no row");
  }
}

#define SQL_BENCHMARK(name, text) BENCHMARK_CAPTURE(sql_statement, name, text)->Arg(4)->Arg(100'000)
SQL_BENCHMARK(select, "SELECT code, version FROM seats WHERE id = $1");
SQL_BENCHMARK(update, "UPDATE seats SET version = version + 1 WHERE id = $1");
SQL_BENCHMARK(insert, "INSERT INTO bookings (seat_id) VALUES ($1) RETURNING id");
SQL_BENCHMARK(count, "SELECT count(*) FROM seats WHERE id <= $1");

}  // namespace
}  // namespace lastseat::sim::sql

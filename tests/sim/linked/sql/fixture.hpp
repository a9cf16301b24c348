#pragma once

#include <initializer_list>
#include <string>

#include <gtest/gtest.h>

#include "impl/pgsql/types.hpp"
#include "sim/linked/sql/engine.hpp"

namespace lastseat::sim::sql {

// "waits", a SQLSTATE, or the rows as "1,A1 2,A2".
inline std::string told(const std::optional<impl::Result>& result) {
  if (!result) return "waits";
  if (result->failure) return result->failure->sqlstate;
  std::string text;
  for (std::size_t at = 0; at < result->cells.size(); ++at) {
    if (at > 0) text += at % result->column_count == 0 ? ' ' : ',';
    text += impl::pgsql::format_value(result->cells[at], impl::pgsql::Type::timestamp);
  }
  return text;
}

// Three seats, no bookings, and three sessions.
class SeatsDatabase : public testing::Test {
 protected:
  static constexpr std::string_view schema =
      "CREATE TABLE seats (id bigserial PRIMARY KEY, code varchar(4) NOT NULL UNIQUE,"
      "  status text NOT NULL DEFAULT 'free', version int NOT NULL DEFAULT 0 CHECK (version >= "
      "0),"
      "  held_until timestamptz);"
      "CREATE INDEX ON seats (held_until) WHERE status = 'held';"
      "CREATE TABLE bookings (id bigserial PRIMARY KEY, seat_id bigint REFERENCES seats,"
      "  buyer text, sold boolean DEFAULT false);"
      "CREATE UNIQUE INDEX one_sale ON bookings (seat_id) WHERE sold;"
      "INSERT INTO seats (code) SELECT 'A' || n FROM generate_series(1, 3) n";

  SeatsDatabase() {
    reconnect();
    run(a, schema);
    engine.checkpoint();
  }

  void reconnect() {
    a = engine.connect();
    b = engine.connect();
    c = engine.connect();
  }

  std::string run(SessionId session, std::string_view sql,
                  std::initializer_list<impl::Value> parameters = {}) {
    return told(engine.execute(session, impl::Sql::from_text(sql), parameters));
  }

  std::string wake(SessionId session) {
    if (engine.take_woken() != session) return "not woken";
    return told(engine.resume(session));
  }

  std::string expire(SessionId session) {
    engine.set_time(engine.deadline(session).value());
    return told(engine.expire(session));
  }

  Engine engine;
  SessionId a{};
  SessionId b{};
  SessionId c{};
};

}  // namespace lastseat::sim::sql

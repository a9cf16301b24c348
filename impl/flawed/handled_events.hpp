#pragma once

#include <string>

#include "impl/service/parts.hpp"

namespace lastseat::impl {

inline Migration handled_events_table() {
  return {"handled-events-1", {"CREATE TABLE handled_events (id text PRIMARY KEY)"}};
}

// True for the first to mark this id. `session` is the database or a transaction.
template <class Session>
Task<bool> mark_handled(Session& session, const std::string& id, Site site = Site::here()) {
  constexpr Sql insert = "INSERT INTO handled_events (id) VALUES ($1) ON CONFLICT (id) DO NOTHING";
  const Result marked = co_await session.run(insert.at(site), id);
  co_return marked.row_count() == 1;
}

}  // namespace lastseat::impl

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/scan.hpp"
#include "sim/linked/sql/executor/sqlite_host.hpp"

namespace lastseat::sim::sql {

void Execution::set_row(std::size_t source, Version* version) {
  static const std::array<Value, pgsql::max_columns> nulls;
  current_[source] = {version ? version->values.data() : nulls.data(), version};
}

Stream Execution::matches(const Query& query) {
  if (!plan_.blocks[query.id].loops.empty()) return looped_matches(query);
  if (query.from.size() > 1) return joined_matches(query);
  return plan_.blocks[query.id].path.table ? table_matches(query) : query_matches(query);
}

Stream Execution::table_matches(const Query& query) {
  const Block& block = plan_.blocks[query.id];
  Keys keys;
  for (const Expr* key : block.path.keys) {
    if (key->waits) {
      Value value = co_await compute(*key);
      keys.push_back(std::move(value));
    } else {
      keys.push_back(evaluate(*key));
    }
  }
  Cells choices;
  if (const Expr* among = block.path.among; among && among->query) {
    co_await read_for(*among);
    for (const Cells& row : relation(*among->query).rows) choices.push_back(row[0]);
  } else if (among && among->kind == Expr::Kind::any_of) {
    for (const Expr* equality : among->arguments)
      choices.push_back(evaluate(*equality->arguments[1]));
  } else if (among) {
    for (const Expr* part : std::span(among->arguments).subspan(1))
      choices.push_back(evaluate(*part));
  }
  Scan scan(database_, block.path, snapshot_, keys, std::move(choices));
  for (Version* version = scan.next(); version; version = scan.next()) {
    set_row(query.from[0].id, version);
    const bool passed = co_await passes(block);
    if (passed) co_yield true;
  }
  co_return false;
}

// For a query with no source, or whose one source is a query.
Stream Execution::query_matches(const Query& query) {
  const Query* inner = query.from.empty() ? nullptr : query.from[0].query;
  const bool kept = inner && (inner->named || !query.order.empty());
  Cells row;
  Stream rows = inner && !kept ? produce(*inner, row) : Stream();
  if (kept && !inner->named) relation(*inner) = {};
  for (std::size_t number = 0; inner || number == 0; ++number) {
    if (inner) {
      bool found = false;
      if (kept) {
        found = co_await fill(*inner, number + 1);
      } else {
        found = co_await rows;
      }
      if (!found) break;
      current_[query.from[0].id] = {kept ? relation(*inner).rows[number].data() : row.data()};
    }
    const bool passed = co_await passes(plan_.blocks[query.id]);
    if (passed) co_yield true;
  }
  co_return false;
}

// Like SQLite's, this join finds all of its rows before any is locked or changed.
Stream Execution::looped_matches(const Query& query) {
  Versions found;
  run_loops(query, plan_.blocks[query.id].loops, found);
  for (auto version = found.begin(); version != found.end();) {
    for (const Source& source : query.from) set_row(source.id, *version++);
    co_yield true;
  }
  co_return false;
}

void Execution::run_loops(const Query& query, std::span<const JoinLoop> loops, Versions& found) {
  if (loops.empty()) {
    for (const Source& source : query.from) found.push_back(current_[source.id].version);
    return;
  }
  const JoinLoop& loop = loops.front();
  const auto all_hold = [&](const Exprs& conditions) {
    return std::ranges::all_of(conditions, [&](const Expr* part) { return holds(*part); });
  };
  Keys keys;
  for (const Expr* key : loop.path.keys) keys.push_back(evaluate(*key));
  Scan scan(database_, loop.path, snapshot_, keys);
  bool joined = false;
  while (Version* version = scan.next()) {
    spend();
    set_row(loop.source->id, version);
    if (!all_hold(loop.source->on)) continue;
    joined = true;
    if (all_hold(loop.conditions)) run_loops(query, loops.subspan(1), found);
  }
  if (joined || !loop.source->left_joined) return;
  set_row(loop.source->id, nullptr);
  if (all_hold(loop.conditions)) run_loops(query, loops.subspan(1), found);
}

Stream Execution::joined_matches(const Query& query) {
  const std::vector<pgsql::Type> types(query.from.size(), pgsql::Type::bigint);
  co_await fill_inputs(query);
  const Cells rowids = context_.sqlite.run(*this, plan_.blocks[query.id], types);
  for (auto rowid = rowids.begin(); rowid != rowids.end();) {
    for (const Source& source : query.from) {
      const auto* number = std::get_if<std::int64_t>(&*rowid++);
      if (number && source.query) {
        current_[source.id] = {row_of(*source.query, static_cast<std::size_t>(*number))};
      } else {
        set_row(source.id, number ? std::bit_cast<Version*>(*number) : nullptr);
      }
    }
    co_yield true;
  }
  co_return false;
}

Stream Execution::matches_to_lock(const Query& query) {
  const bool open = database_.order_chooser && plan_.blocks[query.id].locks_in_any_order;
  return open ? matches_either_way(query) : matches(query);
}

// The order depends on the plan and on where rows are stored. Two orders suffice for a deadlock.
Stream Execution::matches_either_way(const Query& query) {
  const std::size_t width = query.from.size();
  boost::container::small_vector<Current, 4> rows;
  Stream found = matches(query);
  while (co_await found) {
    for (const Source& source : query.from) rows.push_back(current_[source.id]);
  }
  const bool backwards =
      rows.size() > width && database_.order_chooser->goes_backwards(session_.id);
  if (backwards) session_.trail.add(query.id);
  for (std::size_t done = 0; done < rows.size(); done += width) {
    const std::size_t first = backwards ? rows.size() - done - width : done;
    for (std::size_t at = 0; at < width; ++at) current_[query.from[at].id] = rows[first + at];
    co_yield true;
  }
  co_return false;
}

Stream Execution::sorted_matches(const Query& query) {
  const std::size_t width = query.order.size();
  std::vector<Current> rows;
  Cells keys;
  Stream unsorted = matches(query);
  while (co_await unsorted) {
    for (const Source& source : query.from) rows.push_back(current_[source.id]);
    for (const pgsql::SortKey& key : query.order) keys.push_back(evaluate(*key.value));
  }
  std::vector<std::size_t> order(keys.size() / width);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t one, std::size_t other) {
    for (std::size_t at = 0; at < width; ++at) {
      const int found = pgsql::compare(keys[one * width + at], keys[other * width + at],
                                       query.order[at].descending, query.order[at].nulls_first);
      if (found != 0) return found < 0;
    }
    return one < other;
  });
  for (const std::size_t number : order) {
    for (std::size_t at = 0; at < query.from.size(); ++at) {
      current_[query.from[at].id] = rows[number * query.from.size() + at];
    }
    co_yield true;
  }
  co_return false;
}

}  // namespace lastseat::sim::sql

#include "sim/linked/sql/executor/access_path.hpp"

#include <algorithm>
#include <array>

namespace lastseat::sim::sql {
namespace {

Function mirrored(Function comparison) {
  switch (comparison) {
    case Function::less: return Function::greater;
    case Function::less_or_equal: return Function::greater_or_equal;
    case Function::greater: return Function::less;
    case Function::greater_or_equal: return Function::less_or_equal;
    default: return comparison;
  }
}

// How many rows PostgreSQL takes a table to have until it is analysed: as many as fill ten pages.
std::int64_t assumed_rows(const pgsql::Table& table) {
  std::int64_t width = 28;
  for (const pgsql::Column& column : table.columns) {
    static constexpr std::array<std::int64_t, 14> widths = {0,  1,  2,  4, 8, 0, 32,
                                                            32, 32, 16, 4, 8, 8, 16};
    const auto type = static_cast<std::size_t>(column.type);
    const std::int64_t most = column.type == pgsql::Type::decimal
                                  ? 8 + (column.max_length + 6) / 4 * 2
                                  : std::min<std::int64_t>(4 * column.max_length + 4, 1000);
    if (column.max_length == 0) {
      width += type < widths.size() ? widths.at(type) : 32;
    } else {
      width += column.type == pgsql::Type::character ? most : std::min(most, (32 + most) / 2);
    }
  }
  return 10 * (8168 / width);
}

// The cost of the conditions in half-operations: PostgreSQL expects to scan half of an IN list.
std::int64_t half_operations(const Exprs& conditions) {
  std::int64_t count = 0;
  for (const Expr* part : conditions) {
    const bool free = part->calls(Function::is_null) || part->calls(Function::logical_not);
    if (part->kind == Expr::Kind::call && !free) count += 2;
    if (part->kind == Expr::Kind::in_list) count += std::ssize(part->arguments) - 1;
    count += half_operations(part->arguments);
  }
  return count;
}

class PathBuilder {
 public:
  PathBuilder(const Database& database, const PathRequest& request)
      : request_(request),
        table_(database.store(*request.source.table)),
        conditions_(request.source.left_joined ? request.source.on : request.query.where),
        heap_order_(database.heap_order) {}

  AccessPath best() const {
    AccessPath chosen{.table = &table_};
    if (!heap_order_) chosen.index = table_.identity_index;
    if (heap_order_ && table_.known_small) return chosen;
    for (std::size_t index = 0; index < table_.definition().indexes.size(); ++index) {
      const Expr* predicate = table_.definition().indexes[index].predicate;
      if (!table_.definition().indexes[index].btree) continue;
      if (predicate && !implies(conditions_, *predicate, request_.source.id)) continue;
      AccessPath path = through(index);
      if (path.merit > chosen.merit) chosen = std::move(path);
    }
    return chosen;
  }

 private:
  bool is_key(const Expr& key, const Expr& other) const {
    return same(key, other, request_.source.id);
  }

  bool is_known(const Expr& value) const {
    return !has_volatile_call(value) &&
           std::ranges::none_of(request_.unread,
                                [&](std::size_t source) { return reads_source(value, source); });
  }

  // A known value that `key` must stand in this relation to.
  const Expr* bound(const Expr& key, Function relation) const {
    for (const Expr* condition : conditions_) {
      const Exprs& sides = condition->arguments;
      if (condition->calls(relation) && is_key(key, *sides[0]) && is_known(*sides[1]))
        return sides[1];
      if (condition->calls(mirrored(relation)) && is_key(key, *sides[1]) && is_known(*sides[0])) {
        return sides[0];
      }
    }
    return nullptr;
  }

  const Expr* listing(const Expr& key) const {
    for (const Expr* condition : conditions_) {
      const Exprs& parts = condition->arguments;
      const bool listed = condition->kind == Expr::Kind::in_list &&
                          std::all_of(parts.begin() + 1, parts.end(),
                                      [&](auto* part) { return !part->waits && is_known(*part); });
      const bool queried = condition->kind == Expr::Kind::in_query && parts.size() == 1 &&
                           !condition->query->correlated;
      if ((listed || queried) && is_key(key, *parts[0])) return condition;
      const auto names_value = [&](const Expr* part) {
        return part->calls(Function::equal) && !part->waits && is_key(key, *part->arguments[0]) &&
               is_known(*part->arguments[1]);
      };
      if (condition->kind == Expr::Kind::any_of && std::ranges::all_of(parts, names_value))
        return condition;
    }
    return nullptr;
  }

  void add_range(AccessPath& path, const Expr& key) const {
    const auto add = [&](Function strict, Function loose, bool& present, bool& excluded) {
      const Expr* value = bound(key, strict);
      excluded = value != nullptr;
      if (!value) value = bound(key, loose);
      present = value != nullptr;
      if (value) path.keys.push_back(value);
    };
    add(Function::greater, Function::greater_or_equal, path.has_lower, path.excludes_lower);
    add(Function::less, Function::less_or_equal, path.has_upper, path.excludes_upper);
  }

  bool gives_order(Exprs keys, AccessPath& path) const {
    const Query& query = request_.query;
    if (query.order.empty() || query.from.size() != 1 || query.combines_rows()) return false;
    // Without a LIMIT PostgreSQL would sort, which leaves ties in another order.
    if (heap_order_ && !query.limit) return false;
    const pgsql::Index* ties = heap_order_ ? nullptr : table_.definition().primary_key();
    if (ties) keys.insert(keys.end(), ties->keys.begin(), ties->keys.end());
    std::size_t next = path.equal;
    for (const pgsql::SortKey& wanted : query.order) {
      const auto matches = [&](const Expr* key) { return is_key(*key, *wanted.value); };
      if (std::ranges::any_of(std::span(keys).first(path.equal), matches)) continue;
      if (next == path.equal) path.backward = wanted.descending;
      if (next == keys.size() || !matches(keys[next]) || wanted.descending != path.backward ||
          wanted.nulls_first != path.backward) {
        return false;
      }
      ++next;
    }
    return true;
  }

  AccessPath through(std::size_t position) const {
    const pgsql::Index& index = table_.definition().indexes[position];
    AccessPath path{.table = &table_, .index = position};
    for (const Expr* key : index.keys) {
      if (const Expr* value = bound(*key, Function::equal)) {
        path.keys.push_back(value);
        ++path.equal;
        continue;
      }
      if (request_.allows_lists) path.among = listing(*key);
      if (!path.among) add_range(path, *key);
      break;
    }
    const bool limited = request_.query.limit != nullptr;
    path.unique =
        index.has_one_row_per_key() && path.equal + (path.among ? 1 : 0) == index.keys.size();
    path.ordered = gives_order(index.keys, path);
    path.backward = path.backward && path.ordered;
    path.merit = (path.unique ? 1000 : 0) + 10 * static_cast<int>(path.equal) +
                 (path.among ? 8 : 0) + (path.keys.size() > path.equal ? 3 : 0) +
                 (index.predicate ? 4 : 0) + (path.ordered ? (limited ? 9 : 1) : 0);
    if (heap_order_ && !path.ordered) imitate_planner(path);
    return path;
  }

  // The kind of scan decides the order of rows. These costs, in thousandths, are those that
  // EXPLAIN shows in PostgreSQL 15 for a small table without statistics.
  void imitate_planner(AccessPath& path) const {
    const std::int64_t rows = assumed_rows(table_.definition());
    const std::int64_t tests = half_operations(conditions_);
    const bool limited = request_.query.limit && request_.query.order.empty();
    const bool open_range = path.equal == 0 && path.has_lower != path.has_upper;
    const bool joined = path.among && path.among->query;
    std::int64_t cost = 0;
    if (open_range) cost = 14'060 + rows * (6'030 + 415 * tests) / 1000;
    if (path.among && !joined) {
      const bool ored = path.among->kind == Expr::Kind::any_of;
      const std::int64_t beyond_two = std::ssize(path.among->arguments) - (ored ? 2 : 3);
      cost = limited && !ored ? 16'330 + 4'050 * beyond_two
                              : 13'655 + (ored ? 5'940 : 1'800) * beyond_two;
    }
    if (cost > 10'000 + rows * (40 + 5 * tests) / 4 || (open_range && limited)) path.merit = 0;
    const bool expects_one_row = !path.among && !path.keys.empty() && !open_range && rows < 300;
    path.by_root = !limited && !expects_one_row && !joined;
  }

  const PathRequest& request_;
  TableStore& table_;
  const Exprs& conditions_;
  bool heap_order_;
};

}  // namespace

AccessPath choose_path(const Database& database, const PathRequest& request) {
  return PathBuilder(database, request).best();
}

}  // namespace lastseat::sim::sql

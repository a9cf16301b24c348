#include "sim/linked/sql/core/accesses.hpp"

#include <algorithm>

namespace lastseat::sim::sql {
namespace {

enum class Resource : std::uint8_t {
  rows = 1,
  row_lock,
  unique_key,
  advisory,
  counter,
  waits,
  conflict_graph,
  schema
};

// A range of rows is split into stripes. A scan reads them all and a commit writes only its row's,
// so that commits of different rows seldom conflict.
constexpr std::uint64_t stripes = 8;

std::uint64_t stripe_of(const Version& version) {
  const Value& last = version.values[version.table->identity.back()];
  const auto* number = std::get_if<std::int64_t>(&last);
  return (number ? static_cast<std::uint64_t>(*number) : Digest(last).value()) % stripes;
}

bool is_whole_unique_key(const pgsql::Table& table, std::size_t index, std::size_t length) {
  return table.indexes[index].unique && length == table.indexes[index].keys.size();
}

}  // namespace

void Accesses::scanned(const TableStore& table, std::optional<std::size_t> index,
                       std::span<const Value> prefix) const {
  if (!listener) return;
  const pgsql::Table& definition = table.definition();
  Digest range(Resource::rows, definition.id);
  if (index && *index < definition.indexes.size()) {
    range.add(*index, prefix);
    if (is_whole_unique_key(definition, *index, prefix.size())) {
      return listener->accessed(range.value(), false);
    }
  }
  for (std::uint64_t stripe = 0; stripe < stripes; ++stripe) {
    listener->accessed(range.value() + stripe, false);
  }
}

void Accesses::committed(const Version& version) const {
  if (!listener) return;
  const pgsql::Table& definition = version.table->definition();
  const std::uint64_t stripe = stripe_of(version);
  listener->accessed(Digest(Resource::rows, definition.id).value() + stripe, true);
  for (std::size_t index = 0; index < definition.indexes.size(); ++index) {
    if (!version.entries[index].linked) continue;
    Digest range(Resource::rows, definition.id, index);
    for (const std::size_t slot : version.table->indexes[index].slots) {
      listener->accessed(range.value() + stripe, true);
      range.add(version.values[slot]);
    }
    listener->accessed(range.value() + (definition.indexes[index].unique ? 0 : stripe), true);
  }
}

void Accesses::locked(Session& session, const Version& version, bool shared) const {
  if (!listener) return;
  Digest row(Resource::row_lock, version.table->definition().id);
  for (const std::size_t column : version.table->identity) row.add(version.values[column]);
  hold(session, row.value(), shared);
}

void Accesses::used_key(Session& session, const TableStore& table, std::size_t index,
                        const Cells& row) const {
  if (!listener) return;
  Digest key(Resource::unique_key, table.definition().id, index);
  // Any two rows may break an exclusion constraint.
  if (!table.definition().indexes[index].unique) return hold(session, key.value());
  for (const std::size_t slot : table.indexes[index].slots) {
    if (is_null(row[slot])) return;
    key.add(row[slot]);
  }
  hold(session, key.value());
}

void Accesses::wrote(Session& session, const Version& version) const {
  if (!listener) return;
  locked(session, version);
  const std::vector<pgsql::Index>& indexes = version.table->definition().indexes;
  for (std::size_t index = 0; index < indexes.size(); ++index) {
    if (indexes[index].restricts() && version.entries[index].linked) {
      used_key(session, *version.table, index, version.values);
    }
  }
}

void Accesses::used_advisory_lock(Session& session, std::uint64_t key) const {
  if (listener) hold(session, Digest(Resource::advisory, key).value());
}

void Accesses::released(const Session& session) const {
  if (!listener) return;
  for (const auto& [resource, shared] : session.footprint) listener->accessed(resource, !shared);
}

void Accesses::used_counter(std::uint64_t counter) const {
  if (listener) listener->accessed(Digest(Resource::counter, counter).value(), true);
}

void Accesses::used_waits() const {
  if (listener) listener->accessed(Digest(Resource::waits).value(), true);
}

void Accesses::used_conflict_graph() const {
  if (listener) listener->accessed(Digest(Resource::conflict_graph).value(), true);
}

void Accesses::used_schema(bool changed) const {
  if (listener) listener->accessed(Digest(Resource::schema).value(), changed);
}

void Accesses::hold(Session& session, std::uint64_t resource, bool shared) const {
  listener->accessed(resource, !shared);
  const std::pair held(resource, shared);
  if (std::ranges::count(session.footprint, held) == 0) session.footprint.push_back(held);
}

}  // namespace lastseat::sim::sql

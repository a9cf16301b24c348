#include "sim/linked/sql/core/table_store.hpp"

#include <numeric>
#include <utility>

namespace lastseat::sim::sql {

bool IndexStore::Order::operator()(const IndexEntry& one, const IndexEntry& other) const {
  const Version& left = *one.version;
  const Version& right = *other.version;
  for (const pgsql::Positions* part : {&index->slots, &index->ties}) {
    for (const std::size_t slot : *part) {
      const int order = pgsql::compare(left.values[slot], right.values[slot]);
      if (order != 0) return order < 0;
    }
  }
  if (index->ties.empty() && left.root != right.root) return left.root < right.root;
  return left.position > right.position;
}

int IndexStore::compare(const Version& version, std::span<const Value> prefix) const {
  for (std::size_t at = 0; at < prefix.size(); ++at) {
    const int order = pgsql::compare(version.values[slots[at]], prefix[at]);
    if (order != 0) return order;
  }
  return 0;
}

IndexStore::Entries::iterator IndexStore::first_at(std::span<const Value> prefix) {
  return entries.lower_bound(prefix, [&](const IndexEntry& entry, std::span<const Value> key) {
    return compare(*entry.version, key) < 0;
  });
}

IndexStore::Entries::iterator IndexStore::first_after(std::span<const Value> prefix) {
  return entries.upper_bound(prefix, [&](std::span<const Value> key, const IndexEntry& entry) {
    return compare(*entry.version, key) > 0;
  });
}

TableStore::TableStore(std::shared_ptr<const pgsql::Table> definition, bool heap_order)
    : heap_order_(heap_order) {
  redefine(std::move(definition));
}

void TableStore::redefine(std::shared_ptr<const pgsql::Table> definition) {
  definition_ = std::move(definition);
  written = true;
  indexes.clear();
  computed_keys.clear();
  column_names.clear();
  for (const pgsql::Column& column : definition_->columns) column_names.push_back(column.name);
  const pgsql::Index* key = definition_->primary_key();
  identity.resize(column_names.size());
  std::iota(identity.begin(), identity.end(), 0);
  if (key) identity = key->referable_columns();
  for (const pgsql::Index& index : definition_->indexes) add_index(index);
  identity_index =
      key ? static_cast<std::size_t>(key - definition_->indexes.data()) : indexes.size();
  if (!key && !heap_order_) indexes.emplace_back(identity, identity);
  for (Version& version : versions) version.entries.assign(indexes.size(), {});
}

void TableStore::add_index(const pgsql::Index& index) {
  const auto note_column = [&](const Expr& part) {
    if (part.kind == Expr::Kind::column) indexed_columns.set(part.index);
    return false;
  };
  pgsql::Positions slots;
  for (const Expr* key : index.keys) {
    const bool plain = key->kind == Expr::Kind::column;
    slots.push_back(plain ? key->index : column_names.size() + computed_keys.size());
    if (!plain) computed_keys.push_back(key);
    contains(*key, note_column);
  }
  for (const Expr* column : index.included) note_column(*column);
  if (index.predicate) contains(*index.predicate, note_column);
  for (const std::size_t column : index.referable_columns()) referable_columns.set(column);
  indexes.emplace_back(std::move(slots), heap_order_ ? pgsql::Positions() : identity);
}

Version& TableStore::add(Cells& values) {
  if (spare_.empty()) spare_.push_back(&pool_.emplace_back());
  Version& version = *spare_.back();
  spare_.pop_back();
  version.values.swap(values);
  version.values_hash = 0;
  version.table = this;
  version.position = version.root = next_position_++;
  version.born = version.died = never;
  version.creator = version.deleter = {};
  version.successor = nullptr;
  version.lockers.clear();
  version.entries.resize(indexes.size());
  for (IndexEntry& entry : version.entries) entry.linked = false;
  versions.push_back(version);
  written = true;
  return version;
}

void TableStore::link(Version& version, std::size_t index, Version* neighbour) {
  IndexStore::Entries& entries = indexes[index].entries;
  IndexEntry& entry = version.entries[index];
  entry.version = &version;
  entry.linked = true;
  const bool near = neighbour && neighbour->entries[index].linked;
  entries.insert(near ? entries.iterator_to(neighbour->entries[index]) : entries.end(), entry);
}

void TableStore::remove(Version& version) {
  for (std::size_t index = 0; index < version.entries.size(); ++index) {
    IndexStore::Entries& entries = indexes[index].entries;
    IndexEntry& entry = version.entries[index];
    if (std::exchange(entry.linked, false)) entries.erase(entries.iterator_to(entry));
  }
  versions.erase(versions.iterator_to(version));
}

void TableStore::clear() {
  for (Version& version : versions) recycle(version);
  versions.clear();
  for (IndexStore& index : indexes) index.entries.clear();
  next_position_ = 0;
}

}  // namespace lastseat::sim::sql

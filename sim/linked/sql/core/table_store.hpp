#pragma once

#include <bitset>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include "impl/pgsql/catalog.hpp"
#include "sim/linked/sql/core/version.hpp"

namespace lastseat::sim::sql {

using ColumnSet = std::bitset<pgsql::max_columns>;

// All versions that pass an index's predicate, visible or not, in the order of their keys.
class IndexStore {
 public:
  // Equal keys are ordered by `ties`, or by root if that is empty, and then newest first.
  struct Order {
    const IndexStore* index;  // The tree copies its Order at every step, so it holds nothing.

    bool operator()(const IndexEntry& one, const IndexEntry& other) const;
  };
  using Entries = boost::intrusive::multiset<IndexEntry, boost::intrusive::compare<Order>,
                                             boost::intrusive::constant_time_size<false>>;

  IndexStore(pgsql::Positions key_slots, pgsql::Positions tie_slots)
      : slots(std::move(key_slots)), ties(std::move(tie_slots)), entries(Order{this}) {}
  IndexStore(IndexStore&&) = delete;

  // Compares a version's key with the start of a key.
  int compare(const Version& version, std::span<const Value> prefix) const;
  Entries::iterator first_at(std::span<const Value> prefix);
  Entries::iterator first_after(std::span<const Value> prefix);

  pgsql::Positions slots;  // Where the keys are among a version's values.
  pgsql::Positions ties;
  Entries entries;
};

// One table's row versions and indexes. It knows nothing of transactions.
class TableStore {
 public:
  using Versions = boost::intrusive::list<Version>;

  TableStore(std::shared_ptr<const pgsql::Table> definition, bool heap_order);

  const pgsql::Table& definition() const { return *definition_; }
  // Takes a new definition and empties the indexes. The caller mends and links each version.
  void redefine(std::shared_ptr<const pgsql::Table> definition);

  // Makes a version, as yet in no index, by swapping with `values`.
  Version& add(Cells& values);
  // `neighbour` is a version that probably has the same key.
  void link(Version& version, std::size_t index, Version* neighbour = nullptr);
  // Hides a version from every scan. It stays readable until it is recycled.
  void remove(Version& version);
  void recycle(Version& version) { spare_.push_back(&version); }
  void clear();

  Versions versions;  // Oldest first.
  // The definition's indexes, and one on all columns if key order needs it.
  std::deque<IndexStore> indexes;
  std::size_t identity_index = 0;
  pgsql::Positions identity;  // The primary key, or else all columns.
  Exprs computed_keys;
  std::vector<std::string> column_names;
  ColumnSet referable_columns;
  ColumnSet indexed_columns;
  // CREATE INDEX found it small, after which PostgreSQL's planner ignores its indexes.
  bool known_small = false;
  bool written = true;  // Since the last restore.

 private:
  void add_index(const pgsql::Index& index);

  std::shared_ptr<const pgsql::Table> definition_;
  bool heap_order_;
  std::uint64_t next_position_ = 0;
  std::deque<Version> pool_;
  std::vector<Version*> spare_;
};

}  // namespace lastseat::sim::sql

#pragma once

#include <vector>

#include <boost/container/small_vector.hpp>

#include "sim/linked/sql/executor/access_path.hpp"

namespace lastseat::sim::sql {

using Keys = boost::container::small_vector<Value, 2>;

// Iterates over the versions on a path that a snapshot sees. It stops only on visible versions,
// which cannot be pruned, so it stays valid across a wait.
class Scan {
 public:
  // `keys` are the values of the path's keys, and `choices` those of its IN. The scan works in
  // `keys`, which must outlive it.
  Scan(const Database& database, const AccessPath& path, const Snapshot& snapshot, Keys& keys,
       Cells choices = {});

  Version* next();

 private:
  Version* next_found();
  Version* next_in_heap();
  Version* next_in_range();
  IndexStore::Entries::iterator seek();
  void lock_predicate();
  void note_read(const Version& version) const;
  bool is_past_end(const Version& version) const;

  const Database& database_;
  const AccessPath& path_;
  Snapshot snapshot_;
  Keys& prefix_;
  Value lower_;
  Value upper_;
  Cells choices_;  // The last is next.
  Version* current_ = nullptr;
  SerialTransaction* serial_ = nullptr;  // If each version that it passes must be reported.
  bool finished_ = false;
  bool gathered_ = false;
  std::vector<Version*> found_;
};

}  // namespace lastseat::sim::sql

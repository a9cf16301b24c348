#include "sim/linked/sql/executor/scan.hpp"

#include <algorithm>
#include <utility>

namespace lastseat::sim::sql {
namespace {

std::span<const Value> view(const Keys& keys) { return {keys.data(), keys.size()}; }

}  // namespace

Scan::Scan(const Database& database, const AccessPath& path, const Snapshot& snapshot, Keys& keys,
           Cells choices)
    : database_(database),
      path_(path),
      snapshot_(snapshot),
      prefix_(keys),
      choices_(std::move(choices)) {
  finished_ = std::ranges::any_of(prefix_, is_null);
  if (path.has_upper) upper_ = std::move(prefix_.back());
  if (path.has_lower) lower_ = std::move(prefix_[path.equal]);
  const std::size_t length = path.equal + (path.among ? 1 : 0);
  if (prefix_.size() != length) prefix_.resize(length);
  if (snapshot.session->serial) lock_predicate();
  if (!path.among) {
    database.accesses.scanned(*path.table, path.index, view(prefix_));
    return;
  }
  std::erase_if(choices_, is_null);
  std::ranges::sort(choices_, [&](const Value& one, const Value& other) {
    return pgsql::compare(one, other, path.backward, false) > 0;
  });
  choices_.erase(std::unique(choices_.begin(), choices_.end(), pgsql::equals), choices_.end());
  finished_ = finished_ || choices_.empty();
}

// A sequential scan reads a page at a time, whatever the LIMIT.
void Scan::lock_predicate() {
  SerialTransaction& reader = *snapshot_.session->serial;
  const bool sequential = path_.merit == 0;
  database_.conflicts.scan(reader, *path_.table, sequential ? std::nullopt : path_.index);
  if (!sequential) return void(serial_ = &reader);
  for (const Version& version : path_.table->versions)
    database_.conflicts.read(reader, version, snapshot_.sees(version));
}

// Updates of no indexed column form a chain, which an index scan follows only to what it can see.
void Scan::note_read(const Version& version) const {
  const auto is_seen_instead = [&](const Version& other) {
    return other.root == version.root && snapshot_.sees(other);
  };
  const bool visible = snapshot_.sees(version);
  if (visible || version.root == version.position ||
      std::ranges::none_of(path_.table->versions, is_seen_instead))
    database_.conflicts.read(*serial_, version, visible);
}

Version* Scan::next() {
  if (!path_.by_root) return next_found();
  if (!std::exchange(gathered_, true)) {
    while (Version* version = next_found()) found_.push_back(version);
    std::ranges::sort(found_, std::greater(), &Version::root);
  }
  if (found_.empty()) return nullptr;
  Version* version = found_.back();
  found_.pop_back();
  return version;
}

Version* Scan::next_found() {
  while (!finished_) {
    if (path_.among && !current_) {
      prefix_.back() = std::move(choices_.back());
      choices_.pop_back();
      database_.accesses.scanned(*path_.table, path_.index, view(prefix_));
    }
    current_ = path_.index ? next_in_range() : next_in_heap();
    if (current_) return current_;
    finished_ = choices_.empty();
  }
  return nullptr;
}

Version* Scan::next_in_heap() {
  TableStore::Versions& versions = path_.table->versions;
  auto at = current_ ? std::next(versions.iterator_to(*current_)) : versions.begin();
  while (at != versions.end() && !snapshot_.sees(*at)) ++at;
  return at == versions.end() ? nullptr : &*at;
}

Version* Scan::next_in_range() {
  // An old snapshot can see a key twice: once deleted by another, and once inserted by itself.
  if (current_ && path_.unique && !snapshot_.session->repeatable_read) return nullptr;
  IndexStore::Entries& entries = path_.table->indexes[*path_.index].entries;
  auto at = current_ ? entries.iterator_to(current_->entries[*path_.index]) : seek();
  if (current_ && !path_.backward) ++at;
  while (at != (path_.backward ? entries.begin() : entries.end())) {
    Version& version = *(path_.backward ? --at : at++)->version;
    if (is_past_end(version)) break;
    if (serial_) note_read(version);
    if (snapshot_.sees(version)) return &version;
  }
  return nullptr;
}

// The gap between two entries at which the walk starts.
IndexStore::Entries::iterator Scan::seek() {
  IndexStore& index = path_.table->indexes[*path_.index];
  if (!path_.has_lower && !(path_.backward && path_.has_upper)) {
    return path_.backward ? index.first_after(view(prefix_)) : index.first_at(view(prefix_));
  }
  // With no upper bound this is NULL, which sorts last and is out of any range.
  prefix_.push_back(path_.backward ? upper_ : lower_);
  const bool after =
      path_.backward ? path_.has_upper && !path_.excludes_upper : path_.excludes_lower;
  const auto start = after ? index.first_after(view(prefix_)) : index.first_at(view(prefix_));
  prefix_.pop_back();
  return start;
}

bool Scan::is_past_end(const Version& version) const {
  const IndexStore& index = path_.table->indexes[*path_.index];
  if (index.compare(version, view(prefix_)) != 0) return true;
  if (!path_.has_lower && !path_.has_upper) return false;
  const Value& key = version.values[index.slots[path_.equal]];
  if (path_.backward) return path_.has_lower && pgsql::compare(key, lower_) < 0;
  return is_null(key) || pgsql::compare(key, upper_) > 0;
}

}  // namespace lastseat::sim::sql

#include "sim/linked/sql/core/serializable.hpp"

#include <algorithm>
#include <map>

namespace lastseat::sim::sql {
namespace {

constexpr std::size_t most_row_locks_a_page = 2;

SqlError not_serializable() {
  return {"40001", "could not serialize access due to read/write dependencies among transactions"};
}

PredicateLocks& locks_on(SerialTransaction& transaction, const TableStore& table) {
  const auto found = std::ranges::find(transaction.locks, &table, &PredicateLocks::table);
  return found != transaction.locks.end() ? *found
                                          : transaction.locks.emplace_back(PredicateLocks{&table});
}

// Whether the chain first -> pivot -> last can be part of an anomaly, given the last one's commit.
bool is_dangerous(const SerialTransaction& first, const SerialTransaction& pivot,
                  std::uint64_t last) {
  return last != never && last <= first.commit && last <= pivot.commit &&
         (!first.read_only || last <= first.snapshot);
}

void add_edge(SerialTransaction& reader, SerialTransaction& writer,
              const SerialTransaction& acting) {
  if (std::ranges::count(writer.readers, &reader) > 0) return;
  const auto follows = [&](const auto* last) { return is_dangerous(reader, writer, last->commit); };
  const auto leads = [&](const auto* first) {
    return !first->doomed && is_dangerous(*first, reader, writer.commit);
  };
  if (writer.first_overwrite != never || std::ranges::any_of(writer.overwriters, follows) ||
      std::ranges::any_of(reader.readers, leads)) {
    if (&writer == &acting || writer.committed()) throw not_serializable();
    writer.doomed = true;
  }
  writer.readers.push_back(&reader);
  reader.overwriters.push_back(&writer);
}

}  // namespace

bool SerialTransaction::locks_row(const Version& version) const {
  const auto found = std::ranges::find(locks, version.table, &PredicateLocks::table);
  return found != locks.end() && found->rows.contains(version.position);
}

void ConflictGraph::begin(Session& session) {
  accesses_.used_conflict_graph();
  // Rolling back to a savepoint could make it writable again.
  session.serial = &transactions.emplace_back(
      SerialTransaction{.session = &session,
                        .snapshot = *session.first_snapshot,
                        .read_only = session.settings.read_only && session.levels.size() == 1});
}

Session* ConflictGraph::threat_to(const SerialTransaction& reader) const {
  accesses_.used_conflict_graph();
  for (const SerialTransaction& other : transactions) {
    if (&other == &reader) break;
    if (!other.committed() && !other.read_only && !other.doomed) return other.session;
  }
  return nullptr;
}

bool ConflictGraph::is_unsafe(const SerialTransaction& reader) const {
  return std::ranges::any_of(transactions, [&](const SerialTransaction& other) {
    return other.commit > reader.snapshot && other.first_overwrite <= reader.snapshot;
  });
}

void ConflictGraph::enter(const SerialTransaction& transaction) const {
  accesses_.used_conflict_graph();
  if (transaction.doomed) throw not_serializable();
}

void ConflictGraph::scan(SerialTransaction& reader, const TableStore& table,
                         std::optional<std::size_t> index) {
  accesses_.used_conflict_graph();
  PredicateLocks& locks = locks_on(reader, table);
  if (!locks.whole && (!index || (locks.indexes >> *index & 1) == 0)) locks.taken = ++scans_;
  if (index) locks.indexes |= std::uint64_t{1} << *index;
  locks.whole |= !index;
}

SerialTransaction* ConflictGraph::writer_of(Xid running, std::uint64_t commit) {
  if (running.session || commit == never)
    return running.session ? running.session->serial : nullptr;
  const auto found = std::ranges::find(transactions, commit, &SerialTransaction::commit);
  return found == transactions.end() ? nullptr : &*found;
}

void ConflictGraph::read(SerialTransaction& reader, const Version& version, bool visible) {
  enter(reader);
  PredicateLocks& locks = locks_on(reader, *version.table);
  if (visible && !locks.whole && !locks.page && version.creator.session != reader.session) {
    locks.rows.insert(version.position);
    locks.page = locks.rows.size() > most_row_locks_a_page;
  }
  SerialTransaction* const writer =
      visible ? writer_of(version.deleter, version.died) : writer_of(version.creator, version.born);
  if (!writer || writer == &reader || writer->doomed || writer->commit <= reader.snapshot) return;
  if (reader.read_only && writer->committed() && reader.snapshot < writer->first_overwrite) return;
  add_edge(reader, *writer, reader);
}

void ConflictGraph::write(SerialTransaction& writer, const TableStore& table, const auto& covers) {
  enter(writer);
  writer.wrote = true;
  std::multimap<std::uint64_t, SerialTransaction*> readers;
  for (SerialTransaction& reader : transactions) {
    if (&reader == &writer || reader.doomed || reader.commit <= writer.snapshot) continue;
    const auto locks = std::ranges::find(reader.locks, &table, &PredicateLocks::table);
    if (locks != reader.locks.end() && covers(*locks)) readers.emplace(locks->taken, &reader);
  }
  for (const auto& [taken, reader] : readers) add_edge(*reader, writer, writer);
}

void ConflictGraph::insert(SerialTransaction& writer, const TableStore& table) {
  write(writer, table, [](const PredicateLocks& locks) { return locks.whole; });
}

void ConflictGraph::insert_key(SerialTransaction& writer, const TableStore& table,
                               std::size_t index) {
  write(writer, table,
        [&](const PredicateLocks& locks) { return (locks.indexes >> index & 1) != 0; });
}

void ConflictGraph::overwrite(SerialTransaction& writer, const Version& version) {
  write(writer, *version.table, [&](const PredicateLocks& locks) {
    return locks.whole || locks.page || locks.rows.contains(version.position);
  });
  // The write now guards the row, unless a savepoint can undo it.
  if (writer.session->levels.size() == 1)
    locks_on(writer, *version.table).rows.erase(version.position);
}

// It is about to commit first, so each running pivot before it must go.
void ConflictGraph::prepare_commit(SerialTransaction& transaction) {
  enter(transaction);
  const auto leads = [&](const SerialTransaction* first) {
    return first == &transaction || (!first->committed() && !first->read_only && !first->doomed);
  };
  for (SerialTransaction* pivot : transaction.readers) {
    if (!pivot->committed() && std::ranges::any_of(pivot->readers, leads)) pivot->doomed = true;
  }
}

void ConflictGraph::end(Session& session, std::uint64_t commit) {
  accesses_.used_conflict_graph();
  SerialTransaction& ended = *std::exchange(session.serial, nullptr);
  ended.read_only |= !ended.wrote;
  for (const SerialTransaction* overwriter : ended.overwriters) {
    if (!ended.read_only)
      ended.first_overwrite = std::min(ended.first_overwrite, overwriter->commit);
  }
  ended.session = nullptr;
  ended.commit = commit;
  std::uint64_t oldest = never - 1;
  for (const SerialTransaction& each : transactions) {
    if (each.session) oldest = std::min(oldest, each.snapshot);
  }
  const auto is_past = [&](const SerialTransaction* each) {
    return !each->session && (!each->committed() || each->commit <= oldest);
  };
  for (SerialTransaction& each : transactions) {
    std::erase_if(each.readers, is_past);
    std::erase_if(each.overwriters, is_past);
  }
  transactions.remove_if([&](const SerialTransaction& each) { return is_past(&each); });
}

}  // namespace lastseat::sim::sql

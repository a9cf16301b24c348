#include "sim/linked/sql/checkpoint.hpp"

#include <stdexcept>
#include <utility>

namespace lastseat::sim::sql {

Checkpoint::Checkpoint(Database& database)
    : catalog_(database.catalog),
      sequence_draws_(database.sequence_draws),
      uuids_made_(database.uuids_made) {
  for (const Session* session : database.sessions) {
    if (session->block != Session::Block::none || database.schema_in_doubt) {
      throw std::logic_error("a checkpoint needs every transaction to have ended well");
    }
  }
  database.schema_changes = 0;
  for (const auto& table : database.tables) {
    std::vector<SavedRow>& rows = tables_.emplace_back();
    if (!table) continue;
    for (const Version& version : table->versions) {
      SavedRow& row = rows.emplace_back(SavedRow{version.values});
      for (std::size_t index = 0; index < version.entries.size(); ++index) {
        if (version.entries[index].linked) row.indexes |= std::uint64_t{1} << index;
      }
    }
  }
}

void Checkpoint::restore(Database& database) const {
  if (std::exchange(database.schema_changes, 0) > 0) {
    database.catalog = catalog_;
    database.tables.clear();
    for (const auto& definition : catalog_.tables) {
      database.tables.push_back(
          definition ? std::make_unique<TableStore>(definition, database.heap_order) : nullptr);
    }
  }
  database.sequence_draws = sequence_draws_;
  database.uuids_made = uuids_made_;
  database.schema_in_doubt = false;
  Cells values;
  for (std::size_t id = 0; id < tables_.size(); ++id) {
    TableStore* table = database.tables[id].get();
    if (!table || !table->written) continue;
    table->clear();
    for (const SavedRow& row : tables_[id]) {
      Version& version = table->add(values = row.values);
      version.born = 0;
      for (std::size_t index = 0; index < table->indexes.size(); ++index) {
        if ((row.indexes >> index & 1) != 0) table->link(version, index);
      }
    }
    table->written = false;
  }
}

}  // namespace lastseat::sim::sql

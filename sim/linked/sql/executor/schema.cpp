
#include "sim/linked/sql/executor/execution.hpp"
#include "sim/linked/sql/executor/foreign_keys.hpp"

namespace lastseat::sim::sql {

// There are no table locks, so DDL runs only while no other transaction has used a table.
void Execution::change_schema() {
  for (const Session* other : database_.sessions) {
    if (other != &session_ && (other->used_tables || other->busy)) {
      throw UnsupportedSql("changing the schema while another transaction is using tables", 0);
    }
  }
  database_.schema_changer = &session_;
  ++database_.schema_changes;
  database_.accesses.used_schema(true);
  const pgsql::Catalog before = std::exchange(database_.catalog, *plan_.statement.catalog);
  const pgsql::Catalog& after = database_.catalog;
  context_.foreign_keys.load(after);
  database_.sequence_draws.resize(after.sequences.size());
  for (std::size_t id = 0; id < after.sequences.size(); ++id) {
    if (!after.sequences[id]) database_.sequence_draws[id] = 0;
  }
  database_.tables.resize(after.tables.size());
  for (std::size_t id = 0; id < after.tables.size(); ++id) {
    std::unique_ptr<TableStore>& table = database_.tables[id];
    if (!after.tables[id]) {
      if (!session_.deferred.empty())
        throw UnsupportedSql("DROP TABLE while a check is deferred", 0);
      const auto within = [&](const Version* version) { return version->table == table.get(); };
      std::erase_if(database_.dead_versions, within);
      std::erase_if(session_.writes, [&](const Write& write) { return within(write.version); });
      for (Level& level : session_.levels) level.writes_before = 0;
      table.reset();
    } else if (!table) {
      table = std::make_unique<TableStore>(after.tables[id], database_.heap_order);
    } else if (after.tables[id] != before.tables[id]) {
      rebuild(*table, after.tables[id]);
    }
  }
}

void Execution::rebuild(TableStore& table, std::shared_ptr<const pgsql::Table> definition) {
  const std::size_t old_width = table.column_names.size();
  const bool new_index = definition->indexes.size() > table.definition().indexes.size();
  const bool new_reference =
      definition->foreign_keys.size() > table.definition().foreign_keys.size();
  if (new_index) table.known_small = !table.versions.empty() && table.versions.size() <= 100;
  table.redefine(std::move(definition));
  for (Version& version : table.versions) {
    spend();
    version.values.resize(old_width);
    version.values_hash = 0;
    for (const pgsql::Column& added : std::span(table.definition().columns).subspan(old_width)) {
      version.values.push_back(added.default_value ? evaluate(*added.default_value) : Value());
    }
    try {
      validate(table, version.values);
      if (!version.superseded()) link(version, nullptr, {}).now();
      if (!rechecks_.empty())
        throw violation_of(table.definition().indexes[rechecks_[0].constraint]);
    } catch (const SqlError&) {
      throw UnsupportedSql("a constraint that existing rows break", 0);
    }
    if (version.superseded()) {
      for (std::size_t index = 0; index < table.indexes.size(); ++index) {
        if (belongs_in(table, index, version.values)) table.link(version, index);
      }
    } else if (new_reference) {
      context_.foreign_keys.note_write(session_, nullptr, &version, checks_);
    }
  }
}

}  // namespace lastseat::sim::sql

#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/linked/sql/executor/execution.hpp"

namespace lastseat::sim::sql {

// One foreign key, with the queries that enforce it.
struct Reference {
  enum class Step : std::uint8_t {
    find_parent,
    find_child,
    delete_children,
    clear_children,
    move_children
  };

  const pgsql::ForeignKey* key;
  const pgsql::Table* child;
  const pgsql::Table* parent;
  std::array<std::unique_ptr<const Plan>, 5> plans;  // By step, each made when first needed.
};

// Enforces foreign keys as PostgreSQL's triggers do: at the end of the statement, by ordinary
// queries that take FOR KEY SHARE locks.
class ForeignKeys {
 public:
  // Call whenever the catalogue changes.
  void load(const pgsql::Catalog& catalog);

  // Adds the checks that an insert, update or delete calls for.
  void note_write(const Session& session, Version* before, Version* after,
                  std::vector<PendingCheck>& checks);

  Reference& reference(const PendingCheck& check);
  // A cascade adds to `checks`.
  Task<Done> enforce(ExecutorContext& context, Session& session, PendingCheck check,
                     std::vector<PendingCheck>& checks);

 private:
  std::vector<Reference> references_;  // In the order in which they were made.
};

}  // namespace lastseat::sim::sql

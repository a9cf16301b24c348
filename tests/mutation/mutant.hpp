#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lastseat::mutation {

// One guard taken out of the service, or one wrong answer put into it.
struct Mutant {
  enum class Kind {
    where_term,
    lock_clause,
    unique_index,
    row_count,
    idempotency_key,
    transaction,
    answer
  };

  Kind kind = Kind::where_term;
  std::uint64_t target =
      0;  // A statement's hash, a provider's operation, or an index of wrong_answers().
  // For the kinds that edit SQL: the text to drop.
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string place;
  std::string what;
  std::string statement;
  std::vector<std::string> scenarios;  // The sound ones that reach it.

  std::string name() const { return place + ": " + what; }
};

using Mutants = std::vector<const Mutant*>;

struct Span {
  std::size_t offset = 0;
  std::size_t length = 0;

  bool operator==(const Span&) const = default;
};

// The operands of AND in every WHERE clause, at any depth, and any clause that has only one term.
std::vector<Span> where_terms(std::string_view sql);
// FOR UPDATE and its kin, each with its OF, NOWAIT or SKIP LOCKED.
std::vector<Span> lock_clauses(std::string_view sql);

// The statement without the guards that `mutants` take out of it.
std::string mutate(std::string_view sql, const Mutants& mutants);

}  // namespace lastseat::mutation

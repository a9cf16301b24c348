#include "tests/mutation/mutant.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "impl/ports/sql.hpp"

namespace lastseat::mutation {
namespace {

// Where one of `words` next starts outside any brackets or quotes, or where the brackets that
// enclose `from` close.
template <std::size_t count>
std::size_t find_outside(std::string_view sql, std::size_t from,
                         const std::array<std::string_view, count>& words) {
  int depth = 0;
  for (std::size_t at = from; at < sql.size(); ++at) {
    if (sql[at] == '\'') at = sql.find('\'', at + 1);
    if (sql[at] == '(') ++depth;
    if (sql[at] == ')' && --depth < 0) return at;
    const auto starts_here = [&](std::string_view word) {
      return sql.substr(at).starts_with(word);
    };
    if (depth == 0 && std::ranges::any_of(words, starts_here)) return at;
  }
  return sql.size();
}

std::vector<Span> split(std::string_view sql, Span whole, std::string_view separator) {
  const std::string_view bounded = sql.substr(0, whole.offset + whole.length);
  std::vector<Span> parts;
  for (std::size_t start = whole.offset; start < bounded.size();) {
    const std::size_t end = find_outside(bounded, start, std::array{separator});
    parts.push_back({start, end - start});
    start = end + separator.size();
  }
  return parts;
}

void add_terms(std::string_view sql, Span condition, bool counts_alone, std::vector<Span>& terms) {
  const std::vector<Span> alternatives = split(sql, condition, " OR ");
  if (alternatives.size() > 1) {
    if (counts_alone) terms.push_back(condition);
    for (const Span& alternative : alternatives) add_terms(sql, alternative, false, terms);
    return;
  }
  const std::vector<Span> operands = split(sql, condition, " AND ");
  for (const Span& operand : operands) {
    if (counts_alone || operands.size() > 1) terms.push_back(operand);
    const std::string_view text = sql.substr(operand.offset, operand.length);
    const bool is_group =
        text.starts_with('(') && !text.starts_with("(SELECT") &&
        find_outside(text, 1, std::array<std::string_view, 0>{}) + 1 == text.size();
    if (is_group) add_terms(sql, {operand.offset + 1, operand.length - 2}, false, terms);
  }
}

}  // namespace

std::vector<Span> where_terms(std::string_view sql) {
  constexpr std::string_view where = " WHERE ";
  constexpr std::array<std::string_view, 8> ends = {" ORDER BY ", " GROUP BY ",  " LIMIT ",
                                                    " FOR ",      " RETURNING ", " ON CONFLICT ",
                                                    " UNION ",    " DO "};
  std::vector<Span> terms;
  for (std::size_t at = sql.find(where); at != std::string_view::npos;
       at = sql.find(where, at + 1)) {
    const std::size_t start = at + where.size();
    add_terms(sql, {start, find_outside(sql, start, ends) - start}, true, terms);
  }
  return terms;
}

std::vector<Span> lock_clauses(std::string_view sql) {
  constexpr std::string_view opening = " FOR ";
  constexpr std::array<std::string_view, 2> ends = {" LIMIT ", " RETURNING "};
  std::vector<Span> clauses;
  for (std::size_t at = sql.find(opening); at != std::string_view::npos;
       at = sql.find(opening, at + 1)) {
    clauses.push_back({at, find_outside(sql, at, ends) - at});
  }
  return clauses;
}

// A term is made always true and not cut out, so that the statement keeps its parameters.
std::string mutate(std::string_view sql, const Mutants& mutants) {
  std::string blanked(sql);
  std::multimap<std::size_t, std::string_view, std::greater<>> insertions;
  for (const Mutant* mutant : mutants) {
    if (mutant->length == 0 || mutant->target != impl::text_hash(sql)) continue;
    if (mutant->kind == Mutant::Kind::where_term) {
      insertions.emplace(mutant->offset, "(");
      insertions.emplace(mutant->offset + mutant->length, " OR true)");
    } else {
      blanked.replace(mutant->offset, mutant->length, mutant->length, ' ');
    }
  }
  for (const auto& [offset, text] : insertions) blanked.insert(offset, text);
  return blanked;
}

}  // namespace lastseat::mutation

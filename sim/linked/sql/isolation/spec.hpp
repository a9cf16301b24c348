#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// The file format of PostgreSQL's isolationtester.
namespace lastseat::sim::sql::isolation {

inline constexpr std::size_t max_spec_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_sessions = 32;
inline constexpr std::size_t max_steps = 1000;  // In a spec, and in one permutation.

// A spec that cannot be run, and the line at fault, or 0 if no one line is.
class SpecError : public std::runtime_error {
 public:
  SpecError(std::size_t line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

struct SqlBlock {
  std::string text;
  std::size_t line = 0;

  std::size_t line_at(std::size_t offset) const;
};

struct Step {
  std::string name;
  std::size_t session = 0;
  SqlBlock sql;
};

struct SpecSession {
  std::string name;
  std::optional<SqlBlock> setup;
  std::optional<SqlBlock> teardown;
};

// Delays the report of a step's end: until another step has ended, or that step's session has
// had so many notices. With no step it is (*), which reports the step as waiting at first.
struct Marker {
  std::optional<std::size_t> step;
  std::optional<std::size_t> notices;
};

struct Turn {
  std::size_t step = 0;
  std::vector<Marker> markers;
};

using Schedule = std::vector<Turn>;

struct Spec {
  std::vector<SqlBlock> setups;
  std::optional<SqlBlock> teardown;
  std::vector<SpecSession> sessions;
  std::vector<Step> steps;  // Session after session.
  std::vector<Schedule> permutations;
};

Spec read_spec(std::string_view text);

// A name as a spec must write it: in quotes, unless it needs none.
std::string spelling_of(const std::string& name);

}  // namespace lastseat::sim::sql::isolation

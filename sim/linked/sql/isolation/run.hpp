#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "impl/ports/time.hpp"
#include "sim/linked/sql/isolation/spec.hpp"

// Runs a whole spec. Both functions throw SpecError.
namespace lastseat::sim::sql::isolation {

struct Options {
  impl::Instant start = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);  // For now().
  std::uint64_t max_schedules = 100'000;
  std::uint64_t max_rows = 10'000'000;  // Read or written, over all schedules.
};

struct Transcript {
  std::string output;    // What isolationtester 15 prints.
  std::string warnings;  // And what it writes to standard error.
};

Transcript run_spec(const Spec& spec, const Options& options = {});

// A mistake in the query of `check_never`, as opposed to one in the spec.
class QueryError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct NeverResult {
  std::uint64_t schedules = 0;
  std::uint64_t violations = 0;
  bool complete = true;
  // Of the first schedule after which the query returned a row.
  std::vector<std::string> steps;
  std::string transcript;
  std::string rows;
  // The rest is for doubt.hpp, which decides whether a pass is vacuous.
  std::map<std::string, std::string> errors;  // Each that a step met, with its SQLSTATE.
  std::set<std::string> unfinished_sessions;  // Their work was never committed.
  std::set<std::string> changed_tables;       // By work that was committed.
  struct StepRecord {
    bool succeeded = false;
    std::size_t statements = 0;  // The most that it ran.
    std::string error;           // The first that it met.
  };
  std::map<std::size_t, StepRecord> step_records;  // By place in the spec.
};

// Runs `query` after each schedule, from a fresh setup, and after each order in which sessions
// that wake together could go on. It gives up once `stopped` says so.
NeverResult check_never(const Spec& spec, const std::string& query, const Options& options = {},
                        const std::function<bool()>& stopped = {});

}  // namespace lastseat::sim::sql::isolation

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "impl/ports/ports.hpp"
#include "impl/service/api.hpp"
#include "impl/service/design.hpp"

namespace lastseat::impl {

// Statements that run once, in one transaction. A name is never reused for other statements.
struct Migration {
  std::string name;
  std::vector<Sql> statements;
};

// The names of every design's migrations. A database with any other comes from a newer version.
std::vector<std::string> known_migrations();

// What a design asks of the place where it runs.
struct Needs {
  bool redis = false;
  bool broker = false;
  bool replica = false;
  // A server that takes over from the primary, and whether commits wait to reach it.
  enum class Standby { none, synchronous, asynchronous } standby = Standby::none;
  bool counted_stock = false;
  std::vector<std::string> flawed_parts;  // Each as "key=part".
};

class Part;

// The reservation service, assembled from a design's parts. It keeps no state of its own, so one
// object serves any number of instances and threads.
class Service {
 public:
  // Throws BadDesign.
  explicit Service(const Design& design);
  // With one more part, which belongs to the program and not to the design. It comes last.
  Service(const Design& design, std::unique_ptr<const Part> extra);
  ~Service();

  const Needs& needs() const;
  const std::vector<Migration>& migrations() const;
  // Throws BadDesign if this design cannot keep the event's terms.
  void check_terms(const NewEvent& event) const;

  // The parts that are not their key's default, each as "design.key=part".
  const std::vector<std::string>& chosen_parts() const;
  // A bit for each of those that has run since the last call.
  std::uint64_t take_parts_used() const;

  void start(Ports& ports) const;
  // Answers 503 for Unavailable or a transient SqlError, and 500 for any other SqlError. Any other
  // exception is a bug, and escapes.
  Task<Response> handle(Ports& ports, Request request) const;

 private:
  struct Assembly;
  std::unique_ptr<const Assembly> assembly_;
};

}  // namespace lastseat::impl

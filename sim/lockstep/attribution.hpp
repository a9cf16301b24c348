#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "impl/ports/time.hpp"
#include "sim/kernel/chooser.hpp"

namespace lastseat::sim::lockstep {

// What a service does for one request, or for one round of a background job.
struct Work {
  Name name;
  std::uint64_t task = name.hash;  // The requests of one action share it.
  bool is_request = false;
  bool recorded = true;    // False for a health check and the like, which meet no fault either.
  bool answered = false;   // Of a request.
  bool uncertain = false;  // Some of its calls may really be another's.
  int calls_out = 0;
  std::set<std::string> redis_locks;                  // The keys that it has claimed.
  std::map<std::uint64_t, std::uint32_t> calls_made;  // By label.
};

// A message from the service to a store or the provider, which waits for a reply.
struct Call {
  enum class Manner : std::uint8_t {
    silent,     // It passes at once, and is no part of the history.
    scheduled,  // The chooser times it, and faults can strike it.
    blocking,   // It passes at once, and waits for news. Its reply starts new work.
  };

  Manner manner = Manner::silent;
  std::uint64_t label = 0;  // The same for the same line of the service's code.
  std::string arguments;    // They order the calls that one step makes with one label.

  std::shared_ptr<Work> work;
  Name name;
  bool answered = false;
  bool reply_lost = false;
  impl::Duration reply_delay{};
};

// Decides whose calls one process group makes, from the order of messages alone. A step's calls
// belong to the work that the step woke, unless some request has been waiting its turn, as for a
// connection or a worker.
class Attribution {
 public:
  struct Made {
    Call* call;
    std::shared_ptr<Work> owner;  // Of the transaction that is open on its connection.
    bool on_waking_connection = false;
  };

  explicit Attribution(Name machine) : machine_(machine) {}

  std::shared_ptr<Work> begin_request(Name name, bool recorded, std::uint64_t task = 0);
  std::shared_ptr<Work> begin_background(std::uint64_t label);
  // Gives each call its work and its name. `woken` is null if the step was a timer's.
  void assign(std::span<const Made> calls, const std::shared_ptr<Work>& woken);

  // Names start afresh with each sale, so that they do not depend on those before it.
  void restart_names() { backgrounds_.clear(); }
  void forget_jobs() { job_labels_.clear(); }

 private:
  Name machine_;
  std::vector<std::shared_ptr<Work>> requests_;         // Oldest first.
  std::map<std::uint64_t, std::uint32_t> backgrounds_;  // How many began with each label.
  std::set<std::uint64_t> job_labels_;  // What timers have sent while no request was waiting.
};

}  // namespace lastseat::sim::lockstep

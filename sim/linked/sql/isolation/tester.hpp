#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/linked/sql/isolation/clients.hpp"
#include "sim/linked/sql/isolation/spec.hpp"

namespace lastseat::sim::sql::isolation {

// Plays schedules, and reports their steps in the words and the order of isolationtester 15.
// Client N is the spec's session N; the last is the one that runs the main setup.
class Tester {
 public:
  Tester(const Spec& spec, Clients& clients)
      : spec_(spec),
        clients_(clients),
        active_(spec.sessions.size()),
        notices_(spec.sessions.size()) {}

  void announce(const Schedule& schedule);
  void set_up();
  void set_up_sessions();
  // isolationtester cancels a step that is still blocked minutes after its session's next one is
  // due. With `only_possible` this stops there instead, and gives the position of that next step.
  std::optional<std::size_t> play(const Schedule& schedule, bool only_possible);
  void tear_down_sessions();
  void tear_down();
  // Rolls back all that the sessions were doing.
  void drop_sessions();
  // Runs SQL that must not wait, on the last connection unless another is named.
  const Reply& run_alone(const SqlBlock& sql, std::optional<std::size_t> session = {});

  std::string output;
  std::string warnings;  // What isolationtester would write to standard error.
  // Each way in which steps and teardowns have failed: its message, and its SQLSTATE.
  std::map<std::string, std::string> errors;
  // How each step ended when it last ran.
  struct Ending {
    std::size_t statements = 0;  // That succeeded.
    std::optional<std::string> error;
  };
  std::map<std::size_t, Ending> endings;

 private:
  enum class Patience : std::uint8_t { first_look, later_look, to_the_end };

  struct Active {
    const Turn* turn = nullptr;
    std::vector<std::size_t> notices_before;  // By session.
  };

  void prepare(const SqlBlock& sql, std::optional<std::size_t> session, bool essential);
  bool make_way(std::size_t session, bool only_possible);
  bool await_answer(std::size_t session);
  bool report(std::size_t session, Patience patience);
  void report_waiting(Patience patience);
  bool is_held_back(const Active& active) const;
  void print_messages(std::size_t session, bool all);

  const Spec& spec_;
  Clients& clients_;
  std::vector<Active> active_;        // By session: the step whose end is not yet reported.
  std::vector<std::size_t> waiting_;  // Those sessions, in the order in which they began.
  std::vector<std::size_t> notices_;
};

}  // namespace lastseat::sim::sql::isolation

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/lockstep/protocol/prepared_sql.hpp"

namespace lastseat::sim::lockstep {

struct Statement {
  std::shared_ptr<PreparedSql> sql;
  std::vector<std::string> parameters;
  std::vector<std::int32_t> result_formats;

  bool ran = false;
  std::int64_t row_count = 0;
  bool wrote = false;
  bool locked = false;
  std::string sqlstate;  // Empty unless it failed.
  std::string message;
  std::vector<std::vector<std::string>> rows;  // Only as many as the session keeps.
  std::vector<std::string> row_changes;        // What `row_change_code` notices said.
};

// The client's messages up to where it waits for an answer.
struct Cycle {
  struct Step {
    char type;  // Of the message that is to be answered.
    std::shared_ptr<PreparedSql> sql;
    std::size_t statement = 0;
  };

  std::string bytes;
  std::vector<Statement> statements;
  std::deque<Step> unanswered;
  bool does_work = false;
  bool starts_session = false;
  bool asks_for_encryption = false;
};

// Follows both directions of one connection in PostgreSQL's protocol. It does no I/O, and throws
// std::invalid_argument for what it cannot follow.
class PostgresSession {
 public:
  // The SQLSTATE of the notices that are for us, and that the client never sees.
  static constexpr std::string_view row_change_code = "LS000";

  explicit PostgresSession(std::size_t rows_to_keep) : rows_to_keep_(rows_to_keep) {}

  // Removes the client's next cycle from `input`, if it is all there. It joins `cycles`.
  bool take_cycle(std::string& input);
  // Moves the server's whole messages from `input` to `output`. If `awaited`, they answer the first
  // of `cycles`, and the result is whether they finish it.
  bool take_reply(std::string& input, std::string& output, bool awaited);

  std::deque<Cycle> cycles;
  std::int32_t backend = 0;  // Its process id.
  bool in_transaction = false;
  bool terminated = false;  // The client has said goodbye.

  // As a client sends them.
  static std::string startup_message(std::string_view user, std::string_view database);
  static std::string query_message(std::string_view sql);
  static std::string query_message(std::string_view sql,
                                   const std::vector<std::optional<std::string>>& parameters);

 private:
  class Reader;

  bool take_opening(std::string& input);
  void read_request(Cycle& cycle, char type, Reader body);
  void add_statement(Cycle& cycle, char type, Statement statement);
  void read_answer(Cycle& cycle, char type, Reader body);

  std::size_t rows_to_keep_;
  std::map<std::string, std::shared_ptr<PreparedSql>, std::less<>> prepared_;
  std::map<std::string, Statement, std::less<>> portals_;
  bool started_ = false;
  bool transaction_has_work_ = false;
  bool skipping_ = false;  // After an error, the server ignores all until the next Sync.
};

}  // namespace lastseat::sim::lockstep

#include "sim/lockstep/protocol/postgres_session.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "sim/lockstep/protocol/postgres_values.hpp"

namespace lastseat::sim::lockstep {
namespace {

constexpr std::int32_t version_3 = 3 << 16;
constexpr std::int32_t ssl_request = 80'877'103;
constexpr std::int32_t gss_request = 80'877'104;
constexpr std::size_t length_size = 4;

std::string integer_bytes(std::size_t value, int size) {
  std::string bytes;
  for (int shift = 8 * (size - 1); shift >= 0; shift -= 8)
    bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string with_length(std::string_view body) {
  return integer_bytes(body.size() + length_size, length_size) += body;
}

// The body of the message whose length is at `at`. None until it is all there.
std::optional<std::string_view> body_at(std::string_view input, std::size_t at) {
  if (input.size() < at + length_size) return std::nullopt;
  const std::int64_t length = big_endian(input.substr(at, length_size));
  if (length < 4) throw std::invalid_argument("a message that is not in PostgreSQL's protocol");
  if (input.size() < at + length) return std::nullopt;
  return input.substr(at + length_size, length - length_size);
}

}  // namespace

// The fields of one message. Past its end, each is empty or zero.
class PostgresSession::Reader {
 public:
  explicit Reader(std::string_view body) : rest_(body) {}

  std::string_view bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::int32_t integer(std::size_t size) {
    return static_cast<std::int32_t>(big_endian(bytes(size)));
  }
  std::size_t count() { return static_cast<std::uint16_t>(integer(2)); }
  std::string_view text() {
    const std::string_view taken = bytes(rest_.find('\0'));
    bytes(1);
    return taken;
  }
  template <class Integer>
  std::vector<Integer> list(std::size_t size) {
    std::vector<Integer> integers(count());
    for (Integer& each : integers) each = static_cast<Integer>(integer(size));
    return integers;
  }
  // A row, or a statement's parameters.
  std::vector<std::string> values(const std::vector<std::int32_t>& formats, const auto& type_of) {
    std::vector<std::string> texts(count());
    for (std::size_t index = 0; index < texts.size(); ++index) {
      const std::int32_t size = integer(4);
      const bool binary = !formats.empty() && formats[std::min(index, formats.size() - 1)] == 1;
      texts[index] = size < 0 ? "NULL"
                     : binary ? text_of_binary(type_of(index), bytes(size))
                              : std::string(bytes(size));
    }
    return texts;
  }
  // Of an error or a notice.
  std::string_view field(char code) const {
    Reader fields = *this;
    for (std::string_view each = fields.text(); !each.empty(); each = fields.text()) {
      if (each.front() == code) return each.substr(1);
    }
    return {};
  }

 private:
  std::string_view rest_;
};

std::string PostgresSession::startup_message(std::string_view user, std::string_view database) {
  std::string body("\0\3\0\0", 4);
  for (const std::string_view word : {std::string_view("user"), user, {"database"}, database, {}})
    (body += word) += '\0';
  return with_length(body);
}

std::string PostgresSession::query_message(std::string_view sql) {
  return 'Q' + with_length(std::string(sql) + '\0');
}

std::string PostgresSession::query_message(
    std::string_view sql, const std::vector<std::optional<std::string>>& parameters) {
  const auto zeros = [](std::size_t count) { return std::string(count, '\0'); };
  std::string bind = zeros(4) + integer_bytes(parameters.size(), 2);
  for (const std::optional<std::string>& value : parameters)
    (bind += integer_bytes(value ? value->size() : ~0UL, 4)) += value.value_or("");
  return 'P' + with_length(zeros(1) + std::string(sql) + zeros(3)) + 'B' +
         with_length(bind + zeros(2)) + 'E' + with_length(zeros(5)) + 'S' + with_length("");
}

bool PostgresSession::take_opening(std::string& input) {
  if (!input.empty() && input.front() != '\0')
    throw std::invalid_argument("TLS or another protocol; connect with sslmode=disable");
  const std::optional<std::string_view> body = body_at(input, 0);
  if (!body) return false;
  const std::int32_t code = Reader(*body).integer(4);
  Cycle& cycle = cycles.emplace_back(Cycle{input.substr(0, length_size + body->size())});
  cycle.asks_for_encryption = code == ssl_request || code == gss_request;
  cycle.starts_session = started_ = code >> 16 == version_3 >> 16;
  cycle.unanswered.push_back({'S'});
  input.erase(0, cycle.bytes.size());
  return true;
}

bool PostgresSession::take_cycle(std::string& input) {
  if (!started_) return take_opening(input);
  std::vector<std::pair<char, std::string_view>> messages;
  std::size_t end = 0;
  for (bool waits = false; !waits;) {
    const std::optional<std::string_view> body = body_at(input, end + 1);
    if (!body) return false;
    const char type = messages.emplace_back(input[end], *body).first;
    end += 1 + length_size + body->size();
    if (type == 'X') {
      terminated = true;
      return false;
    }
    waits = type == 'S' || type == 'Q' || type == 'F' || (type == 'H' && end == input.size());
  }
  Cycle& cycle = cycles.emplace_back(Cycle{input.substr(0, end)});
  for (const auto& [type, body] : messages) read_request(cycle, type, Reader(body));
  input.erase(0, end);
  return true;
}

void PostgresSession::read_request(Cycle& cycle, char type, Reader body) {
  const auto prepared = [&](std::string_view name) {
    const auto found = prepared_.find(name);
    // PREPARE makes statements that no message has shown.
    return found != prepared_.end() ? found->second
                                    : std::make_shared<PreparedSql>("EXECUTE", nullptr);
  };
  std::shared_ptr<PreparedSql> described;
  if (type == 'Q') {
    Statement statement;
    statement.sql = std::make_shared<PreparedSql>(body.text(), &statement.parameters);
    return add_statement(cycle, type, std::move(statement));
  }
  if (type == 'E') {
    Statement portal = portals_[std::string(body.text())];
    if (!portal.sql) portal.sql = std::make_shared<PreparedSql>("FETCH", nullptr);
    return add_statement(cycle, type, std::move(portal));
  }
  if (type == 'P') {
    std::shared_ptr<PreparedSql>& sql = prepared_[std::string(body.text())];
    sql = std::make_shared<PreparedSql>(body.text(), nullptr);
    sql->parameter_types = body.list<std::uint32_t>(4);
  } else if (type == 'B') {
    Statement& portal = portals_[std::string(body.text())];
    portal.sql = prepared(body.text());
    const std::vector<std::uint32_t>& types = portal.sql->parameter_types;
    portal.parameters = body.values(body.list<std::int32_t>(2), [&](std::size_t index) {
      return index < types.size() ? types[index] : 0;
    });
    portal.result_formats = body.list<std::int32_t>(2);
  } else if (type == 'D' || type == 'C') {
    const bool is_portal = body.bytes(1) == "P";
    const std::string name(body.text());
    if (type == 'D') described = is_portal ? portals_[name].sql : prepared(name);
    if (type == 'C') is_portal ? portals_.erase(name) : prepared_.erase(name);
  } else if (type != 'S' && type != 'F') {
    return;
  }
  cycle.unanswered.push_back({type, described});
}

void PostgresSession::add_statement(Cycle& cycle, char type, Statement statement) {
  using Effect = PreparedSql::Effect;
  const Effect effect = statement.sql->effect;
  cycle.does_work |= effect == Effect::work || (effect == Effect::end && transaction_has_work_);
  if (effect != Effect::none) transaction_has_work_ = effect == Effect::work;
  cycle.unanswered.push_back({type, statement.sql, cycle.statements.size()});
  cycle.statements.push_back(std::move(statement));
}

bool PostgresSession::take_reply(std::string& input, std::string& output, bool awaited) {
  const auto is_finished = [&] {
    if (!awaited) return false;
    std::deque<Cycle::Step>& steps = cycles.front().unanswered;
    while (skipping_ && !steps.empty() && steps.front().type != 'S') steps.pop_front();
    return steps.empty();
  };
  std::size_t at = 0;
  while (!is_finished()) {
    const std::optional<std::string_view> body = body_at(input, at + 1);
    if (!body) break;
    const char type = input[at];
    const std::size_t size = 1 + length_size + body->size();
    if (type == 'G' || type == 'W') throw std::invalid_argument("COPY FROM STDIN or replication");
    if (awaited) read_answer(cycles.front(), type, Reader(*body));
    if (type != 'N' || Reader(*body).field('C') != row_change_code) output.append(input, at, size);
    at += size;
  }
  input.erase(0, at);
  return is_finished();
}

void PostgresSession::read_answer(Cycle& cycle, char type, Reader body) {
  const Cycle::Step step = cycle.unanswered.front();
  Statement other;
  // A deferred constraint fails at the Sync, after its statement has succeeded.
  Statement& statement = step.type == 'E' || step.type == 'Q' ? cycle.statements[step.statement]
                         : cycle.statements.empty()           ? other
                                                              : cycle.statements.back();
  if (type == 'K') {
    backend = body.integer(4);
  } else if (type == 't' && step.sql) {
    step.sql->parameter_types = body.list<std::uint32_t>(4);
  } else if (type == 'T' && step.sql) {
    step.sql->columns.resize(body.count());
    for (PreparedSql::Column& column : step.sql->columns) {
      column.name = body.text();
      body.bytes(6);
      column.type = body.integer(4);
      body.bytes(8);
    }
  } else if (type == 'D' && step.sql) {
    ++statement.row_count;
    const std::vector<PreparedSql::Column>& columns = step.sql->columns;
    if (statement.rows.size() < rows_to_keep_) {
      statement.rows.push_back(body.values(statement.result_formats, [&](std::size_t index) {
        return index < columns.size() ? columns[index].type : 0;
      }));
    }
  } else if (type == 'C' && step.sql) {
    const std::string_view tag = body.text();
    std::int64_t rows = 0;
    std::from_chars(tag.data() + (tag.rfind(' ') + 1), tag.data() + tag.size(), rows);
    const bool changes =
        tag.starts_with("UPDATE") || tag.starts_with("DELETE") || tag.starts_with("MERGE");
    statement.row_count = std::max(statement.row_count, rows);
    statement.wrote |= rows > 0 && (changes || tag.starts_with("INSERT"));
    statement.locked |= rows > 0 && (changes || step.sql->locks);
  } else if (type == 'N' && body.field('C') == row_change_code) {
    statement.row_changes.emplace_back(body.field('M'));
  } else if (type == 'E') {
    statement.ran = true;
    statement.sqlstate = body.field('C');
    statement.message = body.field('M');
    skipping_ = step.type != 'Q' && step.type != 'F';
  } else if (type == 'Z') {
    skipping_ = false;
    in_transaction = body.bytes(1) != "I";
    if (!in_transaction && cycles.size() == 1) transaction_has_work_ = false;
  }
  const bool ends_with_ready = step.type == 'S' || step.type == 'Q' || step.type == 'F';
  if (ends_with_ready ? type == 'Z'
                      : std::string_view("123TnCIs").find(type) != std::string_view::npos) {
    statement.ran |= step.type == 'E' || step.type == 'Q';
    cycle.unanswered.pop_front();
  }
}

}  // namespace lastseat::sim::lockstep

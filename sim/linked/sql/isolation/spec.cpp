#include "sim/linked/sql/isolation/spec.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <utility>

#include "impl/pgsql/text.hpp"
#include "impl/pgsql/types.hpp"

namespace lastseat::sim::sql::isolation {
namespace {

using impl::pgsql::in_quotes;

struct Token {
  enum class Kind : std::uint8_t { end, symbol, name, number, sql };

  Kind kind = Kind::end;
  std::string text;
  std::size_t line = 0;

  bool operator==(const Token&) const = default;
};

bool is_in_string(std::string_view sql) {
  bool open = false;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    if (sql[at] == '\'') open = !open;
    if (!open && sql.substr(at).starts_with("--")) at = std::min(sql.find('\n', at), sql.size());
  }
  return open;
}

class SpecLexer {
 public:
  explicit SpecLexer(std::string_view text) : rest_(text) {}

  static bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
  }

  Token next() {
    skip_blanks();
    const std::size_t line = line_;
    if (rest_.empty()) return {Token::Kind::end, "", line};
    const char first = rest_[0];
    if (first == '{') return {Token::Kind::sql, sql_block(), line};
    if (first == '"') return {Token::Kind::name, quoted_name(), line};
    if (is_digit(first)) return {Token::Kind::number, take_while(is_digit), line};
    if (std::string_view(",()*").find(first) != std::string_view::npos) {
      return {Token::Kind::symbol, take(1), line};
    }
    if (!starts_name(first)) throw SpecError(line, "unexpected character " + in_quotes(take(1)));
    std::string word = take_while([](char c) { return starts_name(c) || is_digit(c) || c == '$'; });
    constexpr std::array keywords = {"notices", "permutation", "session",
                                     "setup",   "step",        "teardown"};
    const bool keyword = std::ranges::count(keywords, word) > 0;
    return {keyword ? Token::Kind::symbol : Token::Kind::name, std::move(word), line};
  }

 private:
  static bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f'; }

  // Drops the CR of each CRLF.
  std::string take(std::size_t count) {
    std::string taken;
    for (const char letter : rest_.substr(0, count)) {
      if (letter == '\n' && taken.ends_with('\r')) taken.pop_back();
      if (letter == '\n') ++line_;
      taken += letter;
    }
    rest_.remove_prefix(count);
    return taken;
  }

  std::string take_while(bool (*wanted)(char)) {
    return take(static_cast<std::size_t>(std::ranges::find_if_not(rest_, wanted) - rest_.begin()));
  }

  void skip_blanks() {
    do {
      if (rest_.starts_with('#')) take_while([](char c) { return c != '\n'; });
      take_while([](char c) { return is_space(c) || c == '\n'; });
    } while (rest_.starts_with('#'));
  }

  // The first closing brace ends it, even inside quotes.
  std::string sql_block() {
    take(1);
    take_while(is_space);
    const std::size_t end = rest_.find('}');
    if (end == std::string_view::npos) throw SpecError(line_, "this { is never closed");
    // A quote is still open, and what follows can only be more of the SQL.
    const std::size_t next = rest_.find_first_not_of(" \t\r\n", end + 1);
    const bool cut = is_in_string(rest_.substr(0, end)) && next != std::string_view::npos &&
                     !starts_name(rest_[next]) && rest_[next] != '#';
    std::string sql = take(end);
    if (cut) {
      throw SpecError(
          line_,
          R"(a } ends the block even inside a string; write it as \x7d, as in E'{"a": 1\x7d')");
    }
    take(1);
    while (!sql.empty() && is_space(sql.back())) sql.pop_back();
    return sql;
  }

  std::string quoted_name() {
    std::string name;
    for (;;) {
      take(1);
      name += take_while([](char c) { return c != '"' && c != '\n'; });
      if (!rest_.starts_with('"')) throw SpecError(line_, "this quoted name is never closed");
      take(1);
      if (!rest_.starts_with('"')) return name;
      name += '"';
    }
  }

  std::string_view rest_;
  std::size_t line_ = 1;
};

class SpecParser {
 public:
  explicit SpecParser(std::string_view text) : lexer_(text), token_(lexer_.next()) {}

  Spec parse() && {
    while (auto setup = block_after("setup")) spec_.setups.push_back(*std::move(setup));
    spec_.teardown = block_after("teardown");
    if (!at("session")) unexpected("\"session\"");
    while (accept("session")) session();
    while (accept("permutation")) permutation();
    if (token_.kind != Token::Kind::end) {
      unexpected(spec_.permutations.empty() ? R"("step", "session" or "permutation")"
                                            : "a step's name");
    }
    return std::move(spec_);
  }

 private:
  bool at(std::string_view symbol) const {
    return token_.kind == Token::Kind::symbol && token_.text == symbol;
  }

  bool accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    token_ = lexer_.next();
    return true;
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    std::string found = in_quotes(token_.text.substr(0, 60));
    if (token_.kind == Token::Kind::end) found = "the end of the file";
    if (token_.kind == Token::Kind::sql) found = "a block of SQL";
    throw SpecError(token_.line, "expected " + wanted + ", but found " + found);
  }

  Token expect(Token::Kind kind, const std::string& wanted) {
    if (token_.kind != kind) unexpected(wanted);
    if (kind == Token::Kind::name && token_.text.size() > 200) {
      throw SpecError(token_.line, "a name may have at most 200 bytes");
    }
    return std::exchange(token_, lexer_.next());
  }

  SqlBlock block() {
    Token sql = expect(Token::Kind::sql, "SQL in braces");
    return {std::move(sql.text), sql.line};
  }

  std::optional<SqlBlock> block_after(std::string_view keyword) {
    if (!accept(keyword)) return std::nullopt;
    return block();
  }

  void limit(std::size_t count, std::size_t most, const std::string& things) const {
    if (count >= most)
      throw SpecError(token_.line, "more than " + std::to_string(most) + " " + things);
  }

  void session() {
    limit(spec_.sessions.size(), max_sessions, "sessions");
    SpecSession added{.name = expect(Token::Kind::name, "the session's name").text};
    added.setup = block_after("setup");
    if (!at("step")) unexpected("\"step\"");
    while (accept("step")) {
      limit(spec_.steps.size(), max_steps, "steps");
      const Token name = expect(Token::Kind::name, "the step's name");
      if (!steps_.emplace(name.text, spec_.steps.size()).second) {
        throw SpecError(name.line, "there is already a step named " + in_quotes(name.text));
      }
      spec_.steps.push_back({name.text, spec_.sessions.size(), block()});
    }
    added.teardown = block_after("teardown");
    spec_.sessions.push_back(std::move(added));
  }

  std::size_t step_reference() {
    const Token name = expect(Token::Kind::name, "a step's name");
    const auto found = steps_.find(name.text);
    if (found == steps_.end())
      throw SpecError(name.line, "there is no step named " + in_quotes(name.text));
    return found->second;
  }

  void permutation() {
    Schedule& schedule = spec_.permutations.emplace_back();
    do {
      limit(schedule.size(), max_steps, "steps in a permutation");
      Turn& turn = schedule.emplace_back(Turn{step_reference()});
      if (!accept("(")) continue;
      do {
        limit(turn.markers.size(), max_sessions, "markers on a step");
        turn.markers.push_back(marker(spec_.steps[turn.step]));
      } while (accept(","));
      if (!accept(")")) unexpected("\")\"");
    } while (token_.kind == Token::Kind::name);
  }

  Marker marker(const Step& marked) {
    if (accept("*")) return {};
    const std::size_t line = token_.line;
    Marker read{.step = step_reference()};
    if (spec_.steps[*read.step].session == marked.session) {
      throw SpecError(line, "step " + in_quotes(marked.name) + " cannot wait for its own session");
    }
    if (!accept("notices")) return read;
    const std::string digits = expect(Token::Kind::number, "a number of notices").text;
    if (digits.size() > 9) throw SpecError(line, "too many notices");
    std::from_chars(digits.data(), digits.data() + digits.size(), read.notices.emplace());
    return read;
  }

  SpecLexer lexer_;
  Token token_;
  Spec spec_;
  std::map<std::string, std::size_t> steps_;
};

}  // namespace

std::size_t SqlBlock::line_at(std::size_t offset) const {
  return line + static_cast<std::size_t>(
                    std::ranges::count(std::string_view(text).substr(0, offset), '\n'));
}

std::string spelling_of(const std::string& name) {
  const bool plain = !name.empty() && SpecLexer::starts_name(name[0]) &&
                     SpecLexer(name).next() == Token{Token::Kind::name, name, 1};
  return plain ? name : impl::pgsql::identifier(name);
}

Spec read_spec(std::string_view text) {
  if (text.size() > max_spec_bytes) throw SpecError(0, "a spec may have at most 1 MiB");
  return SpecParser(text).parse();
}

}  // namespace lastseat::sim::sql::isolation

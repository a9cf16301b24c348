#include "traces/support/sql_text.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include <absl/strings/ascii.h>
#include <pg_query.h>
#include <pg_query/pg_query.pb-c.h>

namespace lastseat::traces {
namespace {

// A keyword, a name or a comma, and how many brackets are open around it.
struct SqlToken {
  std::string capitals;
  std::size_t start = 0;
  std::size_t end = 0;
  int depth = 0;
};

bool in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Visits none if PostgreSQL's scanner rejects the text.
void for_each_token(std::string_view sql, const auto& visit) {
  const PgQueryScanResult packed = pg_query_scan(std::string(sql).c_str());
  PgQuery__ScanResult* const scan = pg_query__scan_result__unpack(
      nullptr, packed.pbuf.len, reinterpret_cast<const std::uint8_t*>(packed.pbuf.data));
  pg_query_free_scan_result(packed);
  if (scan == nullptr) return;
  std::ranges::for_each(std::span(scan->tokens, scan->n_tokens), visit);
  pg_query__scan_result__free_unpacked(scan, nullptr);
}

std::vector<SqlToken> tokens_of(std::string_view sql) {
  std::vector<SqlToken> tokens;
  int depth = 0;
  for_each_token(sql, [&](const PgQuery__ScanToken* token) {
    const char first = sql[token->start];
    depth += first == '(' ? 1 : first == ')' ? -1 : 0;
    if (first != ',' && first != '"' && !in_word(first)) return;
    const std::size_t quote = first == '"' ? 1 : 0;
    SqlToken& word = tokens.emplace_back(
        SqlToken{std::string(sql.substr(token->start, token->end - token->start)),
                 token->start + quote, token->end - quote, depth});
    for (char& letter : word.capitals)
      letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  });
  return tokens;
}

std::string label_of(std::string_view expression) {
  std::string label = on_one_line(expression);
  if (const std::size_t alias = label.rfind(" AS "); alias != std::string::npos)
    return label.substr(alias + 4);
  const bool is_column =
      std::ranges::all_of(label, [](char letter) { return in_word(letter) || letter == '.'; });
  return is_column ? label.substr(label.rfind('.') + 1) : label;
}

bool made_of(std::string_view text, std::string_view letters) {
  return text.find_first_not_of(letters) == std::string_view::npos;
}

}  // namespace

SqlGist gist_of(std::string_view sql) {
  const std::vector<SqlToken> tokens = tokens_of(sql);
  SqlGist gist{tokens.empty() ? "" : tokens.front().capitals};
  int table_depth = 0;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const std::string& before = tokens[at - 1].capitals;
    const SqlToken& token = tokens[at];
    gist.locks = gist.locks ||
                 (before == "FOR" && (token.capitals == "UPDATE" || token.capitals == "SHARE" ||
                                      token.capitals == "NO" || token.capitals == "KEY"));
    const bool after_update =
        before == "UPDATE" && (at == 1 || tokens[at - 2].depth != token.depth);
    const bool is_table =
        (before == "FROM" || before == "INTO" || after_update) && token.capitals != "SELECT";
    if (is_table && (gist.table.empty() || token.depth < table_depth)) {
      gist.table = sql.substr(token.start, token.end - token.start);
      table_depth = token.depth;
    }
  }
  return gist;
}

std::vector<std::string> column_labels(std::string_view sql) {
  std::vector<std::string> labels;
  std::size_t start = std::string_view::npos;
  for (const SqlToken& token : tokens_of(sql)) {
    if (token.depth != 0) continue;
    if (token.capitals == "SELECT" || token.capitals == "RETURNING") {
      labels.clear();
      start = token.end;
    } else if (start != std::string_view::npos &&
               (token.capitals == "," || token.capitals == "FROM")) {
      labels.push_back(label_of(sql.substr(start, token.start - start)));
      start = token.capitals == "," ? token.end : std::string_view::npos;
    }
  }
  if (start != std::string_view::npos) labels.push_back(label_of(sql.substr(start)));
  return labels;
}

std::string without_literals(std::string_view sql, std::vector<std::string>& values) {
  std::string text;
  std::size_t copied = 0;
  for_each_token(sql, [&](const PgQuery__ScanToken* token) {
    const bool quoted = token->token == PG_QUERY__TOKEN__SCONST;
    const bool literal = quoted || token->token == PG_QUERY__TOKEN__ICONST ||
                         token->token == PG_QUERY__TOKEN__FCONST;
    if (!literal && token->token != PG_QUERY__TOKEN__C_COMMENT &&
        token->token != PG_QUERY__TOKEN__SQL_COMMENT)
      return;
    text += sql.substr(copied, token->start - copied);
    copied = token->end;
    if (!literal) return;
    const std::string_view value = sql.substr(token->start, token->end - token->start);
    values.emplace_back(value.starts_with('\'') ? value.substr(1, value.size() - 2) : value);
    text += '$' + std::to_string(values.size());
  });
  return text += sql.substr(copied);
}

std::string on_one_line(std::string_view sql) {
  std::string line;
  for (const char letter : sql) {
    const bool space = letter == ' ' || letter == '\n' || letter == '\t';
    if (!space || (!line.empty() && line.back() != ' ')) line += space ? ' ' : letter;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

std::string_view isolation_named(std::string_view sql) {
  const std::string text = absl::AsciiStrToUpper(std::string(sql));
  for (const std::string_view level : {"SERIALIZABLE", "REPEATABLE READ"}) {
    if (text.find("ISOLATION LEVEL " + std::string(level)) != std::string::npos) return level;
  }
  return "";
}

Salience salience_of(std::string_view value) {
  constexpr std::size_t token_digits = 10;
  if (value.empty() || value == "NULL") return Salience::null;
  if (made_of(value, "-0123456789") || value == "true" || value == "false") return Salience::number;
  if (made_of(value, "-0123456789:.T +Z") && value.find(':') != value.npos) return Salience::time;
  if (made_of(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")) return Salience::status;
  const bool ends_in_hex = value.size() >= token_digits &&
                           made_of(value.substr(value.size() - token_digits), "0123456789abcdef");
  return ends_in_hex ? Salience::token : Salience::text;
}

}  // namespace lastseat::traces

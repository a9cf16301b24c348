#include "impl/pgsql/parsed_sql.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <pg_query.h>

#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

// libpg_query recurses without a guard, so the limits on depth must come before it.
void check_size(std::string_view text) {
  if (text.size() > ParsedSql::max_bytes) throw UnsupportedSql("SQL longer than 100,000 bytes", 0);
  if (!is_utf8(text)) throw UnsupportedSql("SQL that is not UTF-8 text", 0);
  const auto operators = std::ranges::count_if(text, [](char letter) {
    return std::string_view("+-*/%^|&#~!@<>=:?`[").find(letter) != std::string_view::npos;
  });
  if (static_cast<std::size_t>(operators) > ParsedSql::max_operators) {
    throw UnsupportedSql("SQL with more than 5,000 operator characters", 0);
  }
}

boost::json::value parse_tree(const std::string& text) {
  const PgQueryParseResult parsed = pg_query_parse(text.c_str());
  const bool failed = parsed.error != nullptr;
  const std::string output = failed ? parsed.error->message : parsed.parse_tree;
  const int position = failed ? std::max(parsed.error->cursorpos - 1, 0) : 0;
  pg_query_free_parse_result(parsed);
  if (failed && output == "out of memory") throw std::bad_alloc();
  if (failed && (output.starts_with("syntax error") || output.starts_with("unterminated"))) {
    throw SqlError("42601", output);
  }
  if (failed) {
    throw UnsupportedSql("SQL that the parser rejects (" + output + ")",
                         first_characters(text, static_cast<std::size_t>(position)).size());
  }
  boost::system::error_code error;
  boost::json::value tree =
      boost::json::parse(output, error, {}, {.max_depth = ParsedSql::max_depth});
  if (error == boost::json::error::too_deep) throw UnsupportedSql("SQL nested this deeply", 0);
  if (error) throw UnsupportedSql("this use of escapes or quotes", 0);
  return tree;
}

std::size_t skip_comments(std::string_view text, std::size_t at) {
  for (;;) {
    at = std::min(text.find_first_not_of(" \t\r\n\f", at), text.size());
    const bool line = text.substr(at).starts_with("--");
    if (!line && !text.substr(at).starts_with("/*")) return at;
    at = std::min(text.find(line ? "\n" : "*/", at + 2), text.size()) + (line ? 1 : 2);
  }
}

Command command_of(Node node) {
  const std::string_view type = node.type();
  for (const auto* name : {"SelectStmt", "InsertStmt", "UpdateStmt", "DeleteStmt"}) {
    if (type == name) return Command::query;
  }
  for (const auto* name : {"CreateStmt", "IndexStmt", "CreateSeqStmt", "AlterTableStmt", "DropStmt",
                           "CreateExtensionStmt"}) {
    if (type == name) return Command::define;
  }
  if (type == "VariableSetStmt") {
    return node["name"].text() == "TRANSACTION" ? Command::set_transaction : Command::set;
  }
  if (type == "ConstraintsSetStmt") return Command::set_constraints;
  if (type != "TransactionStmt") node.refuse();
  const std::string kind = node["kind"].text();
  if (kind == "TRANS_STMT_BEGIN" || kind == "TRANS_STMT_START") return Command::begin;
  if (kind == "TRANS_STMT_COMMIT") return Command::commit;
  if (kind == "TRANS_STMT_ROLLBACK") return Command::rollback;
  if (kind == "TRANS_STMT_SAVEPOINT") return Command::savepoint;
  if (kind == "TRANS_STMT_RELEASE") return Command::release;
  if (kind == "TRANS_STMT_ROLLBACK_TO") return Command::rollback_to;
  node.refuse("two-phase commit");
}

std::vector<Node> statements_in(const boost::json::value& tree, std::string_view text) {
  std::vector<Node> statements;
  for (const auto& item : tree.at("stmts").as_array()) {
    const auto start = static_cast<std::size_t>(Node(&item, 0)["stmt_location"].number());
    statements.emplace_back(&item.at("stmt"), skip_comments(text, start));
  }
  return statements;
}

UnsupportedSql in_users_words(const UnsupportedSql& refusal, std::string_view text) {
  if (!std::string_view(refusal.what()).starts_with(unnamed_construct)) return refusal;
  const std::string_view rest = text.substr(std::min(refusal.offset(), text.size()));
  const std::string_view words = first_characters(rest.substr(0, rest.find_first_of(";\n")), 50);
  return {"the SQL at " + in_quotes(trimmed(words)), refusal.offset()};
}

void bind_node(Node node, Binder binder, Statement& statement) {
  if (statement.command == Command::query) {
    statement.query = binder.query(node);
  } else if (statement.command == Command::define) {
    binder.define(node);
  } else {
    binder.control(node);
  }
}

}  // namespace

struct ParsedSql::Tree {
  boost::json::value json;
  std::vector<Node> statements;
};

ParsedSql::ParsedSql(std::string_view text) {
  check_size(text);
  text_ = text;
  tree_ = std::make_unique<Tree>(Tree{parse_tree(text_), {}});
  tree_->statements = statements_in(tree_->json, text_);
  try {
    for (const Node& node : tree_->statements) commands_.push_back(command_of(node));
  } catch (const UnsupportedSql& refusal) {
    throw in_users_words(refusal, text_);
  }
}

ParsedSql::~ParsedSql() = default;

std::size_t ParsedSql::offset(std::size_t index) const {
  return tree_->statements.at(index).offset();
}

Statement ParsedSql::bind(std::size_t index, const Catalog& catalog,
                          std::span<const Type> parameters) const {
  Statement statement{.command = command(index)};
  try {
    bind_node(tree_->statements[index], Binder(catalog, text_, parameters, statement), statement);
  } catch (const UnsupportedSql& refusal) {
    throw in_users_words(refusal, text_);
  }
  return statement;
}

std::vector<UnsupportedSql> ParsedSql::survey(const std::string& text, Catalog& catalog,
                                              const std::function<void(const Statement&)>& check) {
  std::vector<UnsupportedSql> refusals;
  const auto attempt = [&](std::size_t offset, const auto& step) {
    try {
      step();
    } catch (const UnsupportedSql& refusal) {
      refusals.push_back(located(refusal, refusal.offset() == 0 ? offset : refusal.offset()));
    } catch (const SqlError&) {
      return;  // PostgreSQL would fail too, so this is no refusal.
    }
  };
  attempt(0, [&] {
    check_size(text);
    const boost::json::value tree = parse_tree(text);
    for (const Node& node : statements_in(tree, text)) {
      attempt(node.offset(), [&] {
        Statement statement{.command = command_of(node)};
        bind_node(node, Binder(catalog, text, {}, statement, &refusals), statement);
        if (statement.catalog) catalog = *statement.catalog;
        check(statement);
      });
    }
  });
  for (UnsupportedSql& refusal : refusals) refusal = in_users_words(refusal, text);
  return refusals;
}

}  // namespace lastseat::impl::pgsql

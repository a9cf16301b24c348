#include "traces/support/sql_reads.hpp"

#include <ranges>

#include <boost/json/parse.hpp>
#include <pg_query.h>

namespace lastseat::traces {
namespace {

using Node = boost::json::value;

const Node& node_at(const Node& node, std::string_view path) {
  static const Node none;
  boost::system::error_code error;
  const Node* const found = node.find_pointer(path, error);
  return found != nullptr ? *found : none;
}

std::string word_at(const Node& node, std::string_view path) {
  const Node& found = node_at(node, path);
  return found.is_string() ? std::string(found.get_string()) : "";
}

// Visits each member at any depth, and goes into those for which `visit` says so.
void each_member(const Node& node, const auto& visit) {
  if (node.is_array()) {
    for (const Node& item : node.get_array()) each_member(item, visit);
  } else if (node.is_object()) {
    for (const auto& member : node.get_object()) {
      if (visit(std::string_view(member.key()), member.value())) each_member(member.value(), visit);
    }
  }
}

class ReadFinder {
 public:
  std::vector<TableRead> reads;

  void read_statement(const Node& statement) {
    scopes_.emplace_back();
    each_member(statement, [&](std::string_view key, const Node& node) {
      if (const std::string table = word_at(node, "/relname"); !table.empty()) {
        const std::string alias = word_at(node, "/alias/aliasname");
        scopes_.back().push_back(reads.size());
        reads.push_back({table, alias.empty() ? table : alias});
      }
      return !key.ends_with("Stmt") && key != "lockingClause";
    });
    read_expressions(statement, true);
    scopes_.pop_back();
  }

 private:
  // An equality narrows the rows only in a condition, with nothing but AND above it.
  void read_expressions(const Node& tree, bool narrows) {
    each_member(tree, [&](std::string_view key, const Node& node) {
      if (key.ends_with("Stmt")) return read_statement(node), false;
      if (key == "ColumnRef") {
        for (TableRead* read : owners_of(node)) read->columns.insert(name_of_column(node));
      }
      if (key == "A_Expr" && narrows) read_equality(node);
      const bool widens = key == "CaseExpr" || key == "ResTarget" || key == "SortBy" ||
                          (key == "BoolExpr" && word_at(node, "/boolop") != "AND_EXPR");
      if (widens) read_expressions(node, false);
      return !widens;
    });
  }

  void read_equality(const Node& comparison) {
    const Node& column = node_at(comparison, "/lexpr/ColumnRef");
    const std::string kind = word_at(comparison, "/kind");
    if (column.is_null() || word_at(comparison, "/name/0/String/sval") != "=" ||
        (kind != "AEXPR_OP" && kind != "AEXPR_IN"))
      return;
    TableRead::Filter filter{name_of_column(column)};
    each_member(node_at(comparison, "/rexpr"), [&](std::string_view key, const Node& node) {
      if (key == "number" && node.is_int64()) filter.parameters.push_back(node.get_int64());
      return key == "ParamRef" || key == "TypeCast" || key == "arg" || key == "List" ||
             key == "items";
    });
    if (filter.parameters.empty()) return;
    for (TableRead* read : owners_of(column)) read->filters.push_back(filter);
  }

  static std::size_t depth_of(const Node& column) { return column.at("fields").as_array().size(); }

  static std::string name_of_column(const Node& column) {
    const std::string name = word_at(column.at("fields").at(depth_of(column) - 1), "/String/sval");
    return name.empty() ? "*" : name;
  }

  // With no schema at hand, a bare name may belong to any table of the nearest query.
  std::vector<TableRead*> owners_of(const Node& column) {
    const std::size_t depth = depth_of(column);
    const std::string alias =
        depth > 1 ? word_at(column.at("fields").at(depth - 2), "/String/sval") : "";
    std::vector<TableRead*> owners;
    for (const std::vector<std::size_t>& scope : std::views::reverse(scopes_)) {
      for (const std::size_t index : scope) {
        if (alias.empty() || reads[index].alias == alias) owners.push_back(&reads[index]);
      }
      if (!owners.empty()) break;
    }
    return owners;
  }

  std::vector<std::vector<std::size_t>> scopes_;
};

}  // namespace

std::vector<TableRead> reads_of(std::string_view sql) {
  // The parser's output recurses, so a text that could nest deeply is left alone.
  constexpr std::size_t longest_sql = 20'000;
  if (sql.size() > longest_sql) return {};
  const PgQueryParseResult parsed = pg_query_parse(std::string(sql).c_str());
  boost::system::error_code error;
  const Node tree = boost::json::parse(parsed.error == nullptr ? parsed.parse_tree : "", error, {},
                                       {.max_depth = 400});
  pg_query_free_parse_result(parsed);
  ReadFinder finder;
  finder.read_statement(tree);
  return std::move(finder.reads);
}

}  // namespace lastseat::traces

#include "impl/pgsql/binder/node.hpp"

#include <algorithm>
#include <utility>

#include <boost/json/value.hpp>

#include "impl/ports/sql.hpp"

namespace lastseat::impl::pgsql {
namespace {

// What users call the parser's nodes and fields.
std::string construct_named(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"A_ArrayExpr", "an array"},
      {"A_Indirection", "a subscript or field selection"},
      {"CallStmt", "CALL"},
      {"CollateClause", "COLLATE"},
      {"CopyStmt", "COPY"},
      {"CreateEnumStmt", "CREATE TYPE"},
      {"CreateFunctionStmt", "CREATE FUNCTION"},
      {"CreateSchemaStmt", "CREATE SCHEMA"},
      {"CreateTableAsStmt", "CREATE ... AS"},
      {"CreateTrigStmt", "CREATE TRIGGER"},
      {"CurrentOfExpr", "WHERE CURRENT OF"},
      {"DeclareCursorStmt", "DECLARE CURSOR"},
      {"DoStmt", "DO"},
      {"ExecuteStmt", "EXECUTE"},
      {"ExplainStmt", "EXPLAIN"},
      {"GroupingSet", "a grouping set"},
      {"ListenStmt", "LISTEN"},
      {"LockStmt", "LOCK TABLE"},
      {"MergeStmt", "MERGE"},
      {"NotifyStmt", "NOTIFY"},
      {"PrepareStmt", "PREPARE"},
      {"RangeTableSample", "TABLESAMPLE"},
      {"RenameStmt", "RENAME"},
      {"RowExpr", "a row value"},
      {"SetToDefault", "DEFAULT in an expression"},
      {"TableLikeClause", "LIKE in CREATE TABLE"},
      {"TruncateStmt", "TRUNCATE"},
      {"VacuumStmt", "VACUUM or ANALYZE"},
      {"VariableShowStmt", "SHOW"},
      {"ViewStmt", "CREATE VIEW"},
      {"arrayBounds", "an array"},
      {"chain", "AND CHAIN"},
      {"collClause", "COLLATE"},
      {"collation", "COLLATE"},
      {"concurrent", "CONCURRENTLY"},
      {"indirection", "a subscript or field selection"},
      {"inhRelations", "INHERITS or PARTITION OF"},
      {"intoClause", "SELECT INTO"},
      {"isNatural", "NATURAL JOIN"},
      {"lateral", "LATERAL"},
      {"nulls_not_distinct", "NULLS NOT DISTINCT"},
      {"ordinality", "WITH ORDINALITY"},
      {"options", "a WITH clause of storage parameters"},
      {"partspec", "PARTITION BY"},
      {"recursive", "WITH RECURSIVE"},
      {"schemaname", "a schema name"},
      {"skip_validation", "NOT VALID"},
      {"windowClause", "WINDOW"},
  };
  for (const auto& [known, words] : names) {
    if (known == name) return std::string(words);
  }
  return std::string(unnamed_construct);
}

}  // namespace

Node::Node(const boost::json::value* value, std::size_t outer_offset)
    : value_(value), offset_(outer_offset) {
  const auto* object = value ? value->if_object() : nullptr;
  if (!object) return;
  if (object->size() == 1 && object->begin()->key()[0] <= 'Z') {
    type_ = object->begin()->key();
    value_ = &object->begin()->value();
  }
  const auto* location =
      value_->is_object() ? value_->get_object().if_contains("location") : nullptr;
  if (location && location->is_int64() && location->get_int64() >= 0) {
    offset_ = static_cast<std::size_t>(location->get_int64());
  }
}

Node Node::operator[](std::string_view field) const {
  const auto* object = value_ ? value_->if_object() : nullptr;
  return {object ? object->if_contains(field) : nullptr, offset_};
}

std::vector<Node> Node::items() const {
  if (type_ == "List") return (*this)["items"].items();
  std::vector<Node> items;
  if (const auto* array = value_ ? value_->if_array() : nullptr) {
    for (const auto& item : *array) items.emplace_back(&item, offset_);
  }
  return items;
}

std::string Node::text() const {
  if (!value_) return "";
  return value_->is_string() ? std::string(value_->get_string()) : (*this)["sval"].text();
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> texts;
  for (const Node& item : items()) texts.push_back(item.text());
  return texts;
}

std::int64_t Node::number() const {
  if (!value_) return 0;
  return value_->is_int64() ? value_->get_int64() : (*this)["ival"].number();
}

void Node::allow(std::initializer_list<std::string_view> fields) const {
  if (!value_ || !value_->is_object()) return;
  for (const auto& entry : value_->get_object()) {
    const std::string_view field = entry.key();
    if (field == "location" || std::ranges::count(fields, field) > 0) continue;
    const Node found = (*this)[field];
    const std::vector<Node> parts = found.items();
    (parts.empty() ? found : parts.front()).refuse(construct_named(field));
  }
}

void Node::refuse(const std::string& construct) const { throw UnsupportedSql(construct, offset_); }
void Node::refuse() const { refuse(construct_named(type_)); }

}  // namespace lastseat::impl::pgsql

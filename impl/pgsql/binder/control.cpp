#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

std::optional<bool> asks_repeatable_read(Node options) {
  std::optional<bool> repeatable;
  for (const Node& option : options.items()) {
    const std::string name = option["defname"].text();
    if (name == "transaction_isolation") {
      const std::string level = option["arg"].text();
      if (level == "serializable") option.refuse("SERIALIZABLE");
      if (level == "read uncommitted") option.refuse("READ UNCOMMITTED");
      repeatable = level == "repeatable read";
    } else if (option["arg"].number() != 0) {
      option.refuse(name == "transaction_read_only" ? "READ ONLY" : "DEFERRABLE");
    }
  }
  return repeatable;
}

}  // namespace

void Binder::control(Node node) {
  if (node.type() == "TransactionStmt") {
    node.allow({"kind", "options", "savepoint_name"});
    statement_.name = node["savepoint_name"].text();
    statement_.repeatable_read = asks_repeatable_read(node["options"]);
    return;
  }
  const std::string name = node["name"].text();
  const std::vector<Node> values = node["args"].items();
  statement_.local = static_cast<bool>(node["is_local"]);
  if (statement_.command == Command::set_transaction) {
    statement_.repeatable_read = asks_repeatable_read(node["args"]);
  } else if (name == "SESSION CHARACTERISTICS") {
    const std::optional<bool> repeatable = asks_repeatable_read(node["args"]);
    if (!repeatable) node.refuse("SET SESSION CHARACTERISTICS without an isolation level");
    statement_.name = "default_transaction_isolation";
    statement_.value = *repeatable ? "repeatable read" : "read committed";
  } else if (values.size() > 1 || node["kind"].text() == "VAR_SET_CURRENT") {
    node.refuse("this form of SET " + name);
  } else {
    statement_.name = lowered(name);
    if (values.empty()) return;
    if (values[0].type() != "A_Const") node.refuse("this form of SET " + name);
    const Expr& value = *expression(values[0]);
    statement_.value = format_value(value.value, value.type);
  }
}

}  // namespace lastseat::impl::pgsql

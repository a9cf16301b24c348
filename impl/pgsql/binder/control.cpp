#include "impl/pgsql/binder/binder.hpp"
#include "impl/pgsql/text.hpp"

namespace lastseat::impl::pgsql {
namespace {

void read_modes(Node options, Statement& statement) {
  for (const Node& option : options.items()) {
    const std::string name = option["defname"].text();
    const std::string level = name == "transaction_isolation" ? option["arg"].text() : "";
    if (level == "read uncommitted") option.refuse("READ UNCOMMITTED");
    if (level == "read committed") statement.isolation = Isolation::read_committed;
    if (level == "repeatable read") statement.isolation = Isolation::repeatable_read;
    if (level == "serializable") statement.isolation = Isolation::serializable;
    if (name == "transaction_read_only") statement.read_only = option["arg"].number() != 0;
    if (name == "transaction_deferrable") statement.deferrable = option["arg"].number() != 0;
  }
}

}  // namespace

void Binder::control(Node node) {
  if (node.type() == "TransactionStmt") {
    node.allow({"kind", "options", "savepoint_name"});
    statement_.name = node["savepoint_name"].text();
    return read_modes(node["options"], statement_);
  }
  if (statement_.command == Command::set_constraints) {
    statement_.deferrable = static_cast<bool>(node["deferred"]);
    for (const Node& constraint : node["constraints"].items()) {
      constraint.allow({"relname", "inh", "relpersistence"});
      statement_.constraints.push_back(constraint["relname"].text());
    }
    if (statement_.constraints.empty()) statement_.constraints = {""};
    return;
  }
  const std::string name = node["name"].text();
  const std::vector<Node> values = node["args"].items();
  statement_.local = static_cast<bool>(node["is_local"]);
  if (statement_.command == Command::set_transaction) {
    read_modes(node["args"], statement_);
  } else if (name == "SESSION CHARACTERISTICS") {
    read_modes(node["args"], statement_);
    if (values.size() != 1 || statement_.deferrable) node.refuse("this form of SET " + name);
    statement_.name =
        statement_.isolation ? "default_transaction_isolation" : "default_transaction_read_only";
    statement_.value = statement_.isolation           ? values[0]["arg"].text()
                       : statement_.read_only == true ? "on"
                                                      : "off";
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

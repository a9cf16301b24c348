#include "sim/linked/sql/isolation/survey.hpp"

#include "sim/linked/sql/core/settings.hpp"

namespace lastseat::sim::sql::isolation {

std::set<std::pair<std::size_t, std::string>> unsupported_in(const Spec& spec) {
  std::vector<SqlBlock> blocks = spec.setups;
  for (const SpecSession& session : spec.sessions)
    blocks.push_back(session.setup.value_or(SqlBlock()));
  for (const Step& step : spec.steps) blocks.push_back(step.sql);
  for (const SpecSession& session : spec.sessions)
    blocks.push_back(session.teardown.value_or(SqlBlock()));
  blocks.push_back(spec.teardown.value_or(SqlBlock()));

  const auto try_setting = [](const impl::pgsql::Statement& statement) {
    if (statement.command == impl::pgsql::Command::set)
      Settings().set(statement.name, statement.value, {});
  };
  impl::pgsql::Catalog catalog;
  std::set<std::pair<std::size_t, std::string>> found;
  for (const SqlBlock& block : blocks) {
    for (const auto& refusal : impl::pgsql::ParsedSql::survey(block.text, catalog, try_setting))
      found.emplace(block.line_at(refusal.offset()), refusal.what());
  }
  return found;
}

}  // namespace lastseat::sim::sql::isolation

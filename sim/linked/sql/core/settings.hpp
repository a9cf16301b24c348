#pragma once

#include <optional>
#include <string>

#include "impl/pgsql/parsed_sql.hpp"
#include "impl/ports/time.hpp"

namespace lastseat::sim::sql {

struct Settings {
  impl::Duration lock_timeout{};
  impl::Duration statement_timeout{};
  impl::Duration idle_timeout{};
  impl::Duration deadlock_timeout = std::chrono::seconds(1);
  impl::pgsql::Isolation default_isolation{};
  bool default_read_only = false;
  bool read_only = false;  // The transaction's own, kept here since a savepoint restores it.

  // No value means the default, and no name all settings. Gives the value as SHOW would, and
  // throws UnsupportedSql for any setting that might change an answer in ways not modelled.
  std::string set(const std::string& name, const std::optional<std::string>& value,
                  const Settings& defaults);
};

}  // namespace lastseat::sim::sql

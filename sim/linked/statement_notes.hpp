#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "impl/ports/database.hpp"
#include "sim/linked/sql/engine.hpp"
#include "traces/event.hpp"

namespace lastseat::sim {

// Puts a statement's parameters, rows and writes into words, for a run that is being recorded.
class StatementNotes : public sql::RowListener {
 public:
  explicit StatementNotes(impl::Instant opening) : opening_(opening) {}

  void row_written(sql::SessionId session, std::string_view table,
                   std::span<const std::string> columns, std::span<const impl::Value> before,
                   std::span<const impl::Value> after) override;

  // Takes the writes that `session` has made since its last statement ended.
  std::shared_ptr<const traces::Detail> describe(std::optional<sql::SessionId> session,
                                                 const impl::Statement& statement,
                                                 const impl::Result& result);

 private:
  std::string row_text(std::span<const std::string> labels,
                       std::span<const impl::Value> cells) const;
  std::string text_of(const impl::Value& value) const;

  impl::Instant opening_;
  std::map<sql::SessionId, std::vector<traces::RowChange>> changes_;
};

}  // namespace lastseat::sim

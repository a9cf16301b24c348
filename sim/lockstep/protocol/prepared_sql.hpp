#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lastseat::sim::lockstep {

// What is known of an SQL text without running it.
struct PreparedSql {
  enum class Effect : std::uint8_t {
    none,   // Pools and drivers send it for themselves, so a warm service sends it less often.
    begin,  // Of a transaction.
    end,
    work,
  };

  struct Column {
    std::string name;
    std::uint32_t type = 0;
  };

  // `values` gets the literals, which become parameters. If it is null they stay.
  PreparedSql(std::string_view sql, std::vector<std::string>* values);

  std::string text;
  std::uint64_t shape = 0;  // A hash of the text without its literals and comments.
  Effect effect = Effect::none;
  bool locks = false;  // It has a clause such as FOR UPDATE.
  bool sets_savepoint = false;
  bool rolls_back = false;
  bool listens = false;
  std::vector<std::uint32_t> parameter_types;
  std::vector<Column> columns;
};

}  // namespace lastseat::sim::lockstep

#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lastseat::traces {

// One mention of a table in a statement, and which of its rows and columns are read.
struct TableRead {
  // The column must equal one of these parameters, counted from 1.
  struct Filter {
    std::string column;
    std::vector<std::size_t> parameters;
  };

  std::string table;
  std::string alias;
  std::vector<Filter> filters;
  std::set<std::string> columns;  // "*" stands for all.
};

// Nothing if PostgreSQL's parser rejects the text.
std::vector<TableRead> reads_of(std::string_view sql);

}  // namespace lastseat::traces

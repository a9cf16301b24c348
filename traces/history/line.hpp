#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "traces/history/timestamp.hpp"

namespace lastseat::traces {

// The members of one line, read as leniently as is safe: exports quote numbers, and write null or
// "" for nothing. Each function throws BadInput for a member that it cannot read.
class HistoryLine {
 public:
  HistoryLine(const boost::json::object& members, std::string_view source, std::size_t number)
      : members_(members), source_(source), number_(number) {}

  bool has(std::string_view key) const { return find(key) != nullptr; }
  bool is_list(std::string_view key) const { return has(key) && find(key)->is_array(); }
  // 7, 7.0 and "7" are the same. Empty if the member is absent.
  std::string text(std::string_view key) const;
  // A list, or one value alone.
  std::vector<std::string> texts(std::string_view key) const;
  // Zero if the member is absent.
  std::int64_t whole(std::string_view key, std::int64_t most) const;
  bool flag(std::string_view key, bool fallback) const;
  std::optional<Timestamp> time(std::string_view key) const;
  // In lower case, with "-" for "_".
  std::string word(std::string_view key) const;

  const boost::json::object& members() const { return members_; }
  std::size_t number() const { return number_; }
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  const boost::json::value* find(std::string_view key) const;
  std::string text_of(std::string_view key, const boost::json::value& value) const;
  [[noreturn]] void expected(std::string_view key, std::string_view what) const;

  const boost::json::object& members_;
  std::string_view source_;
  std::size_t number_;
};

}  // namespace lastseat::traces

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <boost/unordered/unordered_flat_map.hpp>

#include "traces/history/line.hpp"

namespace lastseat::traces {

// An export may carry members of its own, so unknown ones are ignored. But most checks depend on
// an optional member, and "Price" for "price" would silently disable one.
class MemberSpelling {
 public:
  // Throws BadInput if the line lacks one of its kind's `members`, and has one that looks like it.
  void check(const HistoryLine& line, std::string_view kind,
             std::span<const std::string_view> members);

 private:
  // By kind and unknown name: the member that it looks like, if any. Every line has the same names.
  boost::unordered_flat_map<std::pair<std::string, std::string>, std::string_view> lookalikes_;
};

}  // namespace lastseat::traces

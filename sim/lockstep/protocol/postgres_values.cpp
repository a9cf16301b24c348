#include "sim/lockstep/protocol/postgres_values.hpp"

#include <regex>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::sim::lockstep {
namespace {

enum TypeId : std::uint32_t {
  boolean = 16,
  name = 19,
  int8 = 20,
  int2 = 21,
  int4 = 23,
  text = 25,
  json = 114,
  bpchar = 1042,
  varchar = 1043,
  timestamp = 1114,
  timestamptz = 1184,
};

constexpr std::size_t longest_value = 200;
constexpr std::int64_t year_2000 = 946'684'800;  // PostgreSQL counts time from then.

}  // namespace

std::int64_t big_endian(std::string_view bytes) {
  std::uint64_t value = !bytes.empty() && (bytes.front() & 0x80) != 0 ? ~0ULL : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(value);
}

std::string text_of_binary(std::uint32_t type, std::string_view bytes) {
  switch (type) {
    case boolean: return big_endian(bytes) != 0 ? "t" : "f";
    case int2:
    case int4:
    case int8: return std::to_string(big_endian(bytes));
    case timestamp:
    case timestamptz:
      return absl::FormatTime(
          absl::FromUnixSeconds(year_2000) + absl::Microseconds(big_endian(bytes)),
          absl::UTCTimeZone());
    case name:
    case text:
    case json:
    case bpchar:
    case varchar: return std::string(bytes);
    default: return "\\x" + absl::BytesToHexString({bytes.data(), bytes.size()});
  }
}

std::string shown_value(std::string_view value, impl::Instant opening) {
  for (const char* format : {"%Y-%m-%d %H:%M:%E*S%Ez", "%Y-%m-%dT%H:%M:%E*S%Ez",
                             "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%dT%H:%M:%E*S"}) {
    absl::Time time;
    if (!absl::ParseTime(format, {value.data(), value.size()}, &time, nullptr)) continue;
    const absl::Duration since = time - absl::FromChrono(opening);
    if (absl::AbsDuration(since) < absl::Hours(1000))
      return traces::exact_time(absl::ToChronoMicroseconds(since));
  }
  // The mark that keeps one sale's buyers apart from the next one's means nothing to a reader.
  static const std::regex mark("(buyer-[0-9]+)-[0-9a-f]{12}-[0-9]+");
  return std::regex_replace(traces::shortened(traces::valid_utf8(value), longest_value), mark,
                            "$1");
}

std::string shown_cell(std::string_view column, std::uint32_t type, std::string_view value,
                       impl::Instant opening) {
  if (type == boolean && value != "NULL") value = value == "t" ? "true" : "false";
  std::string shown = value.empty() ? "''" : shown_value(value, opening);
  // A note's cells are told apart by commas and spaces.
  if (shown.starts_with('[') || shown.starts_with('{'))
    absl::StrReplaceAll({{", ", ","}, {" : ", ":"}, {": ", ":"}}, &shown);
  return column == "?column?" ? shown : std::string(column) + ' ' + shown;
}

traces::RowChange row_change_in(std::string_view notice, impl::Instant opening) {
  using Write = traces::RowChange::Write;
  const boost::json::value parsed = boost::json::parse(notice, {}, {.max_depth = 1000});
  const boost::json::object* const before = parsed.at(1).if_object();
  const boost::json::object* const after = parsed.at(2).if_object();
  const auto cell = [&](const boost::json::object* row, std::string_view column) -> std::string {
    if (row == nullptr) return "";
    const boost::json::value& value = row->at(column);
    if (value.is_string()) return shown_value(value.get_string(), opening);
    return value.is_null() ? "NULL" : shown_value(boost::json::serialize(value), opening);
  };
  const boost::json::object* const row = after != nullptr ? after : before;
  traces::RowChange change{before == nullptr  ? Write::inserted
                           : after == nullptr ? Write::deleted
                                              : Write::updated,
                           std::string(parsed.at(0).as_string())};
  if (row == nullptr || row->empty()) return change;
  change.row = cell(row, row->contains("code") ? "code"
                         : row->contains("id") ? "id"
                                               : row->begin()->key());
  for (const auto& column : *row) {
    if (change.write == Write::updated && before->at(column.key()) == column.value()) {
      change.unchanged.push_back({column.key(), "", cell(after, column.key())});
      continue;
    }
    change.cells.push_back({column.key(), cell(before, column.key()), cell(after, column.key())});
  }
  return change;
}

}  // namespace lastseat::sim::lockstep

#include "traces/history/line.hpp"

#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "traces/support/input.hpp"
#include "traces/support/text.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

std::string_view without_padding(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

const boost::json::value* HistoryLine::find(std::string_view key) const {
  const boost::json::value* value = members_.if_contains(key);
  if (value == nullptr || value->is_null()) return nullptr;
  return value->is_string() && without_padding(value->get_string()).empty() ? nullptr : value;
}

void HistoryLine::refuse(std::string_view cause) const { throw BadInput(source_, number_, cause); }

void HistoryLine::expected(std::string_view key, std::string_view what) const {
  const boost::json::value& value = members_.at(key);
  const std::string written =
      value.is_double() ? fmt::format("{}", value.get_double()) : boost::json::serialize(value);
  refuse(fmt::format("\"{}\" must be {}, not {}", key, what, shortened(written, 60)));
}

std::string HistoryLine::text_of(std::string_view key, const boost::json::value& value) const {
  if (value.is_string()) return std::string(without_padding(value.get_string()));
  if (value.is_int64()) return std::to_string(value.get_int64());
  if (value.is_uint64()) return std::to_string(value.get_uint64());
  // A double of 2^53 or more may have been rounded, which could merge two ids.
  const double number = value.is_double() ? value.get_double() : NAN;
  if (number != std::trunc(number) || std::abs(number) >= 0x1p53)
    expected(key, "text or an exact whole number");
  return std::to_string(static_cast<std::int64_t>(number));
}

std::string HistoryLine::text(std::string_view key) const {
  const boost::json::value* value = find(key);
  return value == nullptr ? "" : text_of(key, *value);
}

std::vector<std::string> HistoryLine::texts(std::string_view key) const {
  const boost::json::value* value = find(key);
  if (value == nullptr) return {};
  if (!value->is_array()) return {text_of(key, *value)};
  std::vector<std::string> all;
  for (const boost::json::value& element : value->get_array()) {
    if (all.emplace_back(text_of(key, element)).empty()) expected(key, "a list without blanks");
  }
  return all;
}

std::int64_t HistoryLine::whole(std::string_view key, std::int64_t most) const {
  const boost::json::value* value = find(key);
  if (value == nullptr) return 0;
  boost::system::error_code error;
  std::int64_t number = value->is_double() && std::abs(value->get_double()) >= 0x1p53
                            ? -1
                            : value->to_number<std::int64_t>(error);
  if (error) number = -1;
  if (value->is_string()) {
    const std::string_view digits = without_padding(value->get_string());
    if (std::from_chars(digits.begin(), digits.end(), number).ptr != digits.end()) number = -1;
  }
  if (number < 0 || number > most) {
    const bool is_money = key == "amount" || key == "price" || key == "due" || key == "kept";
    expected(key, fmt::format("a whole number{} from 0 to {}", is_money ? " of cents" : "",
                              with_commas(static_cast<std::uint64_t>(most))));
  }
  return number;
}

bool HistoryLine::flag(std::string_view key, bool fallback) const {
  const boost::json::value* value = find(key);
  if (value == nullptr) return fallback;
  if (value->is_bool()) return value->get_bool();
  const std::string said = word(key);
  if (said != "true" && said != "1" && said != "false" && said != "0")
    expected(key, "true or false");
  return said == "true" || said == "1";
}

std::optional<Timestamp> HistoryLine::time(std::string_view key) const {
  const boost::json::value* value = find(key);
  if (value == nullptr) return std::nullopt;
  std::optional<Timestamp> stamp;
  if (value->is_string()) stamp = parse_timestamp(without_padding(value->get_string()));
  if (value->is_int64()) stamp = epoch_timestamp(value->get_int64());
  if (value->is_double()) stamp = epoch_timestamp(value->get_double());
  if (!stamp) expected(key, R"(ISO 8601, as "2026-03-01T09:00:00Z", or an epoch time)");
  return stamp;
}

std::string HistoryLine::word(std::string_view key) const {
  return absl::StrReplaceAll(absl::AsciiStrToLower(text(key)), {{"_", "-"}});
}

}  // namespace lastseat::traces

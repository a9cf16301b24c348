#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/format.h>

#include "traces/history/entries.hpp"
#include "traces/history/history.hpp"
#include "traces/history/line.hpp"
#include "traces/history/members.hpp"
#include "traces/names.hpp"
#include "traces/support/utf8.hpp"

namespace lastseat::traces {
namespace {

constexpr std::size_t max_history_bytes = std::size_t{1} << 30;
constexpr std::size_t max_line_bytes = std::size_t{16} << 20;
constexpr std::int64_t max_amount = 100'000'000'000;
constexpr std::int64_t max_units = 10'000'000;
constexpr std::int64_t max_span_ms = 1'000'000'000;
// A time this close to the epoch is taken as relative, or as a placeholder.
constexpr std::chrono::years before_any_sale(3);
// Made-up ids, for lines that give none, start above every id that a Numbering assigns.
constexpr std::uint64_t first_unnamed_id = std::uint64_t{1} << 32;

// Numbers ids from 1 as they appear. No id is zero.
class Numbering {
 public:
  std::uint32_t operator[](std::string id) {
    if (id.empty()) return 0;
    return numbers_.try_emplace(std::move(id), numbers_.size() + 1).first->second;
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names(numbers_.size());
    for (const auto& [id, number] : numbers_) names[number - 1] = id;
    return names;
  }

 private:
  boost::unordered_flat_map<std::string, std::uint32_t> numbers_;
};

[[noreturn]] void refuse_word(const HistoryLine& line, std::string_view key,
                              const std::vector<std::string>& known) {
  line.refuse(fmt::format("unknown {} \"{}\"{}", key, shortened(line.text(key), 60),
                          suggest(line.text(key), known)));
}

template <Named Enum>
Enum enum_in(const HistoryLine& line, std::string_view key) {
  if (!line.has(key)) return {};
  if (const std::optional<Enum> value = from_stored_name<Enum>(line.word(key))) return *value;
  refuse_word(line, key, {names_for(Enum{}).begin(), names_for(Enum{}).end()});
}

const LineKind& kind_of_line(const HistoryLine& line, std::string_view name) {
  const auto* found = std::ranges::find(line_kinds, name, &LineKind::name);
  if (found != line_kinds.end()) return *found;
  if (name.empty()) line.refuse(R"("kind" is missing)");
  std::vector<std::string> known = {"sale"};
  for (const LineKind& kind : line_kinds) known.emplace_back(kind.name);
  refuse_word(line, "kind", known);
}

class HistoryReader {
 public:
  void read(const HistoryLine& line) {
    const std::string kind = line.word("kind");
    if (kind == "sale") return read_sale(line);
    HistoryEntry& entry = entries_.emplace_back();
    entry.kind = &kind_of_line(line, kind);
    entry.line = line.number();
    spelling_.check(line, kind, entry.kind->may_have);
    for (const std::string_view key : entry.kind->needs) {
      if (!key.empty() && !line.has(key))
        line.refuse(fmt::format(R"(a "{}" line needs "{}")", kind, key));
    }
    read_times(line, entry);
    read_ids(line, entry);
    read_particulars(line, entry);
  }

  History finish(std::string text, std::string_view source) {
    if (entries_.empty()) throw BadInput(source, 1, "the history has no events");
    history_.text = std::move(text);
    name_seats();
    history_.buyers = buyers_.names();
    history_.bookings = bookings_.names();
    history_.tickets = tickets_.names();
    assemble(std::move(entries_), history_, source);
    return std::move(history_);
  }

 private:
  // The judge takes seats 1 to `terms.seats` for the stock, so those that the sale lists go first,
  // wherever its line is. A buyer may ask for others.
  void name_seats() {
    Numbering stock;
    for (std::string& seat : listed_seats_) stock[std::move(seat)];
    const std::size_t listed = stock.names().size();
    std::vector<std::uint32_t> renumbered = {0};
    for (std::string& seat : seats_.names()) renumbered.push_back(stock[std::move(seat)]);
    for (HistoryEntry& entry : entries_) {
      for (std::uint32_t& seat : entry.event.seats) seat = renumbered[seat];
    }
    history_.seats = stock.names();
    if (history_.terms.counted) return;
    history_.terms.seats =
        static_cast<std::uint32_t>(history_.lists_seats ? listed : history_.seats.size());
  }

  void read_sale(const HistoryLine& line) {
    if (const std::int64_t version = line.whole("schema_version", max_units);
        version > history_format_version) {
      line.refuse(
          fmt::format("this history is in format {}; this lastseat reads up to {}, so upgrade it",
                      version, history_format_version));
    }
    if (sale_line_ != 0)
      line.refuse(
          fmt::format("line {} describes the sale already; audit one sale at a time", sale_line_));
    sale_line_ = line.number();
    spelling_.check(line, "sale", sale_members);
    const auto units = [&](std::string_view key) {
      return static_cast<std::uint32_t>(line.whole(key, max_units));
    };
    const auto span = [&](std::string_view key) {
      return std::chrono::milliseconds(line.whole(key, max_span_ms));
    };
    history_.terms = {.counted = line.has("capacity"),
                      .seats = units("capacity"),
                      .price = line.whole("price", max_amount),
                      .hold_for = span("hold_for_ms"),
                      .limit = units("limit"),
                      .release_on_decline = line.flag("release_on_decline", false),
                      .map_lag = span("map_lag_ms"),
                      .room_size = units("room_size"),
                      .room_lease = span("room_lease_ms"),
                      .buyers_pay = line.flag("buyers_pay", true),
                      .currency = line.word("currency"),
                      .no_holds = line.flag("no_holds", false),
                      .no_deadlines = line.flag("no_deadlines", false),
                      .implied_tickets = line.flag("implied_tickets", false)};
    if (line.has("seats") && !line.is_list("seats"))
      line.refuse(R"("seats" must list the seats' names; for a count, give "capacity")");
    listed_seats_ = line.texts("seats");
    history_.lists_seats = line.has("seats") || history_.terms.counted;
  }

  // A time without a zone cannot be compared with one that has a zone.
  std::optional<Time> time_in(const HistoryLine& line, std::string_view key) {
    const std::optional<Timestamp> stamp = line.time(key);
    if (!stamp) return std::nullopt;
    (stamp->zoned ? zoned_line_ : bare_line_) = line.number();
    if (zoned_line_ != 0 && bare_line_ != 0) {
      line.refuse(
          fmt::format("a time on line {} has no zone, but one on line {} has; add Z or an offset",
                      bare_line_, zoned_line_));
    }
    return stamp->since_epoch;
  }

  void read_times(const HistoryLine& line, HistoryEntry& entry) {
    const std::optional<Time> time = time_in(line, "time");
    if (!time) line.refuse(R"("time" is missing)");
    // A spreadsheet's day number, or a zero for "never", would sort before everything else.
    if (*time < before_any_sale) early_line_ = line.number();
    if (*time > 10 * before_any_sale) dated_line_ = line.number();
    if (early_line_ != 0 && dated_line_ != 0) {
      line.refuse(fmt::format(R"(the "time" on line {} is decades before the one on line {}; )"
                              "write both as ISO 8601",
                              early_line_, dated_line_));
    }
    entry.event.time = *time;
    entry.sequence = line.whole("sequence", std::int64_t{1} << 53);
    const Kind kind = entry.kind->kind;
    if (kind != Kind::answered && kind != Kind::fault) return;
    const std::optional<Time> deadline = time_in(line, kind == Kind::fault ? "until" : "expires");
    entry.has_deadline = deadline.has_value();
    entry.event.deadline = deadline.value_or(Time{});
  }

  void read_ids(const HistoryLine& line, HistoryEntry& entry) {
    Event& event = entry.event;
    const std::uint64_t unnamed = first_unnamed_id + line.number();
    event.kind = entry.kind->kind;
    event.task = entry.kind->route == Route::none ? others_[line.text("request")] : unnamed;
    event.buyer = buyers_[line.text("buyer")];
    event.booking = bookings_[line.text("booking")];
    event.ticket = tickets_[line.text("ticket")];
    event.payment = others_[line.text("payment")];
    event.refund = others_[line.text("refund")];
    if (event.kind == Kind::ticket_issued) event.key = tickets_[line.text("replaces")];
    if (event.kind == Kind::charged && event.payment == 0) event.payment = unnamed;
    if (event.kind == Kind::refunded && event.refund == 0) event.refund = unnamed;
    for (std::string& seat : line.texts("seat")) event.seats.push_back(seats_[std::move(seat)]);
    // An export may repeat one seat in both "seat" and "seats". That counts once.
    const std::vector<std::uint32_t> named = event.seats;
    for (std::string& seat : line.texts("seats")) {
      const std::uint32_t number = seats_[std::move(seat)];
      if (named.size() != 1 || named.front() != number) event.seats.push_back(number);
    }
  }

  // Only the members that a kind uses are read, as an export's own "status" may mean anything.
  void read_particulars(const HistoryLine& line, HistoryEntry& entry) {
    Event& event = entry.event;
    event.route = entry.kind->route;
    if (event.kind == Kind::fault) event.fault = enum_in<Fault>(line, "fault");
    if (std::ranges::count(entry.kind->needs, "amount") > 0)
      event.amount = line.whole("amount", max_amount);
    if (std::ranges::count(entry.kind->may_have, "due") > 0 && line.has("due")) {
      const std::int64_t due = line.whole("due", max_amount);
      event.amount = due == 0 ? free_of_charge : due;
    }
    if (event.kind == Kind::refunded) event.quantity = line.whole("kept", max_amount);
    if (event.kind == Kind::asked || event.kind == Kind::answered)
      event.quantity = line.whole("quantity", max_units);
    if (event.kind == Kind::stuck || event.kind == Kind::alerted)
      event.text = keep(line.text("text"));
    if (entry.kind->role == Role::provider) read_providers_particulars(line, event);
    if (event.route == Route::hold) event.status = 201;
    if (entry.kind->name == "asked") {
      history_.has_requests = true;
      event.route = enum_in<Route>(line, "route");
      event.key = others_[line.text("key")];
    } else if (entry.kind->name == "answered") {
      event.status = static_cast<std::int32_t>(line.whole("status", 599));
      event.standing = enum_in<Standing>(line, "standing");
      event.place = line.whole("place", std::int64_t{1} << 53);
      event.text = keep(line.text("text"));
    }
  }

  void read_providers_particulars(const HistoryLine& line, Event& event) {
    event.origin = enum_in<Origin>(line, "origin");
    if (event.kind == Kind::charged || event.kind == Kind::authorized)
      event.text = keep(line.word("currency"));
    if (event.kind != Kind::webhook_sent && event.kind != Kind::webhook_answered) return;
    event.key = others_[line.text("key")];
    event.text = keep(line.text("text"));
    // A webhook's answer with no status is assumed to be a success.
    if (event.kind == Kind::webhook_answered)
      event.status =
          line.has("status") ? static_cast<std::int32_t>(line.whole("status", 599)) : 200;
  }

  History history_;
  std::deque<HistoryEntry> entries_;
  Numbering seats_, buyers_, bookings_, tickets_, others_;
  std::vector<std::string> listed_seats_;
  MemberSpelling spelling_;
  std::size_t sale_line_ = 0;
  std::size_t early_line_ = 0;
  std::size_t dated_line_ = 0;
  std::size_t zoned_line_ = 0;
  std::size_t bare_line_ = 0;
};

std::string why_not_an_object(std::string_view line, const boost::system::error_code& error) {
  if (line.starts_with('['))
    return "each line must be one JSON object; `jq -c '.[]'` makes that from an array";
  if (line == "{") return "each line must be one whole JSON object; `jq -c .` makes that";
  if (error == boost::json::error::incomplete) return "the line ends in mid-JSON";
  return error ? "not valid JSON: " + error.message() : "each line must be one JSON object";
}

// Removes the first line from `rest`. Files that were joined keep their byte-order marks.
std::string_view take_line(std::string_view& rest) {
  std::string_view line = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  if (line.starts_with("\uFEFF")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

}  // namespace

std::string_view History::line(std::size_t number) const {
  std::string_view rest = text;
  for (; number > 1 && !rest.empty(); --number) take_line(rest);
  return take_line(rest);
}

History parse_history(std::string text, std::string_view source) {
  HistoryReader reader;
  boost::json::parse_options options;
  options.max_depth = 64;
  boost::json::parser parser({}, options);
  std::array<unsigned char, 8192> scratch{};
  std::string_view rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (line.empty()) continue;
    if (line.size() > max_line_bytes)
      throw BadInput(source, number, "the line is longer than the limit of 16 MiB");
    boost::json::monotonic_resource memory(scratch.data(), scratch.size());
    parser.reset(&memory);
    boost::system::error_code error;
    parser.write(line.data(), line.size(), error);
    const boost::json::value value = error ? boost::json::value() : parser.release();
    // A failed parse leaves values in `memory`, so free them before it is destroyed.
    parser.reset();
    if (!value.is_object()) throw BadInput(source, number, why_not_an_object(line, error));
    reader.read(HistoryLine(value.get_object(), source, number));
  }
  return reader.finish(std::move(text), source);
}

History read_history(const std::filesystem::path& path) {
  return parse_history(read_text_file(path, max_history_bytes), path.string());
}

}  // namespace lastseat::traces

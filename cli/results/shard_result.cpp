#include "cli/results/shard_result.hpp"

#include <algorithm>
#include <charconv>

#include <boost/json/stream_parser.hpp>
#include <fmt/format.h>

#include "cli/results/formats.hpp"
#include "traces/support/json_text.hpp"
#include "traces/trace_file.hpp"

namespace lastseat::cli {
namespace {

constexpr std::size_t max_result_bytes = std::size_t{16} << 20;

// Reads the members of one JSON object. A mistake names the member and its line.
struct Members {
  const boost::json::object& object;
  std::string_view text;
  const std::string& source;
  std::string_view within;  // The outermost member that holds this object, if any.

  [[noreturn]] void refuse(std::string_view key, std::string_view expected) const {
    throw traces::BadInput(source, traces::line_of_member(text, within.empty() ? key : within, {}),
                           fmt::format("\"{}\" must be {}", key, expected));
  }

  const boost::json::value& at(std::string_view key) const {
    static const boost::json::value absent;
    const boost::json::value* found = object.if_contains(key);
    return found ? *found : absent;
  }

  std::string word(std::string_view key) const {
    if (!at(key).is_string()) refuse(key, "text");
    return std::string(at(key).get_string());
  }

  std::uint64_t count(std::string_view key) const {
    if (!at(key).is_int64() || at(key).get_int64() < 0) refuse(key, "a whole number");
    return static_cast<std::uint64_t>(at(key).get_int64());
  }

  std::optional<std::uint64_t> count_if_any(std::string_view key) const {
    return at(key).is_null() ? std::nullopt : std::optional(count(key));
  }

  Members inner(std::string_view key, const boost::json::value& value) const {
    if (!value.is_object()) refuse(key, "an object");
    return {value.get_object(), text, source, within.empty() ? key : within};
  }

  std::vector<Members> list(std::string_view key) const {
    if (!at(key).is_array()) refuse(key, "a list");
    std::vector<Members> elements;
    for (const auto& element : at(key).get_array()) elements.push_back(inner(key, element));
    return elements;
  }

  std::map<std::string, std::uint64_t, std::less<>> counts(std::string_view key) const {
    const Members members = inner(key, at(key));
    std::map<std::string, std::uint64_t, std::less<>> result;
    for (const auto& member : members.object)
      result.emplace(member.key(), members.count(member.key()));
    return result;
  }

  properties::Coverage::Counts counts_if_any(std::string_view key) const {
    return at(key).is_null() ? properties::Coverage::Counts() : counts(key);
  }

  std::vector<std::string> words_if_any(std::string_view key) const {
    if (at(key).is_null()) return {};
    if (!at(key).is_array()) refuse(key, "a list");
    std::vector<std::string> words;
    for (const auto& element : at(key).get_array()) {
      if (!element.is_string()) refuse(key, "a list of names");
      words.emplace_back(element.get_string());
    }
    return words;
  }
};

properties::Histogram times_in(const Members& load, std::string_view key) {
  constexpr std::uint64_t longest = std::uint64_t{1} << 53;
  properties::Histogram times;
  for (const auto& [time, count] : load.inner(key, load.at(key)).counts("counts")) {
    times.add(traces::Time(parse_number(time, load.source, 0, longest)), count);
  }
  return times;
}

properties::Load load_in(const Members& load) {
  return {.busy_seconds = load.count("busy_seconds"),
          .requests = load.count("requests"),
          .served = load.count("served"),
          .shed = load.count("shed"),
          .limited = load.count("rate_limited"),
          .retries = load.count("retries"),
          .buyers = load.count("buyers"),
          .bots = load.count("bots"),
          .bot_tickets = load.count("bot_tickets"),
          .hold_latency = times_in(load, "hold_latency_us"),
          .lock_waits = times_in(load, "lock_waits_us")};
}

properties::Totals totals_in(const Members& result) {
  properties::Totals totals;
  totals.runs = result.count("runs");
  totals.statements = result.count("statements");
  totals.last_seed = result.count_if_any("last_seed");
  const std::string digest = result.word("digest");
  const char* end = digest.data() + digest.size();
  if (digest.size() != 16 || std::from_chars(digest.data(), end, totals.digest, 16).ptr != end) {
    result.refuse("digest", "sixteen hexadecimal digits");
  }
  properties::Coverage& coverage = totals.coverage;
  coverage.tickets = result.count("tickets");
  coverage.holds = result.count("holds");
  coverage.faults_fired = result.counts("faults_fired");
  coverage.reached = result.counts("reached");
  coverage.exercised = result.counts("exercised");
  coverage.judged = result.counts_if_any("judged");
  coverage.excused = result.counts_if_any("excused");
  coverage.parts_run = result.counts_if_any("parts_run");
  coverage.load = load_in(result.inner("load", result.at("load")));
  for (const auto& [status, count] : result.counts("hold_replies")) {
    coverage.hold_replies[static_cast<int>(parse_number(status, result.source, 0, 999))] = count;
  }
  return totals;
}

SweepSummary summary_in(const Members& result) {
  SweepSummary summary;
  summary.setup = result.word("setup");
  summary.seeds.first = result.count("first_seed");
  if (summary.seeds.first >= properties::seed_limit) result.refuse("first_seed", "below 2^53");
  const std::optional<std::uint64_t> seeds = result.count_if_any("seeds");
  summary.open_ended = !seeds;
  summary.seeds.count = seeds.value_or(properties::seed_limit - summary.seeds.first);
  summary.seeds.shard = parse_shard(result.word("shard"), result.source);
  summary.buyers_pay = result.at("buyers_pay") != false;
  summary.totals = totals_in(result);
  const auto* const stopped = std::ranges::find(stopped_names, result.word("stopped"));
  if (stopped == stopped_names.end()) {
    result.refuse("stopped", fmt::format("one of {}", fmt::join(stopped_names, ", ")));
  }
  summary.stopped = static_cast<properties::Stopped>(stopped - stopped_names.begin());
  if (summary.stopped == properties::Stopped::finished &&
      summary.totals.runs != summary.seeds.size()) {
    result.refuse("runs", fmt::format("{} for a finished shard", summary.seeds.size()));
  }
  return summary;
}

// A shard's folder has usually been copied from another machine, so its traces are sought beside
// it.
properties::Finding finding_in(const Members& failure, const std::filesystem::path& result_path) {
  properties::Finding finding;
  finding.failure = {failure.word("property"), failure.word("message")};
  finding.seed = failure.count_if_any("seed");
  finding.reproduce = failure.word("reproduce");
  for (const Members& also : failure.list("also")) {
    finding.also.push_back({also.word("property"), also.word("message")});
  }
  if (failure.at("trace").is_null()) return finding;
  finding.path = failure.word("trace");
  std::error_code ignored;
  for (const auto& path : {result_path.parent_path() / finding.path.filename(), finding.path}) {
    if (!std::filesystem::is_regular_file(path, ignored)) continue;
    finding.trace = traces::read_trace(path);
    finding.path = path;
    break;
  }
  return finding;
}

boost::json::value parse_result(std::string_view text, const std::string& source) {
  boost::json::stream_parser parser;
  boost::system::error_code error;
  const std::size_t read = parser.write(text, error);
  if (!error) parser.finish(error);
  if (error) {
    throw traces::BadInput(source, traces::line_at(text, read),
                           "not a whole JSON result: " + error.message());
  }
  return parser.release();
}

}  // namespace

ShardResult read_shard_result(const std::filesystem::path& path) {
  const std::string source = path.string();
  const std::string text = traces::read_text_file(path, max_result_bytes);
  const boost::json::value document = parse_result(text, source);
  if (!document.is_object() || !document.get_object().contains("schema_version")) {
    throw traces::BadInput(source, 1, "not a result of lastseat run");
  }
  const Members result{document.get_object(), text, source};
  if (result.count("schema_version") != result_schema_version) {
    result.refuse("schema_version",
                  fmt::format("{}; merge with the lastseat that wrote it", result_schema_version));
  }
  if (result.word("command") != "run") result.refuse("command", "\"run\"");
  if (result.at("shard").is_null() && !result.at("reason").is_null())
    throw traces::BadInput(source, 0, "this shard has no result: " + result.word("reason"));

  ShardResult shard;
  shard.path = path;
  shard.build = fmt::format("{} ({})", result.word("version"), result.word("revision"));
  shard.scenario = result.word("scenario");
  for (const auto& property : result.inner("properties", result.at("properties")).object) {
    shard.judged.emplace_back(property.key());
  }
  shard.named = result.words_if_any("named");
  for (const Members& failure : result.list("failures"))
    shard.findings.push_back(finding_in(failure, path));
  shard.summary = summary_in(result);
  return shard;
}

}  // namespace lastseat::cli

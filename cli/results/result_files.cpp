#include "cli/results/result_files.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "cli/frame/options.hpp"
#include "cli/results/formats.hpp"
#include "traces/support/input.hpp"
#include "traces/support/output.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

// The last value given as "FLAG VALUE" or "FLAG=VALUE".
std::optional<std::string> value_among(std::span<const char* const> words,
                                       const std::string& flag) {
  std::optional<std::string> value;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (word == "--") break;
    if (word == flag && at + 1 < words.size()) value = words[at + 1];
    if (word.starts_with(flag + "=")) value = word.substr(flag.size() + 1);
  }
  return value;
}

bool writes_result_json(const Command& command) {
  return std::ranges::count(command.options, out_option.name, &Option::name) > 0;
}

void replace_result(const std::filesystem::path& path, const traces::OutputKind& kind,
                    std::string_view content) {
  if (traces::is_stream(path) || !traces::holds_output(path, kind)) return;
  try {
    traces::write_file_atomically(path, content);
  } catch (const traces::BadInput&) {
    // Truncation works even on a full disk or in a read-only folder.
    std::error_code ignored;
    std::filesystem::resize_file(path, 0, ignored);
  }
}

}  // namespace

ResultFiles::ResultFiles(std::span<const Command> commands, std::span<const char* const> argv) {
  if (argv.size() < 2) return;
  command_ = traces::printable(argv[1]);
  junit_ = value_among(argv, "--junit").value_or("");
  const auto command = std::ranges::find(commands, command_, &Command::name);
  // A misspelt command may have been meant as one that writes result.json.
  if (command != commands.end() && !writes_result_json(*command)) return;
  json_ = std::filesystem::path(value_among(argv, "--out").value_or(default_out_folder)) /
          result_file_name;
}

void ResultFiles::withdraw(const std::string& reason) const {
  Report report{.command = command_, .outcome = {.doubt = traces::printable(reason)}};
  replace_result(json_, traces::result_output, json_line(json_of(report)));
  // JUnit can show an error only on a test case.
  report.scenario = "lastseat";
  report.outcome.judged = {command_};
  replace_result(junit_, traces::junit_output, junit_of({&report, 1}));
}

void refuse_output_over_input(const Command& command, const Arguments& arguments) {
  std::vector<std::filesystem::path> outputs;
  for (const char* flag : {"--junit", "--output"}) {
    if (const auto path = arguments.text(flag)) outputs.emplace_back(*path);
  }
  if (writes_result_json(command)) outputs.push_back(out_folder_from(arguments) / result_file_name);
  for (const Option& option : command.options) {
    if (option.name.starts_with('-') && option.name != "--from" && option.name != "--scenario")
      continue;
    for (const std::string& input : arguments.all(option.name)) {
      for (const std::filesystem::path& output : outputs) {
        std::error_code ignored;
        if (traces::is_stream(output) || !std::filesystem::equivalent(input, output, ignored))
          continue;
        throw traces::BadInput(
            output.string(), 0,
            fmt::format("cannot write: it is an input of this {}; name another file",
                        command.name));
      }
    }
  }
}

}  // namespace lastseat::cli

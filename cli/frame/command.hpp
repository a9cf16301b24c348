#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lastseat::cli {

enum class ExitCode : std::uint8_t {
  holds = 0,  // Also plain success, for a command with no verdict.
  violated = 1,
  bad_input = 2,
  inconclusive = 3,
  internal_error = 4,
};

// A flag such as {"--seeds", "N", "..."}, a switch such as {"--json", "", "..."}, or a positional
// argument such as {"TRACE", "", "..."}.
struct Option {
  enum class Count : std::uint8_t { optional, required, any, at_least_one };

  std::string_view name;
  std::string_view value;
  std::string_view help;
  Count count = Count::optional;
};

// What was typed. Of a flag given twice, `text` and the rest read the last. Each reader throws
// traces::BadInput, naming the flag.
class Arguments {
 public:
  void add(std::string_view name, std::vector<std::string> values);

  bool has(std::string_view name) const;
  const std::vector<std::string>& all(std::string_view name) const;
  std::optional<std::string> text(std::string_view name) const;
  // Always decimal.
  std::optional<std::uint64_t> number(std::string_view name, std::uint64_t least,
                                      std::uint64_t most) const;
  // Longer than zero.
  std::optional<std::chrono::microseconds> duration(std::string_view name) const;

  void refuse_together(std::string_view one, std::string_view other) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

// Reads decimal digits, and nothing else. Throws traces::BadInput, naming `flag`.
std::uint64_t parse_number(std::string_view text, std::string_view flag, std::uint64_t least,
                           std::uint64_t most);

struct Command {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  std::string_view examples;  // Lines for --help.
  // traces::BadInput, impl::BadDesign and impl::UnsupportedSql exit 2. Anything else exits 4.
  std::function<ExitCode(const Arguments&)> run;
};

}  // namespace lastseat::cli

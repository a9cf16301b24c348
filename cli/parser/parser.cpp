// CLI11 is slow to compile, so only this file includes it. It only splits the command line, because
// its own number parser reads 010 as octal.
#include "cli/parser/parser.hpp"

#include <memory>
#include <string>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/frame/terminal.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

constexpr const char* description =
    "Can this reservation design sell a seat twice, lose money or strand a seat?\n";

constexpr const char* overview = R"(Examples:
  lastseat run                         Sweep 10,000 faulty sales of the sound design
  lastseat run late-payment-confirms   See a seat sold twice, and how
  lastseat run --help                  The options of one command

Exit codes: 0 holds, 1 violated, 2 bad input, 3 inconclusive, 4 lastseat itself failed)";

bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

class PlainFormatter final : public CLI::Formatter {
 public:
  PlainFormatter() { column_width(29); }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
};

void add_option(CLI::App& app, const Option& option) {
  using enum Option::Count;
  const std::string name(option.name);
  const std::string help(option.help);
  if (!is_positional(option) && option.value.empty()) {
    app.add_flag(name, help)->disable_flag_override();
    return;
  }
  CLI::Option* added = app.add_option(name, CLI::callback_t(), help);
  added->type_name(std::string(option.value));
  added->required(option.count == required || option.count == at_least_one);
  if (!is_positional(option)) {
    added->take_all();
  } else if (option.count == any || option.count == at_least_one) {
    added->expected(1, -1)->allow_extra_args();
  }
}

void refuse_leftovers(const CLI::App& app, const Command& command) {
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (!word.starts_with('-')) {
      throw traces::BadInput(command.name, 0,
                             "unexpected argument \"" + traces::printable(word) + "\"");
    }
    std::vector<std::string> flags = {"--help"};
    for (const Option& option : command.options) {
      if (!is_positional(option)) flags.emplace_back(option.name);
    }
    const std::string flag = word.substr(0, word.find('='));
    throw traces::BadInput(
        command.name, 0,
        "unknown option \"" + traces::printable(flag) + "\"" + traces::suggest(flag, flags));
  }
}

void add_help_and_version(CLI::App& app) {
  app.formatter(std::make_shared<PlainFormatter>());
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", version_line(), "Print the version and revision");
}

std::optional<Invocation> parse_options(const Command& command, int argc, const char* const* argv) {
  CLI::App app(std::string(command.summary) + "\n", "lastseat " + std::string(command.name));
  add_help_and_version(app);
  app.allow_extras();
  app.footer("Examples:\n" + std::string(command.examples));
  for (const Option& option : command.options) add_option(app, option);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion&) {
    print(version_line() + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse_leftovers(app, command);
    throw traces::BadInput(command.name, 0,
                           traces::printable(error.what()) + "; see " + app.get_name() + " --help");
  }
  refuse_leftovers(app, command);

  Invocation invocation{&command};
  for (const Option& option : command.options) {
    invocation.arguments.add(option.name, app.get_option(std::string(option.name))->results());
  }
  return invocation;
}

std::string general_help(std::span<const Command> commands) {
  CLI::App app(description, "lastseat");
  add_help_and_version(app);
  app.require_subcommand(1);
  app.footer(overview);
  app.get_formatter()->column_width(14);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : commands) {
    app.add_subcommand(std::string(command.name), std::string(command.summary))->group("Commands");
  }
  return app.help();
}

}  // namespace

std::optional<Invocation> parse_command_line(std::span<const Command> commands, int argc,
                                             const char* const* argv) {
  if (argc < 2) throw traces::BadInput("name a command, such as run; see lastseat --help");
  const std::string_view first = argv[1];
  if (first == "--help" || first == "-h" || first == "help") {
    print(general_help(commands));
    return std::nullopt;
  }
  if (first == "--version") {
    print(version_line() + "\n");
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == first) return parse_options(command, argc - 1, argv + 1);
    names.emplace_back(command.name);
  }
  throw traces::BadInput("unknown command \"" + traces::printable(first) + "\"" +
                         traces::suggest(first, names));
}

}  // namespace lastseat::cli

#include "cli/main.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/parser/parser.hpp"
#include "impl/ports/sql.hpp"
#include "impl/service/design.hpp"
#include "properties/search/lifeline.hpp"
#include "traces/input.hpp"

namespace lastseat::cli {
namespace {

// The text is only that of an error.
Output dispatch(int argc, const char* const* argv) {
  const auto complaint = [](ExitCode code, const std::string& message) {
    return Output{static_cast<int>(code), fmt::format("lastseat: {}\n", message)};
  };
  try {
    const std::vector<Command> commands = all_commands();
    const std::optional<Invocation> invocation = parse_command_line(commands, argc, argv);
    return {invocation ? static_cast<int>(invocation->command->run(invocation->arguments)) : 0};
  } catch (const traces::BadInput& error) {
    return complaint(ExitCode::bad_input, error.what());
  } catch (const impl::BadDesign& error) {
    return complaint(ExitCode::bad_input, error.what());
  } catch (const impl::UnsupportedSql& error) {
    return complaint(ExitCode::bad_input, error.what());
  } catch (const std::exception& error) {
    return complaint(ExitCode::internal_error,
                     fmt::format("internal error in {}: {}", version_line(), error.what()));
  }
}

}  // namespace

int main(int argc, const char* const* argv) {
  // `lastseat run | head` must still write its files.
  std::signal(SIGPIPE, SIG_IGN);
  const Output output = dispatch(argc, argv);
  std::fputs(output.text.c_str(), stderr);
  // A thread that still spins would trip over the destructors that run at exit.
  if (properties::any_thread_lost()) std::_Exit(output.exit_code);
  return output.exit_code;
}

Output execute(const std::vector<std::string>& words) {
  std::vector<const char*> argv = {"lastseat"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  PrintedText printed;
  Output output = dispatch(static_cast<int>(argv.size()), argv.data());
  release_interrupts();
  output.text.insert(0, printed.text());
  return output;
}

}  // namespace lastseat::cli

#include "cli/main.hpp"

#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/parser/parser.hpp"
#include "impl/ports/sql.hpp"
#include "impl/service/design.hpp"
#include "traces/input.hpp"

namespace lastseat::cli {
namespace {

ExitCode complain(ExitCode code, const std::string& message) {
  std::fputs(fmt::format("lastseat: {}\n", message).c_str(), stderr);
  return code;
}

ExitCode dispatch(int argc, const char* const* argv) {
  // `lastseat run | head` must still write its files.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    const std::vector<Command> commands = all_commands();
    const std::optional<Invocation> invocation = parse_command_line(commands, argc, argv);
    return invocation ? invocation->command->run(invocation->arguments) : ExitCode::holds;
  } catch (const traces::BadInput& error) {
    return complain(ExitCode::bad_input, error.what());
  } catch (const impl::BadDesign& error) {
    return complain(ExitCode::bad_input, error.what());
  } catch (const impl::UnsupportedSql& error) {
    return complain(ExitCode::bad_input, error.what());
  } catch (const std::exception& error) {
    return complain(ExitCode::internal_error,
                    fmt::format("internal error in {}: {}", version_line(), error.what()));
  }
}

}  // namespace

int main(int argc, const char* const* argv) { return static_cast<int>(dispatch(argc, argv)); }

}  // namespace lastseat::cli

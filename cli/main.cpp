#include "cli/main.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <system_error>

#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/frame/interrupt.hpp"
#include "cli/frame/memory.hpp"
#include "cli/frame/terminal.hpp"
#include "cli/parser/parser.hpp"
#include "cli/results/result_files.hpp"
#include "impl/ports/sql.hpp"
#include "impl/service/design.hpp"
#include "properties/sweep/watchdog.hpp"
#include "traces/support/input.hpp"
#include "traces/support/text.hpp"

namespace lastseat::cli {
namespace {

struct Complaint {
  ExitCode code;
  std::string message;
};

Complaint complaint_about(const std::exception_ptr& thrown) {
  const auto internal = [](std::string_view cause) {
    return Complaint{ExitCode::internal_error,
                     fmt::format("internal error in {}: {}", version_line(), cause)};
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const traces::BadInput& error) {
    return {ExitCode::bad_input, error.what()};
  } catch (const impl::BadDesign& error) {
    return {ExitCode::bad_input, error.what()};
  } catch (const impl::UnsupportedSql& error) {
    return {ExitCode::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitCode::internal_error, out_of_memory_message};
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return internal(error.what());
    return {ExitCode::internal_error,
            "cannot start a thread: out of memory, or too many threads; use fewer --jobs"};
  } catch (const std::exception& error) {
    return internal(error.what());
  } catch (...) {
    return internal("an exception of an unknown type");
  }
}

// The text is only that of an error.
Output dispatch(int argc, const char* const* argv) {
  const ExitWhenOutOfMemory memory_guard;
  const std::vector<Command> commands = all_commands();
  const ResultFiles results(commands, {argv, static_cast<std::size_t>(argc)});
  try {
    const std::optional<Invocation> invocation = parse_command_line(commands, argc, argv);
    if (!invocation) return {};
    const auto& [command, arguments] = *invocation;
    // Mark the result files unfinished first, in case the process is killed before it writes them.
    results.withdraw(fmt::format("lastseat {} started, but did not finish", command->name));
    refuse_output_over_input(*command, arguments);
    return {static_cast<int>(command->run(arguments))};
  } catch (...) {
    const auto [code, message] = complaint_about(std::current_exception());
    results.withdraw(message);
    return {static_cast<int>(code), fmt::format("lastseat: {}\n", message)};
  }
}

}  // namespace

int main(int argc, const char* const* argv) {
  // `lastseat run | head` must still write its files.
  std::signal(SIGPIPE, SIG_IGN);
  // Another program has parts or properties that lastseat lacks, so only it can repeat its runs.
  if (argc > 0 && !std::filesystem::path(argv[0]).filename().string().starts_with("lastseat"))
    traces::program_name() = traces::shell_word(argv[0]);
  const Output output = dispatch(argc, argv);
  std::fputs(output.text.c_str(), stderr);
  // Static destructors would destroy objects that a spinning thread still uses.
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

#include "cli/frame/memory.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>

#include "cli/frame/command.hpp"

// Null unless the program uses mimalloc, whose operator new does not call the new-handler.
extern "C" [[gnu::weak]] void mi_register_error(void (*handler)(int error, void* argument),
                                                void* argument);

namespace lastseat::cli {
namespace {

[[noreturn]] void exit_for_want_of_memory() {
  // Several threads may run out of memory at once, and only the first reports it.
  static std::atomic<bool> leaving = false;
  if (leaving.exchange(true)) {
    while (true) pause();
  }
  for (const char* part : {"lastseat: ", out_of_memory_message, "\n"}) std::fputs(part, stderr);
  std::_Exit(static_cast<int>(ExitCode::internal_error));
}

void on_mimalloc_error(int error, void* /*argument*/) {
  if (error == ENOMEM) exit_for_want_of_memory();
}

}  // namespace

ExitWhenOutOfMemory::ExitWhenOutOfMemory()
    : earlier_(std::set_new_handler(exit_for_want_of_memory)) {
  if (mi_register_error != nullptr) mi_register_error(on_mimalloc_error, nullptr);
}

ExitWhenOutOfMemory::~ExitWhenOutOfMemory() {
  if (mi_register_error != nullptr) mi_register_error(nullptr, nullptr);
  std::set_new_handler(earlier_);
}

}  // namespace lastseat::cli

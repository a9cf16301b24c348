#pragma once

#include <new>

namespace lastseat::cli {

inline constexpr const char* out_of_memory_message =
    "out of memory, so there is no verdict; allow more, or use fewer --jobs or a smaller input";

// While one exists, an allocation that fails ends the process with that message and exit code 4.
// An exception would not do: the service under test might catch it and answer 500, and mimalloc
// aborts where it should throw. Either would look like a fault of the design.
class ExitWhenOutOfMemory {
 public:
  ExitWhenOutOfMemory();
  ~ExitWhenOutOfMemory();
  ExitWhenOutOfMemory(const ExitWhenOutOfMemory&) = delete;
  ExitWhenOutOfMemory& operator=(const ExitWhenOutOfMemory&) = delete;

 private:
  std::new_handler earlier_;
};

}  // namespace lastseat::cli

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

namespace lastseat::sim::lockstep {

// The registers and memory of a traced thread that is stopped in a system call, on x86-64.
class SystemCall {
 public:
  explicit SystemCall(pid_t stopped) : thread(stopped) {
    ptrace(PTRACE_GETREGS, thread, nullptr, &registers);
  }

  long number() const { return static_cast<long>(registers.orig_rax); }
  unsigned long long& argument(int index) {
    using Registers = user_regs_struct;
    constexpr unsigned long long Registers::* order[] = {&Registers::rdi, &Registers::rsi,
                                                         &Registers::rdx, &Registers::r10,
                                                         &Registers::r8,  &Registers::r9};
    return registers.*order[index];
  }

  bool read(std::uint64_t address, void* into, std::size_t size) const {
    const iovec ours{into, size};
    const iovec theirs = span_at(address, size);
    return process_vm_readv(thread, &ours, 1, &theirs, 1, 0) == static_cast<ssize_t>(size);
  }
  template <class T>
  std::optional<T> read(std::uint64_t address) const {
    T value{};
    return read(address, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }
  // A null address is left alone.
  void write(std::uint64_t address, const void* from, std::size_t size) const {
    const iovec ours{const_cast<void*>(from), size};
    const iovec theirs = span_at(address, size);
    if (address != 0) process_vm_writev(thread, &ours, 1, &theirs, 1, 0);
  }

  // Makes a call that has not begun return `result` without running.
  void skip(long result) {
    registers.orig_rax = ~0ULL;
    registers.rax = static_cast<unsigned long long>(result);
    store();
  }
  void store() { ptrace(PTRACE_SETREGS, thread, nullptr, &registers); }

  pid_t thread;
  user_regs_struct registers{};

 private:
  static iovec span_at(std::uint64_t address, std::size_t size) {
    return {reinterpret_cast<void*>(address), size};  // NOLINT(performance-no-int-to-ptr)
  }
};

}  // namespace lastseat::sim::lockstep

#include "sim/lockstep/process/virtual_clock.hpp"

#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <span>
#include <stdexcept>
#include <string_view>

#include <elf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>

// This is copied into each traced process, so it is data here. `start` runs first after an exec: it
// maps the clock's page from `path` and goes on to the program's entry point, which is in r12.
asm(R"(
  .pushsection .rodata
  .set clock_page, 0x3a57c10c0000
lastseat_vdso_path:
1:.skip 48
lastseat_vdso_start:
  mov $2, %eax                # open(path, O_RDWR)
  lea 1b(%rip), %rdi
  mov $2, %esi
  syscall
  mov %rax, %r8               # mmap(clock_page, 4096, read and write, shared and fixed, file, 0)
  mov $9, %eax
  movabs $clock_page, %rdi
  mov $4096, %esi
  mov $3, %edx
  mov $0x11, %r10d
  xor %r9d, %r9d
  syscall
  mov $3, %eax                # close(file)
  mov %r8, %rdi
  syscall
  xor %edx, %edx
  jmp *%r12

2:movabs $clock_page, %r8     # Gives seconds in rax and nanoseconds in rdx; wall time if r9 is -1.
  mov $1, %eax
  incq 16(%r8)
  cmpq $900, 16(%r8)
  jb 3f
  mov $1000, %eax
3:lock xadd %rax, (%r8)
  and 8(%r8), %r9
  add %r9, %rax
  xor %edx, %edx
  mov $1000000000, %ecx
  div %rcx
  ret

lastseat_vdso_clock_gettime:
  cmp $7, %edi
  ja 4f
  mov $0x0c, %eax             # The clocks of processor time stay real.
  bt %edi, %eax
  jc 4f
  mov $0x21, %eax             # CLOCK_REALTIME and CLOCK_REALTIME_COARSE
  bt %edi, %eax
  sbb %r9, %r9
  call 2b
  mov %rax, (%rsi)
  mov %rdx, 8(%rsi)
  xor %eax, %eax
  ret
4:mov $228, %eax
  syscall
  ret

lastseat_vdso_gettimeofday:
  test %rsi, %rsi
  jz 5f
  movq $0, (%rsi)
5:test %rdi, %rdi
  jz 6f
  or $-1, %r9
  call 2b
  mov %rax, (%rdi)
  mov %edx, %eax
  xor %edx, %edx
  mov $1000, %ecx
  div %ecx
  mov %rax, 8(%rdi)
6:xor %eax, %eax
  ret

lastseat_vdso_time:
  or $-1, %r9
  call 2b
  test %rdi, %rdi
  jz 7f
  mov %rax, (%rdi)
7:ret
lastseat_vdso_end:
  .popsection
)");

#pragma GCC visibility push(hidden)
extern "C" const char lastseat_vdso_path[], lastseat_vdso_start[], lastseat_vdso_clock_gettime[],
    lastseat_vdso_gettimeofday[], lastseat_vdso_time[], lastseat_vdso_end[];
#pragma GCC visibility pop

namespace lastseat::sim::lockstep {
namespace {

constexpr std::size_t page_size = 4096;

std::size_t code_offset(const char* label) {
  return reinterpret_cast<std::uintptr_t>(label) -
         reinterpret_cast<std::uintptr_t>(lastseat_vdso_path);
}

Elf64_Ehdr header_of(const char* image) {
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  return header;
}

// Our own vDSO, with the code above in place of its section headers, which no loader reads, and
// with its symbols pointing there.
std::string patched_vdso(const std::string& clock_path) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* const own = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));
  if (own == nullptr) return "";
  const Elf64_Ehdr header = header_of(own);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(own + header.e_shoff),
                           header.e_shnum);
  const std::map<std::string_view, const char*> replacements = {
      {"clock_gettime", lastseat_vdso_clock_gettime},
      {"gettimeofday", lastseat_vdso_gettimeofday},
      {"time", lastseat_vdso_time}};

  std::string image(own, header.e_shoff);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    for (Elf64_Sym& symbol : std::span(reinterpret_cast<Elf64_Sym*>(&image[section.sh_offset]),
                                       section.sh_size / sizeof(Elf64_Sym))) {
      std::string_view name = own + sections[section.sh_link].sh_offset + symbol.st_name;
      if (name.starts_with("__vdso_")) name.remove_prefix(std::strlen("__vdso_"));
      if (const auto found = replacements.find(name); found != replacements.end())
        symbol.st_value = header.e_shoff + code_offset(found->second);
    }
  }
  image.append(lastseat_vdso_path, code_offset(lastseat_vdso_end));
  return image.replace(header.e_shoff, clock_path.size(), clock_path);
}

std::uint64_t vdso_address(pid_t process) {
  std::ifstream vector(fmt::format("/proc/{}/auxv", process), std::ios::binary);
  std::array<std::uint64_t, 2> entry{};
  while (vector.read(reinterpret_cast<char*>(entry.data()), sizeof entry)) {
    if (entry[0] == AT_SYSINFO_EHDR) return entry[1];
  }
  return 0;
}

}  // namespace

VirtualClock::VirtualClock() : file_(checked(memfd_create("clock", MFD_CLOEXEC), "memfd_create")) {
  checked(ftruncate(file_.get(), page_size), "ftruncate");
  void* const page = mmap(nullptr, page_size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  page_ = static_cast<Page*>(page);
  vdso_ = patched_vdso(fmt::format("/proc/{}/fd/{}", getpid(), file_.get()));
}

VirtualClock::~VirtualClock() { munmap(page_, page_size); }

Nanoseconds VirtualClock::offset_of(clockid_t clock) const {
  const bool wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return Nanoseconds(wall ? page_->wall_offset : 0);
}

void VirtualClock::advance_to(Nanoseconds monotonic) {
  if (monotonic.count() <= page_->monotonic) return;
  page_->monotonic = monotonic.count();
  page_->reads = 0;
}

void VirtualClock::install(pid_t process) const {
  const std::uint64_t address = vdso_address(process);
  if (address == 0) return;  // It will make system calls instead.
  const std::string path = fmt::format("/proc/{}/mem", process);
  const Descriptor memory(checked(open(path.c_str(), O_WRONLY | O_CLOEXEC), "/proc/PID/mem"));
  checked(pwrite(memory.get(), vdso_.data(), vdso_.size(), static_cast<off_t>(address)),
          "patching the vDSO");
  SystemCall exec(process);
  exec.registers.r12 = exec.registers.rip;
  exec.registers.rip = address + header_of(vdso_.data()).e_shoff + code_offset(lastseat_vdso_start);
  exec.store();
}

std::uint64_t VirtualClock::share(std::string_view text) {
  constexpr std::uint64_t clock_page = 0x3a57c10c0000;
  if (used_ + text.size() >= page_size) throw std::length_error("$TMPDIR is too long");
  text.copy(reinterpret_cast<char*>(page_) + used_, text.size());
  return clock_page + std::exchange(used_, used_ + text.size() + 1);
}

bool VirtualClock::answer(SystemCall& call) {
  const long number = call.number();
  if (number != SYS_clock_gettime && number != SYS_gettimeofday && number != SYS_time) return false;
  page_->monotonic += ++page_->reads < 900 ? 1 : 1000;
  const auto clock =
      number == SYS_clock_gettime ? static_cast<clockid_t>(call.argument(0)) : CLOCK_REALTIME;
  const std::int64_t now = (monotonic() + offset_of(clock)).count();
  const timespec time{now / std::nano::den, now % std::nano::den};
  const timeval coarse{time.tv_sec, time.tv_nsec / 1000};
  if (number == SYS_clock_gettime) call.write(call.argument(1), &time, sizeof time);
  if (number == SYS_gettimeofday) call.write(call.argument(0), &coarse, sizeof coarse);
  if (number == SYS_time) call.write(call.argument(0), &time.tv_sec, sizeof time.tv_sec);
  call.skip(number == SYS_time ? time.tv_sec : 0);
  return true;
}

}  // namespace lastseat::sim::lockstep

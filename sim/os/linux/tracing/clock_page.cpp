#include "squall/sim/os/linux/tracing/clock_page.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cstring>

#include "squall/core/endian.hpp"
#include "squall/sim/os/linux/descriptor.hpp"
#include "squall/sim/os/linux/system_call.hpp"
#include "squall/sim/os/linux/tracing/private_files.hpp"

// This is copied into programs, and never run here. It needs no stack, as Go gives it little.
asm(R"(
  .pushsection .rodata
  .set .Lreading, 0x70001000
  .set .Lpatience, .Lreading + 8
  .set .Loffsets, .Lreading + 16

  # Leaves the seconds of clock %r8 in %rax, and the nanoseconds in %rdx.
  .macro squall_read_clock otherwise
    decq .Lpatience
    js \otherwise
    incq .Lreading
    movq .Lreading, %rax
    addq .Loffsets(,%r8,8), %rax
    xorl %edx, %edx
    movl $1000000000, %ecx
    divq %rcx
  .endm
  .macro squall_system_call number
    movl $\number, %eax
    syscall
    ret
  .endm

  .balign 128
  .globl squall_vdso_code
  .hidden squall_vdso_code
squall_vdso_code:  # clock_gettime
  movl %edi, %r8d
  cmpl $11, %edi
  ja 1f
  squall_read_clock 1f
  movq %rax, (%rsi)
  movq %rdx, 8(%rsi)
  xorl %eax, %eax
  ret
1: squall_system_call 228

  .balign 128  # gettimeofday
  xorl %r8d, %r8d
  testq %rdi, %rdi
  jz 1f
  testq %rsi, %rsi
  jnz 1f
  squall_read_clock 1f
  movq %rax, (%rdi)
  imulq $274877907, %rdx  # divides by 1000
  shrq $38, %rdx
  movq %rdx, 8(%rdi)
  xorl %eax, %eax
  ret
1: squall_system_call 96

  .balign 128  # time
  xorl %r8d, %r8d
  squall_read_clock 1f
  testq %rdi, %rdi
  jz 2f
  movq %rax, (%rdi)
2: ret
1: squall_system_call 201

  .balign 128  # getcpu
  squall_system_call 309

  .balign 128  # getrandom, which gives ENOSYS so that the system call is made
  movq $-38, %rax
  ret
  .balign 128
  .popsection
)");

namespace squall::sim::tracing {
namespace {

constexpr std::array vdso_functions{"__vdso_clock_gettime", "__vdso_gettimeofday", "__vdso_time",
                                    "__vdso_getcpu", "__vdso_getrandom"};
constexpr std::size_t room_for_a_function = 128;
constexpr std::size_t page_bytes = ClockPage::code_size;

std::string clock_file() { return run_folder / "clock"; }

}  // namespace

extern "C" const std::array<char, vdso_functions.size() * room_for_a_function> squall_vdso_code;

ClockPage& make_clock_page() {
  const Descriptor file(open(clock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0700));
  check_call(file && ftruncate(file.get(), 2 * page_bytes) == 0, "open");
  void* const pages =
      mmap(nullptr, 2 * page_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  check_call(pages != MAP_FAILED, "mmap");
  std::memcpy(pages, squall_vdso_code.data(), squall_vdso_code.size());
  return *new (static_cast<char*>(pages) + page_bytes) ClockPage();
}

void jump_to_page(const Tracee& thread, Word from, std::size_t offset) {
  std::array<std::uint8_t, 7> jump{0xB8, 0, 0, 0, 0, 0xFF, 0xE0};  // mov $to, %eax; jmp *%rax
  store_le(&jump[1], static_cast<std::uint32_t>(ClockPage::code_address + offset));
  thread.patch(from, jump);
}

void attach_clock_page(Stops& stops, Tracee& thread, Word code, Word vdso) {
  const std::string name = clock_file();
  const Word below_stack = thread.registers.rsp - 256;
  thread.write_bytes(below_stack, name.c_str(), name.size() + 1);
  const auto file = static_cast<Word>(stops.inject(thread, code, SYS_open, {below_stack, O_RDWR}));
  const long mapped =
      stops.inject(thread, code, SYS_mmap,
                   {ClockPage::code_address, 2 * page_bytes, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_SHARED | MAP_FIXED_NOREPLACE, file});
  stops.inject(thread, code, SYS_close, {file});

  // Every process has the same vDSO, so this one's shows where its functions are.
  static void* const own = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
  for (std::size_t i = 0; vdso != 0 && i < vdso_functions.size(); ++i) {
    const auto function = reinterpret_cast<Word>(dlsym(own, vdso_functions.at(i)));
    if (function == 0) continue;
    errno = static_cast<int>(-mapped);
    check_call(mapped == ClockPage::code_address, "mapping the clock into a program");
    jump_to_page(thread, vdso + function - getauxval(AT_SYSINFO_EHDR), i * room_for_a_function);
  }
}

}  // namespace squall::sim::tracing

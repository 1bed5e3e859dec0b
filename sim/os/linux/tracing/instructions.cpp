#include "squall/sim/os/linux/tracing/instructions.hpp"

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

namespace squall::sim::tracing {
namespace {

void allow_cpuid(bool allowed) { syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed ? 1 : 0); }

/// The instruction is tried again, and a real fault then ends the process.
void leave_modes(int /*signal*/) {
  prctl(PR_SET_TSC, PR_TSC_ENABLE);
  allow_cpuid(true);
}

/// With no source of real chance, and nothing that tells one core from another.
void answer_cpuid(user_regs_struct& registers) {
  const auto leaf = static_cast<unsigned>(registers.rax);
  const auto subleaf = static_cast<unsigned>(registers.rcx);
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  const bool was_allowed = syscall(SYS_arch_prctl, ARCH_GET_CPUID, 0) != 0;
  allow_cpuid(true);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(was_allowed);
  if (leaf == 1) {
    c &= ~static_cast<unsigned>(bit_RDRND);
    b &= 0xFFFFFFU;
  }
  if (leaf == 7 && subleaf == 0) {
    b &= ~static_cast<unsigned>(bit_RDSEED | bit_RTM);
    c &= ~static_cast<unsigned>(bit_RDPID);
  }
  if (leaf == 0xB || leaf == 0x1F || leaf == 0x80000026) d = 0;
  if (leaf == 0x8000001E) a = b = c = 0;
  std::tie(registers.rax, registers.rbx, registers.rcx, registers.rdx) = std::tuple(a, b, c, d);
}

}  // namespace

void match_modes_of_programs() {
  struct sigaction once{};
  once.sa_handler = leave_modes;
  once.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGSEGV, &once, nullptr);
  prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  allow_cpuid(false);
}

Instruction emulate_instruction(Tracee& thread, Duration uptime) {
  constexpr std::uint16_t rdtsc = 0x310F;
  constexpr std::uint16_t cpuid = 0xA20F;
  constexpr std::uint16_t start_of_rdtscp = 0x010F;
  constexpr Word ticks_in_a_nanosecond = 3;
  siginfo_t cause{};
  thread.control(PTRACE_GETSIGINFO, 0, reinterpret_cast<Word>(&cause));
  if (cause.si_code != SI_KERNEL || !thread.load_registers()) return Instruction::other;
  user_regs_struct& registers = thread.registers;
  const auto code = thread.read<std::uint16_t>(registers.rip);
  if (code == cpuid) {
    answer_cpuid(registers);
  } else if (code == rdtsc ||
             (code == start_of_rdtscp && thread.read<std::uint8_t>(registers.rip + 2) == 0xF9)) {
    const Word ticks = static_cast<Word>(uptime.count()) * ticks_in_a_nanosecond;
    registers.rax = ticks & UINT32_MAX;
    registers.rdx = ticks >> 32U;
    if (code != rdtsc) registers.rcx = 0;
  } else {
    return Instruction::other;
  }
  registers.rip += code == start_of_rdtscp ? 3 : 2;
  thread.store_registers();
  return code == cpuid ? Instruction::asks_processor : Instruction::reads_clock;
}

}  // namespace squall::sim::tracing

#include "squall/sim/os/linux/tracing/tracee.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace squall::sim::tracing {
namespace {

void transfer(long call, pid_t thread, Bytes ours, std::span<const Extent> theirs) {
  const Extent own{reinterpret_cast<Word>(ours.data()), std::min(ours.size(), size_of(theirs))};
  if (own.size > 0 && syscall(call, thread, &own, 1, theirs.data(), theirs.size(), 0) !=
                          static_cast<long>(own.size))
    throw BadAddress();
}

}  // namespace

long Tracee::control(int request, Word address, Word data) const {
  return syscall(SYS_ptrace, request, id, address, data);
}

bool Tracee::load_registers() {
  return control(PTRACE_GETREGS, 0, reinterpret_cast<Word>(&registers)) == 0;
}

void Tracee::store_registers() { control(PTRACE_SETREGS, 0, reinterpret_cast<Word>(&registers)); }

CallArguments Tracee::arguments() const {
  return {registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9};
}

void Tracee::set_arguments(const CallArguments& values) {
  std::tie(registers.rdi, registers.rsi, registers.rdx, registers.r10, registers.r8, registers.r9) =
      std::tuple(values[0], values[1], values[2], values[3], values[4], values[5]);
}

void Tracee::answer(long result) {
  constexpr Word no_call = ~Word{0};
  registers.orig_rax = no_call;
  registers.rax = static_cast<Word>(result);
  store_registers();
}

void Tracee::patch(Word address, Bytes code) const {
  Word word = read<Word>(address);
  std::memcpy(&word, code.data(), std::min(code.size(), sizeof word));
  control(PTRACE_POKETEXT, address, word);
}

void Tracee::gather(std::span<const Extent> from, MutableBytes to) const {
  transfer(SYS_process_vm_readv, id, to, from);
}

void Tracee::scatter(Bytes from, std::span<const Extent> to) const {
  transfer(SYS_process_vm_writev, id, from, to);
}

std::string Tracee::about(const char* file) const {
  std::string text;
  std::ifstream stream(fmt::format("/proc/{}/{}", id, file));
  for (std::array<char, 4096> part{}; stream.read(part.data(), part.size()).gcount() > 0;)
    text.append(part.data(), static_cast<std::size_t>(stream.gcount()));
  return text;
}

std::size_t size_of(std::span<const Extent> extents) {
  std::size_t size = 0;
  for (const Extent& extent : extents) size += std::min<Word>(extent.size, INT32_MAX);
  return size;
}

SignalState::SignalState(const Tracee& thread) {
  const std::string status = thread.about("status");
  const auto set = [&](std::string_view name) -> Word {
    const std::size_t at = status.find(name);
    return at == std::string::npos ? 0 : std::strtoull(&status[at + name.size()], nullptr, 16);
  };
  pending = set("\nSigPnd:") | set("\nShdPnd:");
  blocked = set("\nSigBlk:");
  caught = set("\nSigCgt:");
  // No program is ever stopped by a signal either.
  constexpr Word harmless = bit(SIGCHLD) | bit(SIGURG) | bit(SIGWINCH) | bit(SIGCONT) |
                            bit(SIGSTOP) | bit(SIGTSTP) | bit(SIGTTIN) | bit(SIGTTOU);
  ignored = set("\nSigIgn:") | (harmless & ~caught);
}

}  // namespace squall::sim::tracing

#include "squall/sim/os/linux/tracing/core_file.hpp"

#include <elf.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <sstream>

namespace squall::sim::tracing {
namespace {

constexpr Word core_page = 4096;

struct Mapping {
  Word begin = 0;
  Word end = 0;
  std::string rights{};
  Word offset = 0;
  std::string path{};
};

std::vector<Mapping> mappings_of(const Tracee& thread) {
  std::vector<Mapping> mappings;
  std::istringstream lines(thread.about("maps"));
  for (std::string line; std::getline(lines, line);) {
    Mapping& each = mappings.emplace_back();
    std::istringstream fields(line);
    std::string skipped;
    (fields >> std::hex >> each.begin).ignore() >> each.end >> each.rights >> each.offset;
    std::getline(fields >> skipped >> skipped >> std::ws, each.path);
  }
  return mappings;
}

template <class T>
std::string raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string core_note(Elf64_Word type, std::string content) {
  const Elf64_Nhdr header{5, static_cast<Elf64_Word>(content.size()), type};
  content.resize((content.size() + 3) / 4 * 4);
  return raw(header) + std::string("CORE\0\0\0\0", 8) + content;
}

std::string notes_of_thread(const Thread& thread) {
  elf_prstatus status{};
  user_fpregs_struct floating{};
  status.pr_pid = thread.id;
  status.pr_cursig = static_cast<short>(status.pr_info.si_signo = thread.signal_to_deliver);
  thread.control(PTRACE_GETREGS, 0, reinterpret_cast<Word>(&status.pr_reg));
  thread.control(PTRACE_GETFPREGS, 0, reinterpret_cast<Word>(&floating));
  return core_note(NT_PRSTATUS, raw(status)) + core_note(NT_FPREGSET, raw(floating));
}

std::string note_of_files(const std::vector<Mapping>& mappings) {
  std::string places;
  std::string names;
  Word count = 0;
  for (const Mapping& each : mappings) {
    if (!each.path.starts_with('/') || each.rights.ends_with('s')) continue;
    ++count;
    places += raw(std::array{each.begin, each.end, each.offset / core_page});
    names += each.path + '\0';
  }
  return core_note(NT_FILE, raw(std::array{count, core_page}) + places + names);
}

/// A debugger reads code from its file, and takes what a segment lacks at its end for zeros.
void add_memory(const Tracee& thread, const Mapping& mapping, std::vector<Elf64_Phdr>& segments,
                std::string& bytes) {
  constexpr Word step = 1U << 18U;
  constexpr std::size_t most_bytes = 1U << 30U;
  constexpr Word mere_reservation = Word{1} << 34U;
  const bool is_code = mapping.path.starts_with('/') && mapping.rights.starts_with("r-x");
  if (!mapping.rights.starts_with('r') || (is_code && mapping.offset > 0) ||
      mapping.end - mapping.begin > mere_reservation)
    return;
  const Word end = is_code ? mapping.begin + core_page : mapping.end;
  for (Word at = mapping.begin; at < end && bytes.size() < most_bytes; at += step) try {
      const std::vector<char> part = thread.read_all<char>(at, std::min(step, end - at));
      const bool is_blank = std::ranges::all_of(part, [](char each) { return each == 0; });
      if (at == mapping.begin || (!is_blank && segments.back().p_filesz < segments.back().p_memsz))
        segments.push_back({PT_LOAD, PF_R | PF_W | PF_X, bytes.size(), at, 0, 0, 0, 1});
      segments.back().p_memsz += part.size();
      if (is_blank) continue;
      segments.back().p_filesz += part.size();
      bytes.append(part.begin(), part.end());
    } catch (const BadAddress&) {
      return;
    }
}

std::string own_name_of(const Tracee& thread) {
  const std::string name = thread.about("comm");
  return name.substr(0, name.find('\n'));
}

}  // namespace

std::string core_file_of(const Thread& first) {
  const std::vector<Mapping> mappings = mappings_of(first);
  if (mappings.empty()) return "";
  std::string bytes = notes_of_thread(first);
  for (const Thread& other : first.process.threads) {
    if (&other != &first) bytes += notes_of_thread(other);
  }
  bytes += core_note(NT_AUXV, first.about("auxv")) + note_of_files(mappings);
  std::vector<Elf64_Phdr> segments{{PT_NOTE, 0, 0, 0, 0, bytes.size(), 0, 4}};
  for (const Mapping& mapping : mappings) {
    if (segments.size() < PN_XNUM / 2) add_memory(first, mapping, segments, bytes);
  }

  const Elf64_Ehdr header{{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          ET_CORE,
                          EM_X86_64,
                          EV_CURRENT,
                          0,
                          sizeof header,
                          0,
                          0,
                          sizeof header,
                          sizeof(Elf64_Phdr),
                          static_cast<Elf64_Half>(segments.size()),
                          0,
                          0,
                          0};
  std::string front = raw(header);
  for (Elf64_Phdr& segment : segments) {
    segment.p_offset += sizeof header + segments.size() * sizeof segment;
    front += raw(segment);
  }
  return bytes.insert(0, front);
}

std::string name_of_thread(const Thread& thread) {
  const std::string program = own_name_of(Tracee(thread.process.id));
  if (thread.id == thread.process.id) return "the main thread of " + program;
  const std::string name = own_name_of(thread);
  return "thread " + std::to_string(thread.id) + (name == program ? "" : " (" + name + ")") +
         " of " + program;
}

std::string file_of_code(const Thread& thread) {
  for (const Mapping& each : mappings_of(thread)) {
    if (thread.registers.rip >= each.begin && thread.registers.rip < each.end)
      return std::filesystem::path(each.path).filename();
  }
  return "";
}

}  // namespace squall::sim::tracing

#include "squall/sim/os/linux/tracing/launch.hpp"

#include <asm/prctl.h>
#include <elf.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "squall/sim/os/linux/system_call.hpp"
#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/enclosure.hpp"
#include "squall/sim/os/linux/tracing/private_files.hpp"

namespace squall::sim::tracing {
namespace {

/// Even the size of the environment moves a program's memory, so a replay from another shell is the
/// same run only if little is handed on.
void set_environment(const ProgramStart& start) {
  std::map<std::string, std::string> all{{"HOME", run_home},
                                         {"TMPDIR", run_temporary},

                                         {"TZ", "UTC"},
                                         {"TERM", "dumb"},
                                         // Its debugger would wait to open a named pipe.
                                         {"DOTNET_EnableDiagnostics", "0"}};
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "USER", "LANG", "DOTNET_ROOT", "JAVA_HOME",
                           "MONO_PATH", "NODE_PATH", "PYTHONPATH"}) {
    if (const char* value = std::getenv(name)) all[name] = value;
  }
  for (const auto& [name, value] : start.environment) all[name] = value;
  clearenv();
  for (const auto& [name, value] : all) setenv(name.c_str(), value.c_str(), 1);
}

void reset_signals() {
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  const sigset_t none{};
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void set_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(most, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// What the kernel tells a new program.
std::map<Word, Word> auxiliary_vector(const Tracee& thread) {
  const std::string bytes = thread.about("auxv");
  std::map<Word, Word> values;
  for (std::size_t at = 0; at + 2 * sizeof(Word) <= bytes.size(); at += 2 * sizeof(Word)) {
    std::array<Word, 2> entry{};
    std::memcpy(entry.data(), &bytes[at], sizeof entry);
    values[entry[0]] = entry[1];
  }
  return values;
}

/// Games make their ids from addresses, which differ from one real process to the next. The
/// kernel's own chance is off, so the seed moves the stack, the heap and later mappings.
void scatter_memory(Stops& stops, Random& random, Tracee& thread, Word code,
                    Word end_of_arguments) {
  constexpr Word alignment = 16;
  const auto heap = static_cast<Word>(stops.inject(thread, code, SYS_brk, {0}));
  stops.inject(thread, code, SYS_brk, {heap + alignment * random.below(1U << 21U)});
  stops.inject(thread, code, SYS_mmap,
               {0, 1 + random.below(1U << 28U), PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, ~Word{0}});
  const Buffer arguments =
      thread.read_all<std::uint8_t>(thread.registers.rsp, end_of_arguments - thread.registers.rsp);
  const Word lower = thread.registers.rsp - alignment * random.below(1U << 11U);
  thread.write_bytes(lower, arguments.data(), arguments.size());
  thread.registers.rsp = lower;
}

}  // namespace

Launcher::Launcher() : keyboard_(open("/dev/pts/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  check_call(keyboard_ && unlockpt(keyboard_.get()) == 0, "making a terminal");
  screen_ = Descriptor(ioctl(keyboard_.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  const winsize size{50, 200, 0, 0};
  std::array<int, 2> ends{};
  check_call(ioctl(screen_.get(), TIOCSWINSZ, &size) == 0 && pipe2(ends.data(), O_CLOEXEC) == 0,
             "making a terminal");
  input_ = {Descriptor(ends[0]), Descriptor(ends[1])};
  // This process holds a copy of what each program has open.
  most_files_ = static_cast<Word>(sysconf(_SC_OPEN_MAX));
  set_limit(RLIMIT_NOFILE, RLIM_INFINITY);
}

dev_t Launcher::terminal() const {
  struct stat about{};
  fstat(screen_.get(), &about);
  return about.st_rdev;
}

void Launcher::be_program(const ProgramStart& start) const {
  setsid();
  // Opened afresh, so that its flags are the program's own.
  dup2(open(("/proc/self/fd/" + std::to_string(input_[0].get())).c_str(), O_RDONLY), STDIN_FILENO);
  dup2(screen_.get(), STDOUT_FILENO);
  dup2(screen_.get(), STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  set_environment(start);
  set_limit(RLIMIT_NOFILE, most_files_);
  // A limit of one byte also keeps a crash from the system's collector of cores.
  set_limit(RLIMIT_CORE, 1);
  std::vector<char*> words;
  words.reserve(start.words.size() + 1);
  for (const std::string& word : start.words) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  const sock_fprog filter{static_cast<unsigned short>(call_filter().size()),
                          const_cast<sock_filter*>(call_filter().data())};
  reset_signals();
  if (personality(ADDR_NO_RANDOMIZE) < 0 || ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0)
    _exit(errno);
  prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  kill(getpid(), SIGSTOP);
  if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0 &&
      chdir(start.directory.c_str()) == 0)
    execvp(words[0], words.data());
  dprintf(STDERR_FILENO, "%s cannot be started: %m\n",
          std::filesystem::path(words[0]).filename().c_str());
  _exit(127);
}

pid_t Launcher::launch(const ProgramStart& start, Stops& stops) const {
  const pid_t id = fork();
  check_call(id >= 0, "fork");
  if (id == 0) be_program(start);
  const int status = stops.next_of(id);
  errno = WEXITSTATUS(status);
  check_allowed(WIFSTOPPED(status), "tracing (ptrace)");
  Tracee(id).control(PTRACE_SETOPTIONS, 0,
                     PTRACE_O_TRACESECCOMP | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                         PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD);
  return id;
}

bool prepare_after_exec(Facilities& facilities, GuestHost& host, Tracee& thread) {
  constexpr Word long_mode = 0x33;
  Stops& stops = facilities.stops;
  if (!stops.step_call(thread) || !thread.load_registers()) return true;
  if (thread.registers.cs != long_mode) return false;
  std::map<Word, Word> auxiliary = auxiliary_vector(thread);
  const Buffer seed = host.random_bytes(16);
  thread.write_bytes(auxiliary[AT_RANDOM], seed.data(), seed.size());

  // A signal that came in the meantime would be lost.
  Word mask = 0;
  const Word all = ~Word{0};
  thread.control(PTRACE_GETSIGMASK, sizeof mask, reinterpret_cast<Word>(&mask));
  thread.control(PTRACE_SETSIGMASK, sizeof all, reinterpret_cast<Word>(&all));
  const Word entry = thread.registers.rip;
  const Buffer first_code = thread.read_all<std::uint8_t>(entry, 2);
  thread.patch(entry, std::array<std::uint8_t, 2>{0x0F, 0x05});
  attach_clock_page(stops, thread, entry, auxiliary[AT_SYSINFO_EHDR]);
  scatter_memory(stops, host.random, thread, entry, auxiliary[AT_RANDOM]);
  stops.inject(thread, entry, SYS_arch_prctl, {ARCH_SET_CPUID, 0});
  thread.patch(entry, first_code);
  thread.store_registers();
  thread.control(PTRACE_SETSIGMASK, sizeof mask, reinterpret_cast<Word>(&mask));
  return true;
}

}  // namespace squall::sim::tracing

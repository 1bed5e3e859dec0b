#include "squall/sim/os/this_process.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>

#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim {
namespace {

using InterruptClock = std::chrono::steady_clock;

/// `timeout` signals its child and then its whole group, which is one request heard twice.
constexpr std::chrono::milliseconds echo_window{200};

constexpr InterruptClock::time_point not_interrupted{};
using SharedMoment = std::atomic<InterruptClock::time_point>;
SharedMoment* first_interrupt = nullptr;

void on_interrupt(int /*signal*/) {
  const auto now = InterruptClock::now();
  auto first = not_interrupted;
  if (!first_interrupt->compare_exchange_strong(first, now) && now - first > echo_window)
    std::_Exit(130);
}

}  // namespace

std::vector<std::string> begin_process(int count, const char* const* words) {
#ifdef M_TOP_PAD
  // Or else glibc hands back each run's buffers, and the next run waits for fresh pages.
  mallopt(M_TOP_PAD, 64 << 20);
#endif
  return {words, words + count};
}

StopTest catch_interrupts() {
  // Forked children see it too, though the signal may come to this process alone.
  void* const shared = mmap(nullptr, sizeof(SharedMoment), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check_call(shared != MAP_FAILED, "mmap");
  first_interrupt = new (shared) SharedMoment(not_interrupted);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
  return [] { return first_interrupt->load(std::memory_order_relaxed) != not_interrupted; };
}

unsigned available_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? static_cast<unsigned>(CPU_COUNT(&allowed))
             : 1;
}

std::filesystem::path data_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/squall";
}

bool is_terminal(Output output) {
  return isatty(output == Output::errors ? STDERR_FILENO : STDOUT_FILENO) != 0;
}

}  // namespace squall::sim

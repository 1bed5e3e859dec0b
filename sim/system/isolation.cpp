#include "squall/sim/system/isolation.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {
namespace {

/// Shared between a child and its parent.
struct Vitals {
  std::atomic<std::uint64_t> crossings;  ///< Odd while foreign code runs.
  std::atomic<std::int64_t> sign_of_life;
  std::atomic<Isolated::Ending> ending{Isolated::Ending::crashed};
};

Vitals* own_vitals = nullptr;

void check(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

void count_crossing() {
  own_vitals->crossings.store(own_vitals->crossings + 1, std::memory_order_release);
}

/// Counts naps instead of reading a clock, so that a suspended job does not look hung.
[[noreturn]] void watch_for_hang() {
  constexpr std::chrono::milliseconds nap{100};
  std::uint64_t seen = 0;
  for (auto stuck = 0 * nap; stuck < hang_limit;) {
    std::this_thread::sleep_for(nap);
    const std::uint64_t crossings = own_vitals->crossings;
    stuck =
        std::exchange(seen, crossings) == crossings && crossings % 2 == 1 ? stuck + nap : 0 * nap;
  }
  own_vitals->ending = Isolated::Ending::hung;
  _exit(1);
}

[[noreturn]] void be_child(const std::function<void(const ChildWriter&)>& work, Vitals* vitals,
                           int output) noexcept {
  own_vitals = vitals;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  // Standard output may be carrying JSON.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::thread(watch_for_hang).detach();
  try {
    work([&](std::string_view bytes) {
      check(write(output, bytes.data(), bytes.size()) == std::ssize(bytes), "write");
    });
    vitals->ending = Isolated::Ending::finished;
  } catch (const Interrupted&) {
    _exit(1);
  }
  std::fflush(stdout);
  _exit(0);
}

}  // namespace

Isolated isolate(const std::function<void(const ChildWriter&)>& work) {
  void* const shared =
      mmap(nullptr, sizeof(Vitals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check(shared != MAP_FAILED, "mmap");
  const std::shared_ptr<Vitals> vitals(new (shared) Vitals(),
                                       [](Vitals* mapped) { munmap(mapped, sizeof(Vitals)); });
  const std::unique_ptr<FILE, int (*)(FILE*)> output(fdopen(memfd_create("squall", 0), "r"),
                                                     std::fclose);
  check(output != nullptr, "memfd_create");
  std::fflush(stdout);

  const pid_t child = fork();
  check(child >= 0, "fork");
  if (child == 0) be_child(work, vitals.get(), fileno(output.get()));
  int status = 0;
  check(waitpid(child, &status, 0) == child, "waitpid");
  if (interrupted()) throw Interrupted();

  Isolated isolated{.ending = vitals->ending, .last_sign_of_life = vitals->sign_of_life};
  isolated.cause = WIFSIGNALED(status) ? fmt::format("signal SIG{}", sigabbrev_np(WTERMSIG(status)))
                                       : fmt::format("exit status {}", WEXITSTATUS(status));
  isolated.output.resize(static_cast<std::size_t>(lseek(fileno(output.get()), 0, SEEK_CUR)));
  check(pread(fileno(output.get()), isolated.output.data(), isolated.output.size(), 0) ==
            std::ssize(isolated.output),
        "read");
  return isolated;
}

void give_sign_of_life(std::int64_t sign) {
  if (own_vitals != nullptr) own_vitals->sign_of_life.store(sign, std::memory_order_relaxed);
}

ForeignCall::ForeignCall() {
  if (own_vitals != nullptr) count_crossing();
}

ForeignCall::~ForeignCall() {
  if (own_vitals != nullptr) count_crossing();
}

}  // namespace squall::sim

#include "squall/sim/os/linux/isolation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <thread>
#include <utility>

#include "squall/reports/result/last_words.hpp"
#include "squall/sim/base/files.hpp"
#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/os/linux/backtrace.hpp"
#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim {
namespace {

/// Shared between a child and its parent.
struct Vitals {
  enum class Ending : std::uint8_t { crashed, hung, faulted, refused, interrupted, finished };

  std::atomic<std::uint64_t> crossings;  ///< Odd while foreign code runs.
  std::atomic<std::int64_t> sign_of_life;
  std::atomic<Ending> ending{Ending::crashed};
  std::array<char, 4000> message{};  ///< Of a fault or a refusal.
  Backtrace backtrace;
};

Vitals* own_vitals = nullptr;

void count_crossing() {
  own_vitals->crossings.store(own_vitals->crossings + 1, std::memory_order_release);
}

[[noreturn]] void end_child(Vitals::Ending ending, std::string_view message = "") {
  message.copy(own_vitals->message.data(), own_vitals->message.size() - 1);
  own_vitals->ending = ending;
  _exit(0);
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
  end_child(Vitals::Ending::hung);
}

[[noreturn]] void be_child(const std::function<void(const ChildWriter&)>& work, Vitals* vitals,
                           int output) noexcept {
  own_vitals = vitals;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  vitals->backtrace.record_on_crash();
  // Standard output may be carrying JSON.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::thread(watch_for_hang).detach();
  try {
    work([&](std::string_view bytes) {
      check_call(write(output, bytes.data(), bytes.size()) == std::ssize(bytes), "write");
    });
  } catch (const Interrupted&) {
    end_child(Vitals::Ending::interrupted);
  } catch (const ForeignFault& fault) {
    end_isolated(fault);
  } catch (const BadInput& error) {
    end_child(Vitals::Ending::refused, error.what());
  }
  std::fflush(stdout);
  end_child(Vitals::Ending::finished);
}

std::string tell_of(const Backtrace& backtrace) {
  const std::vector<std::string> lines = backtrace.lines();
  if (lines.empty()) return "";
  return fmt::format("{}{}", reports::backtrace_mark, fmt::join(lines, reports::last_words_break));
}

std::optional<ForeignFault> fault_shown_by(const Vitals& vitals, int status) {
  using Ending = Vitals::Ending;
  if (vitals.ending == Ending::finished) return std::nullopt;
  if (interrupted() || vitals.ending == Ending::interrupted) throw Interrupted();
  if (vitals.ending == Ending::refused) throw BadInput(vitals.message.data());
  if (vitals.ending == Ending::faulted) return ForeignFault{vitals.message.data()};
  if (vitals.ending == Ending::crashed)
    return ForeignFault{"crashed, with " + describe_ending(status) + tell_of(vitals.backtrace)};
  return ForeignFault{fmt::format("did not return from a call within {} s", hang_limit.count()),
                      true};
}

}  // namespace

Isolated isolate(const std::function<void(const ChildWriter&)>& work) {
  void* const shared =
      mmap(nullptr, sizeof(Vitals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check_call(shared != MAP_FAILED, "mmap");
  const std::shared_ptr<Vitals> vitals(new (shared) Vitals(),
                                       [](Vitals* mapped) { munmap(mapped, sizeof(Vitals)); });
  const std::unique_ptr<FILE, int (*)(FILE*)> output(
      fdopen(memfd_create("squall", MFD_CLOEXEC), "r"), std::fclose);
  check_call(output != nullptr, "memfd_create");
  std::fflush(stdout);

  const pid_t child = fork();
  check_call(child >= 0, "fork");
  if (child == 0) be_child(work, vitals.get(), fileno(output.get()));
  int status = 0;
  check_call(waitpid(child, &status, 0) == child, "waitpid");

  Isolated isolated{.fault = fault_shown_by(*vitals, status),
                    .last_sign_of_life = vitals->sign_of_life};
  isolated.output.resize(static_cast<std::size_t>(lseek(fileno(output.get()), 0, SEEK_CUR)));
  check_call(pread(fileno(output.get()), isolated.output.data(), isolated.output.size(), 0) ==
                 std::ssize(isolated.output),
             "read");
  return isolated;
}

bool is_isolated() { return own_vitals != nullptr; }

void end_isolated(const ForeignFault& fault) { end_child(Vitals::Ending::faulted, fault.what()); }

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

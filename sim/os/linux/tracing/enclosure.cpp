#include "squall/sim/os/linux/tracing/enclosure.hpp"

#include <fmt/format.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <mutex>

#include "squall/sim/base/files.hpp"
#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/os/linux/descriptor.hpp"
#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim::tracing {
namespace {

/// The output is then a message.
constexpr int status_of_refusal = 2;

/// A tracer and its programs take turns, which is several times as fast on one core as on two.
class CoreLease {
 public:
  CoreLease() {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    const std::scoped_lock lock(mutex);
    for (std::size_t core = 0; core < leases.size(); ++core) {
      if (CPU_ISSET(core, &allowed) && leases[core] < leases[core_]) core_ = core;
    }
    ++leases[core_];
  }
  CoreLease(const CoreLease&) = delete;
  CoreLease& operator=(const CoreLease&) = delete;
  ~CoreLease() {
    const std::scoped_lock lock(mutex);
    --leases[core_];
  }

  void move_in() const {
    cpu_set_t only{};
    CPU_SET(core_, &only);
    sched_setaffinity(0, sizeof only, &only);
  }

 private:
  static inline std::mutex mutex;
  static inline std::array<unsigned, CPU_SETSIZE> leases{};
  std::size_t core_ = static_cast<std::size_t>(sched_getcpu()) % CPU_SETSIZE;
};

Descriptor handle_of(pid_t process) {
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
}

bool ends_within(const Descriptor& process, int milliseconds) {
  pollfd watched{process.get(), POLLIN, 0};
  return poll(&watched, 1, milliseconds) > 0;
}

void die_with(const Descriptor& parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (ends_within(parent, 0)) _exit(1);
}

void enter_namespaces() {
  constexpr int kinds = CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWIPC | CLONE_NEWUTS;
  const std::string user = fmt::format("{0} {0} 1", geteuid());
  const std::string group = fmt::format("{0} {0} 1", getegid());
  // Root needs no user namespace, and can have none in a chroot.
  if (unshare(kinds) != 0) {
    check_allowed(unshare(kinds | CLONE_NEWUSER) == 0, "user namespaces");
    for (const auto& [file, text] :
         {std::pair("setgroups", "deny"), {"uid_map", user.c_str()}, {"gid_map", group.c_str()}}) {
      std::ofstream setting(std::string("/proc/self/") + file);
      check_allowed(!(setting << text << std::flush).fail(), "user namespaces");
    }
  }
  constexpr std::string_view name = "localhost";
  check_allowed(sethostname(name.data(), name.size()) == 0, "user namespaces");
  // Nothing crosses it, but programs look for it.
  ifreq loopback{};
  std::string_view("lo").copy(loopback.ifr_name, IFNAMSIZ);
  loopback.ifr_flags = IFF_UP;
  ioctl(Descriptor(socket(AF_INET, SOCK_DGRAM, 0)).get(), SIOCSIFFLAGS, &loopback);
}

void write_whole(int output, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(output, bytes.data(), bytes.size());
    check_call(written > 0, "write");
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

/// Only its children are in the new namespace of processes, so it makes one and waits.
int be_doorkeeper(const std::function<void(const ChildWriter&)>& work, const Descriptor& parent,
                  int output) noexcept try {
  enter_namespaces();
  die_with(parent);
  const Descriptor self = handle_of(getpid());
  const pid_t first = fork();
  check_call(first >= 0, "fork");
  if (first == 0) {
    die_with(self);
    work([&](std::string_view bytes) { write_whole(output, bytes); });
    return 0;
  }
  int status = 0;
  return waitpid(first, &status, 0) == first && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
} catch (const std::exception& error) {
  const std::string_view message = error.what();
  const bool is_told = ftruncate(output, 0) == 0 &&
                       pwrite(output, message.data(), message.size(), 0) == std::ssize(message);
  return is_told ? status_of_refusal : 1;
}

std::string read_whole(int output) {
  std::string bytes(static_cast<std::size_t>(lseek(output, 0, SEEK_END)), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got = pread(output, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    check_call(got > 0, "read");
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

}  // namespace

Isolated enclose(const std::function<void(const ChildWriter&)>& work) {
  const Descriptor output(memfd_create("squall", MFD_CLOEXEC));
  check_call(static_cast<bool>(output), "memfd_create");
  const Descriptor self = handle_of(getpid());
  if (!self) throw BadInput("running programs needs Linux 5.11 or later");
  const CoreLease core;
  const pid_t child = fork();
  check_call(child >= 0, "fork");
  if (child == 0) {
    core.move_in();
    _exit(be_doorkeeper(work, self, output.get()));
  }
  const Descriptor handle = handle_of(child);
  while (handle && !ends_within(handle, 50)) {
    if (interrupted()) kill(child, SIGKILL);
  }
  int status = 0;
  check_call(waitpid(child, &status, 0) == child, "waitpid");
  if (status == 0) return {.output = read_whole(output.get())};
  if (interrupted()) throw Interrupted();
  if (WIFEXITED(status) && WEXITSTATUS(status) == status_of_refusal)
    throw BadInput(read_whole(output.get()));
  throw std::runtime_error("the process that traces the programs was killed, or has crashed");
}

void check_allowed(bool succeeded, const char* what) {
  if (succeeded) return;
  throw BadInput(fmt::format(
      "running programs needs {}, which this system forbids ({}). In Docker or Podman, add "
      "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt "
      "systempaths=unconfined. Elsewhere, see that these sysctls allow it: "
      "user.max_user_namespaces above 0, kernel.unprivileged_userns_clone=1, "
      "kernel.apparmor_restrict_unprivileged_userns=0, and kernel.yama.ptrace_scope below 3",
      what, last_error()));
}

}  // namespace squall::sim::tracing

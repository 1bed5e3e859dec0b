#include "squall/sim/os/linux/tracing/call_table.hpp"

#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <sstream>

#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim::tracing {
namespace {

constexpr const char* calls_of_the_kernel =
    "access arch_prctl brk capget capset chdir chmod chown clock_getres clone clone3 "
    "copy_file_range creat dup epoll_create epoll_create1 eventfd eventfd2 execve execveat "
    "faccessat faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fchmodat2 fchown fchownat "
    "fdatasync fgetxattr flistxattr flock fork fremovexattr fsetxattr fstat fstatfs fsync "
    "ftruncate futimesat get_mempolicy get_robust_list getcwd getdents getdents64 getegid geteuid "
    "getgid getgroups getpgid getpgrp getpid getppid getpriority getresgid getresuid getrlimit "
    "getsid gettid getuid getxattr inotify_add_watch inotify_init inotify_init1 inotify_rm_watch "
    "ioprio_get ioprio_set lchown lgetxattr link linkat listxattr llistxattr lseek lstat madvise "
    "mbind membarrier memfd_create mincore mkdir mkdirat mknod mknodat mlock mlock2 mlockall mmap "
    "modify_ldt mprotect mremap msync munlock munlockall munmap newfstatat open openat openat2 "
    "pidfd_open pipe pipe2 pkey_alloc pkey_free pkey_mprotect prctl preadv prlimit64 pwrite64 "
    "pwritev readahead readlink readlinkat removexattr rename renameat renameat2 restart_syscall "
    "rmdir rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn sched_get_priority_max "
    "sched_get_priority_min sched_getattr sched_getparam sched_getscheduler set_mempolicy "
    "set_robust_list set_tid_address setgid setgroups setpgid setregid setresgid setresuid "
    "setreuid setrlimit setsid setuid setxattr shmat shmctl shmdt shmget sigaltstack signalfd "
    "signalfd4 socketpair stat statfs statx symlink symlinkat truncate umask uname unlink "
    "unlinkat utime utimensat utimes vfork";

/// Libraries try these, and do as well without. One tells of the real scheduler, and two would
/// write where we do not see.
constexpr std::array calls_denied_quietly{SYS_rseq, SYS_sendfile, SYS_splice};

std::vector<sock_filter> compile_filter() {
  const std::unique_ptr<void, void (*)(scmp_filter_ctx)> rules(seccomp_init(SCMP_ACT_TRACE(0)),
                                                               seccomp_release);
  check_call(rules != nullptr, "seccomp_init");
  constexpr std::uint32_t as_binary_tree = 2;
  seccomp_attr_set(rules.get(), SCMP_FLTATR_CTL_OPTIMIZE, as_binary_tree);
  seccomp_attr_set(rules.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
  std::istringstream names(calls_of_the_kernel);
  for (std::string name; names >> name;) {
    if (const int call = seccomp_syscall_resolve_name(name.c_str()); call >= 0)
      seccomp_rule_add(rules.get(), SCMP_ACT_ALLOW, call, 0);
  }
  const scmp_arg_cmp sets_no_flags{1, SCMP_CMP_NE, F_SETFL, 0};
  seccomp_rule_add_array(rules.get(), SCMP_ACT_ALLOW, SYS_fcntl, 1, &sets_no_flags);
  for (const int call : calls_denied_quietly)
    seccomp_rule_add(rules.get(), SCMP_ACT_ERRNO(ENOSYS), call, 0);

  const Descriptor file(memfd_create("filter", MFD_CLOEXEC));
  check_call(seccomp_export_bpf(rules.get(), file.get()) == 0, "seccomp_export_bpf");
  const auto size = static_cast<std::size_t>(lseek(file.get(), 0, SEEK_END));
  std::vector<sock_filter> filter(size / sizeof(sock_filter));
  check_call(pread(file.get(), filter.data(), size, 0) > 0, "read");
  return filter;
}

std::map<long, CallHandler> all_handlers() {
  std::map<long, CallHandler> handlers;
  for (const CallFamily& family :
       {datagram_calls(), file_calls(), futex_calls(), machine_calls(), poll_calls(),
        signal_calls(), socket_calls(), time_calls(), timer_calls()})
    handlers.insert(family.begin(), family.end());
  return handlers;
}

}  // namespace

Outcome handle(Call& call) try {
  static const std::map<long, CallHandler> handlers = all_handlers();
  const auto found = handlers.find(call.number());
  return found == handlers.end() ? call.refuse_call(name_of_call(call.number()))
                                 : found->second(call);
} catch (const BadAddress&) {
  return -EFAULT;
}

std::string name_of_call(long number) {
  const std::unique_ptr<char, void (*)(void*)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, static_cast<int>(number)), std::free);
  return name ? name.get() : "system call " + std::to_string(number);
}

const std::vector<sock_filter>& call_filter() {
  static const std::vector<sock_filter> filter = compile_filter();
  return filter;
}

}  // namespace squall::sim::tracing

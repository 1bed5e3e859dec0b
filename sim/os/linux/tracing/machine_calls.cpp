// Chance, and what would tell of the real computer. Each host has one idle core.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

Outcome on_getrandom(Call& call) {
  const Buffer bytes = call.host.random_bytes(std::min<Word>(call[1], 1U << 25U));
  call.thread.write_bytes(call[0], bytes.data(), bytes.size());
  return bytes.size();
}

Outcome on_getrusage(Call& call) {
  rusage usage{};
  usage.ru_utime = as_timeval(call.host.reading + call.offset_of(CLOCK_PROCESS_CPUTIME_ID));
  call.thread.write(call[1], usage);
  return call.idle(0);
}

Outcome on_sysinfo(Call& call) {
  struct sysinfo real{};
  sysinfo(&real);
  struct sysinfo told{};
  told.uptime = (call.host.reading + call.offset_of(CLOCK_BOOTTIME)) / 1s;
  told.totalram = real.totalram;
  told.freeram = real.totalram / 2;
  told.mem_unit = real.mem_unit;
  call.thread.write(call[0], told);
  return call.idle(0);
}

Outcome on_sched_getaffinity(Call& call) {
  if (call[1] < sizeof(Word)) return -EINVAL;
  call.thread.write(call[2], Word{1});
  return sizeof(Word);
}

Outcome on_getcpu(Call& call) {
  call.thread.offer(call[0], 0);
  call.thread.offer(call[1], 0);
  return 0;
}

/// One thread runs at a time, and its files end with the run, so these would change nothing.
Outcome do_nothing(Call& /*call*/) { return 0; }

}  // namespace

CallFamily machine_calls() {
  return {{SYS_getrandom, on_getrandom},
          {SYS_getrusage, on_getrusage},
          {SYS_sysinfo, on_sysinfo},
          {SYS_sched_getaffinity, on_sched_getaffinity},
          {SYS_getcpu, on_getcpu},
          {SYS_sched_setaffinity, do_nothing},
          {SYS_sched_setattr, do_nothing},
          {SYS_sched_setparam, do_nothing},
          {SYS_sched_setscheduler, do_nothing},
          {SYS_setpriority, do_nothing},
          {SYS_sync, do_nothing},
          {SYS_syncfs, do_nothing},
          {SYS_sync_file_range, do_nothing}};
}

}  // namespace squall::sim::tracing

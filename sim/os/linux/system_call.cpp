#include "squall/sim/os/linux/system_call.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstring>

namespace squall::sim {

std::string describe_ending(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  const char* const name = sigabbrev_np(WTERMSIG(status));
  return name == nullptr ? fmt::format("signal {}", WTERMSIG(status))
                         : fmt::format("signal SIG{}", name);
}

}  // namespace squall::sim

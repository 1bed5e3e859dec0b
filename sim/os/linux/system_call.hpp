#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace squall::sim {

/// Throws `std::system_error`, with the cause that `errno` gives.
inline void check_call(bool succeeded, const char* name) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), name);
}

/// A status from `waitpid`, such as "signal SIGSEGV" or "exit status 1".
std::string describe_ending(int status);

}  // namespace squall::sim

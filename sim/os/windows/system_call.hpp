#pragma once

#include <windows.h>

#include <memory>
#include <system_error>

namespace squall::sim {

/// Throws `std::system_error`, with the cause that Windows gives.
inline void check_call(bool succeeded, const char* name) {
  if (!succeeded)
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), name);
}

struct CloseHandleOf {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseHandleOf>;

inline Handle checked(HANDLE handle, const char* name) {
  check_call(handle != nullptr && handle != INVALID_HANDLE_VALUE, name);
  return Handle(handle);
}

}  // namespace squall::sim

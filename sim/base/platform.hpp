// What this build is for, and which of the optional libraries it has.
#pragma once

#include <string>

namespace squall::sim {

#ifdef _WIN32
inline constexpr bool is_windows = true;
#else
inline constexpr bool is_windows = false;
#endif
#ifdef __EMSCRIPTEN__
inline constexpr bool is_web = true;
#else
inline constexpr bool is_web = false;
#endif
inline constexpr bool has_ngtcp2 = SQUALL_HAS_NGTCP2 != 0;
inline constexpr bool has_enet = SQUALL_HAS_ENET != 0;
inline constexpr bool has_programs = SQUALL_HAS_PROGRAMS != 0;

// Each ends a sentence that begins with the feature.
inline constexpr const char* needs_system =
    "needs an operating system, which a page has not; use the squall program";
inline constexpr const char* needs_linux =
    is_web ? needs_system : "needs Linux; on Windows, run Squall in WSL (wsl --install -d Debian)";
inline std::string needs_library(const std::string& library, const std::string& package) {
  if (is_web) return needs_system;
  return "needs " + library + ", which this Squall was built without; install it (" + package +
         " on Debian and Ubuntu) and build again";
}

}  // namespace squall::sim

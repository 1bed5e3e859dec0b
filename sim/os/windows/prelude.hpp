// The build includes this first in every unit. Other libraries bring in Windows' headers, whose
// macros would take over ordinary words.
#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <winsock2.h>

#include <windows.h>

#include <timeapi.h>

#include <boost/nowide/convert.hpp>
#include <filesystem>

#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR

// All text here is UTF-8, and `path::string` gives that. But this library would read a path's text
// in the C locale's code page, wherever one is made of a string.
template <>
inline auto std::filesystem::path::_S_convert<char>(const char* first, const char* last) {
  return boost::nowide::widen(first, static_cast<std::size_t>(last - first));
}

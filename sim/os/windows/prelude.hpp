// The build includes this first in every unit. Other libraries bring in Windows' headers, whose
// macros would take over ordinary words.
#pragma once

#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#include <winsock2.h>

#include <windows.h>

#include <timeapi.h>

#undef near
#undef far
#undef NEAR
#undef FAR
#define NEAR
#define FAR

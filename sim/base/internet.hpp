// The names that every system has for IP's numbers, such as `IPPROTO_UDP`, and `inet_ntop`.
#pragma once

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

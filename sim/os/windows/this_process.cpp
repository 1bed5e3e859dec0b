#include "squall/sim/os/this_process.hpp"

#include <fcntl.h>
#include <io.h>
#include <timeapi.h>

#include <atomic>
#include <boost/nowide/convert.hpp>
#include <cstdlib>
#include <span>
#include <thread>

#include "squall/sim/os/windows/system_call.hpp"

extern "C" int __wgetmainargs(int* count, wchar_t*** words, wchar_t*** environment,
                              int expands_wildcards, void* settings);

namespace squall::sim {
namespace {

std::atomic<bool> has_heard_interrupt = false;

BOOL WINAPI on_interrupt(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) return FALSE;
  if (has_heard_interrupt.exchange(true)) std::_Exit(130);
  return TRUE;
}

/// Output is UTF-8, and its lines end as on Linux.
void prepare_output() {
  static const UINT usual_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(usual_code_page); });
  for (std::FILE* const stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

}  // namespace

std::vector<std::string> begin_process(int /*count*/, const char* const* /*words*/) {
  prepare_output();
  // Timers would be up to 16 ms late, which a proxy would add to each datagram.
  timeBeginPeriod(1);
  // `main` is given only what the user's code page can hold, and no shell here expands a `*`.
  int count = 0;
  wchar_t** words = nullptr;
  wchar_t** environment = nullptr;
  int settings = 0;
  __wgetmainargs(&count, &words, &environment, 1, &settings);
  std::vector<std::string> arguments;
  for (const wchar_t* word : std::span(words, static_cast<std::size_t>(count)))
    arguments.push_back(boost::nowide::narrow(word));
  return arguments;
}

StopTest catch_interrupts() {
  check_call(SetConsoleCtrlHandler(on_interrupt, TRUE) != FALSE, "SetConsoleCtrlHandler");
  return [] { return has_heard_interrupt.load(std::memory_order_relaxed); };
}

unsigned available_cores() { return std::max(std::thread::hardware_concurrency(), 1U); }

std::filesystem::path data_folder() {
  std::wstring program(32768, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  return std::filesystem::path(program).parent_path();
}

bool is_terminal(Output output) {
  const HANDLE console =
      GetStdHandle(output == Output::errors ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != FALSE &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

}  // namespace squall::sim

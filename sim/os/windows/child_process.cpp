#include "squall/sim/os/child_process.hpp"

#include <fmt/format.h>

#include <array>
#include <boost/nowide/convert.hpp>

#include "squall/sim/base/files.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/os/windows/pipe.hpp"

namespace squall::sim {
namespace {

using boost::nowide::widen;

/// As a C runtime splits it again: backslashes count double only before a quotation mark.
std::string command_line_of(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char each : word) {
      if (each == '"') line.append(backslashes + 1, '\\');
      backslashes = each == '\\' ? backslashes + 1 : 0;
      line += each;
    }
    line.append(backslashes, '\\') += '"';
  }
  return line;
}

/// As on Linux, a bare name is looked for along PATH alone, and any other from where it runs.
std::wstring find_program(const ChildProcess::Launch& launch) {
  const std::filesystem::path written = launch.words.front();
  // Windows would hand its arguments to a shell.
  if (const std::string kind = folded(written.extension().string());
      kind.starts_with(".bat") || kind.starts_with(".cmd"))
    throw BadInput(written.string() + " is a batch file; name the program that it starts");
  const wchar_t* const path = _wgetenv(L"PATH");
  const std::wstring folders = written.has_parent_path() || path == nullptr
                                   ? absolute(launch.directory / written).parent_path().wstring()
                                   : path;
  std::wstring found(32768, L'\0');
  found.resize(SearchPathW(folders.c_str(), written.filename().c_str(), L".exe",
                           static_cast<DWORD>(found.size()), found.data(), nullptr));
  if (found.empty())
    throw BadInput(written.string() + " cannot be started: No such file or directory");
  return found;
}

/// Closing it, as the end of this process does, kills all that are in it.
Handle make_job() {
  Handle job = checked(CreateJobObjectW(nullptr, nullptr), "CreateJobObject");
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  check_call(SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                     sizeof limits) != FALSE,
             "SetInformationJobObject");
  return job;
}

/// It inherits these three handles, and none that another thread has made for a child of its own.
PROCESS_INFORMATION start_suspended(const ChildProcess::Launch& launch,
                                    std::array<HANDLE, 3> pipes) {
  const std::wstring program = find_program(launch);
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  Buffer attributes(size);
  STARTUPINFOEXW start{
      .StartupInfo = {},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = pipes[0];
  start.StartupInfo.hStdOutput = pipes[1];
  start.StartupInfo.hStdError = pipes[2];
  check_call(
      InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size) != FALSE &&
          UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                    pipes.data(), sizeof pipes, nullptr, nullptr) != FALSE,
      "UpdateProcThreadAttribute");
  PROCESS_INFORMATION child{};
  // In a group of its own, it does not hear the Ctrl-C that is meant for Squall.
  const BOOL started = CreateProcessW(
      program.c_str(), widen(command_line_of(launch.words)).data(), nullptr, nullptr, TRUE,
      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT, nullptr,
      absolute(launch.directory).c_str(), &start.StartupInfo, &child);
  const DWORD error = GetLastError();
  DeleteProcThreadAttributeList(start.lpAttributeList);
  if (started == FALSE)
    throw BadInput(
        fmt::format("{} cannot be started: Windows error {}", launch.words.front(), error));
  return child;
}

}  // namespace

class ChildProcess::State {
 public:
  [[nodiscard]] bool has_ended(DWORD wait_ms = 0) const {
    return WaitForSingleObject(process.get(), wait_ms) == WAIT_OBJECT_0;
  }
  bool read_errors(std::string& into) {
    const Bytes said = errors.read();
    into.append(said.begin(), said.end());
    return !said.empty();
  }

  Handle job = make_job();
  Pipe input{Pipe::Way::to_child};
  Pipe output{Pipe::Way::from_child};
  Pipe errors{Pipe::Way::from_child};
  Handle process;
};

ChildProcess::ChildProcess(const Launch& launch) : state_(std::make_unique<State>()) {
  auto& [job, input, output, errors, process] = *state_;
  const PROCESS_INFORMATION child =
      start_suspended(launch, {input.childs_end(), output.childs_end(), errors.childs_end()});
  process.reset(child.hProcess);
  const Handle thread(child.hThread);
  const bool is_held = AssignProcessToJobObject(job.get(), process.get()) != FALSE;
  if (!is_held) TerminateProcess(process.get(), 1);
  check_call(is_held, "AssignProcessToJobObject");
  ResumeThread(thread.get());
  for (Pipe* pipe : {&input, &output, &errors}) pipe->give_up_childs_end();
}

ChildProcess::~ChildProcess() {
  std::string unheard;
  end(200ms, unheard);
}

std::int64_t ChildProcess::id() const { return GetProcessId(state_->process.get()); }

bool ChildProcess::exchange(ByteQueue& input, ByteQueue& output, std::string& errors) {
  constexpr DWORD nap_ms = 100;
  State& state = *state_;
  input.drop_front(state.input.write(input.view(0, input.size())));
  for (const bool may_wait : {true, false}) {
    const bool has_spoken = state.read_errors(errors);
    const Bytes answer = state.output.read();
    output.append(answer);
    if (!answer.empty() || has_spoken || !state.output.is_open() || !may_wait) break;
    std::vector<HANDLE> events{state.output.event(), state.errors.event(),
                               input.size() > 0 ? state.input.event() : nullptr};
    std::erase(events, nullptr);
    // What the child has started may hold its pipes open.
    if (WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE, nap_ms) ==
        WAIT_TIMEOUT)
      return !state.has_ended();
  }
  return state.output.is_open();
}

std::optional<std::string> ChildProcess::end(Duration grace, std::string& errors) {
  State& state = *state_;
  if (!state.job) return std::nullopt;
  state.input.close();
  for (Duration waited{}; waited < grace && !state.has_ended(10); waited += 10ms)
    state.read_errors(errors);
  const bool ended_itself = state.has_ended();
  DWORD status = 0;
  GetExitCodeProcess(state.process.get(), &status);
  TerminateJobObject(state.job.get(), 1);
  state.job.reset();
  WaitForSingleObject(state.process.get(), INFINITE);
  while (state.read_errors(errors)) continue;
  if (!ended_itself) return std::nullopt;
  constexpr DWORD first_exception = 0x8000'0000;
  return status < first_exception ? fmt::format("exit status {}", status)
                                  : fmt::format("exception 0x{:X}", status);
}

}  // namespace squall::sim

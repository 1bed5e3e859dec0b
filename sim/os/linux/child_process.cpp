#include "squall/sim/os/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

#include "squall/sim/base/files.hpp"
#include "squall/sim/os/linux/descriptor.hpp"
#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    check_call(pipe2(ends.data(), O_CLOEXEC) == 0, "pipe");
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }
  Descriptor reading;
  Descriptor writing;
};

class ChildProcess::State {
 public:
  explicit State(const Launch& launch);
  bool exchange(ByteQueue& input, ByteQueue& output, std::string& errors);
  std::optional<std::string> end(Duration grace, std::string& errors);
  [[nodiscard]] pid_t id() const { return child_; }

 private:
  void start_keeper();
  int spawn(const Launch& launch);
  [[nodiscard]] bool has_ended() const;
  void read_errors(std::string& errors);

  Pipe lifeline_;
  Pipe input_;  ///< Both ends stay open here, so that a dead child raises no SIGPIPE.
  Pipe output_;
  Pipe errors_;
  pid_t keeper_ = 0;  ///< Leads the child's process group; 0 once that is gone.
  pid_t child_ = 0;
  Buffer chunk_ = Buffer(65536);
};

ChildProcess::State::State(const Launch& launch) {
  start_keeper();
  if (const int error = spawn(launch); error != 0) {
    kill(keeper_, SIGKILL);
    waitpid(keeper_, nullptr, 0);
    throw BadInput(fmt::format("{} cannot be started: {}", launch.words.front(),
                               std::generic_category().message(error)));
  }
  const rlimit no_core{};
  prlimit(child_, RLIMIT_CORE, &no_core, nullptr);
  output_.writing.reset();
  errors_.writing.reset();
  for (const Descriptor* own : {&input_.writing, &output_.reading, &errors_.reading})
    fcntl(own->get(), F_SETFL, O_NONBLOCK);
}

/// The keeper waits for this process to die, and then kills its own group. The kernel's signal at a
/// parent's death would follow one thread, and would not reach what the child starts.
void ChildProcess::State::start_keeper() {
  keeper_ = fork();
  check_call(keeper_ >= 0, "fork");
  if (keeper_ == 0) {
    if (setpgid(0, 0) != 0) _exit(1);
    prctl(PR_SET_NAME, "keeper");
    dup2(lifeline_.reading.get(), STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    for (char none = 0; read(STDIN_FILENO, &none, 1) < 0 && errno == EINTR;) continue;
    kill(0, SIGKILL);
    _exit(1);
  }
  setpgid(keeper_, keeper_);
  lifeline_.reading.reset();
}

int ChildProcess::State::spawn(const Launch& launch) {
  std::vector<std::string> words = launch.words;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input_.reading.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_.writing.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.writing.get(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, keeper_);
  const int error =
      posix_spawnp(&child_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

bool ChildProcess::State::exchange(ByteQueue& input, ByteQueue& output, std::string& errors) {
  constexpr int nap_ms = 100;
  if (input.size() > 0) {
    const ssize_t written =
        write(input_.writing.get(), input.view(0, input.size()).data(), input.size());
    input.drop_front(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  std::array<pollfd, 3> watched{{{output_.reading.get(), POLLIN, 0},
                                 {errors_.reading.get(), POLLIN, 0},
                                 {input.size() > 0 ? input_.writing.get() : -1, POLLOUT, 0}}};
  // What the child has started may hold its pipes open.
  if (poll(watched.data(), watched.size(), nap_ms) == 0) return !has_ended();
  if (watched[1].revents != 0) read_errors(errors);
  if (watched[0].revents == 0) return true;
  const ssize_t count = read(output_.reading.get(), chunk_.data(), chunk_.size());
  if (count > 0) output.append(Bytes(chunk_).first(static_cast<std::size_t>(count)));
  return count != 0;
}

void ChildProcess::State::read_errors(std::string& errors) {
  const ssize_t count = read(errors_.reading.get(), chunk_.data(), chunk_.size());
  if (count > 0) errors.append(chunk_.begin(), chunk_.begin() + count);
  if (count == 0) errors_.reading.reset();
}

bool ChildProcess::State::has_ended() const {
  siginfo_t ending{};
  waitid(P_PID, static_cast<id_t>(child_), &ending, WEXITED | WNOHANG | WNOWAIT);
  return ending.si_pid != 0;
}

std::optional<std::string> ChildProcess::State::end(Duration grace, std::string& errors) {
  if (keeper_ == 0) return std::nullopt;
  input_.writing.reset();
  for (Duration waited{}; waited < grace && !has_ended(); waited += 1ms) {
    read_errors(errors);
    std::this_thread::sleep_for(1ms);
  }
  const bool ended_itself = has_ended();
  kill(-keeper_, SIGKILL);
  kill(child_, SIGKILL);  // It may have left the group.
  int status = 0;
  waitpid(child_, &status, 0);
  waitpid(std::exchange(keeper_, 0), nullptr, 0);
  read_errors(errors);
  return ended_itself ? std::optional(describe_ending(status)) : std::nullopt;
}

ChildProcess::ChildProcess(const Launch& launch) : state_(std::make_unique<State>(launch)) {}

ChildProcess::~ChildProcess() {
  std::string unheard;
  end(200ms, unheard);
}

bool ChildProcess::exchange(ByteQueue& input, ByteQueue& output, std::string& errors) {
  return state_->exchange(input, output, errors);
}

std::optional<std::string> ChildProcess::end(Duration grace, std::string& errors) {
  return state_->end(grace, errors);
}

std::int64_t ChildProcess::id() const { return state_->id(); }

}  // namespace squall::sim

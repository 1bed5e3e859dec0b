#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "squall/core/byte_queue.hpp"

namespace squall::sim {

/// Another program, behind three pipes. It and all that it starts are ended with this object, or
/// with this process, even if that is killed.
class ChildProcess {
 public:
  struct Launch {
    std::vector<std::string> words;   ///< The program and its arguments. No shell reads them.
    std::filesystem::path directory;  ///< Its working directory.
    bool operator==(const Launch&) const = default;
  };

  /// Throws `BadInput` if there is no such program.
  explicit ChildProcess(const Launch& launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Moves what it can of `input` to the child, waits a little for the child to write, and appends
  /// that. False once the child has ended, or closed its standard output.
  bool exchange(ByteQueue& input, ByteQueue& output, std::string& errors);
  /// Closes its standard input, lets it end by itself for a moment, and kills what is left. Says
  /// how it ended, if it did so by itself.
  std::optional<std::string> end(Duration grace, std::string& errors);

  [[nodiscard]] pid_t id() const { return child_; }

 private:
  class Descriptor {
   public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { reset(); }
    void reset(int number = -1);
    [[nodiscard]] int number() const { return number_; }

   private:
    int number_;
  };
  struct Pipe {
    Pipe();
    Descriptor reading;
    Descriptor writing;
  };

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

}  // namespace squall::sim

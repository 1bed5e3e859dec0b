// The user's own programs, unmodified, on a clock that the caller moves. Each runs on a *host* of
// its own, with whatever it starts. `Programs` is what a run asks of them, and `ProgramWorld` is
// what they ask of the run. Neither knows how the other works.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "squall/core/basics.hpp"
#include "squall/sim/base/isolator.hpp"
#include "squall/sim/base/socket_address.hpp"

namespace squall::sim {

struct ProgramStart {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment{};
  std::filesystem::path directory{};
  /// Bytes of datagrams, in place of what the program asks for.
  std::optional<std::size_t> socket_buffer{};
};

struct ProgramSetup {
  std::uint64_t seed = 0;
  std::uint32_t hosts = 0;
  Duration date{};  ///< From 1970.
  Duration hang_after{};
  std::vector<std::filesystem::path> directories;  ///< What is written there stays in the run.
};

/// Something that a program did which is no failure, and which its user must hear of.
enum class Oddity : std::uint8_t {
  tcp_refused,
  address_refused,
  call_refused,
  files_shared,
  deadlock,
  no_listener,
  figure_not_read,
  mark_not_read
};
/// Those of their findings.
inline constexpr std::array oddity_ids{"tcp-refused",     "address-refused", "call-refused",
                                       "files-shared",    "deadlock",        "no-listener",
                                       "figure-not-read", "mark-not-read"};

class ProgramWorld {
 public:
  virtual ~ProgramWorld() = default;

  /// Asked whenever a program names an address to send to.
  virtual bool reaches(std::uint32_t host, const SocketAddress& to) = 0;
  virtual void send(std::uint32_t host, const SocketAddress& from, const SocketAddress& to,
                    Bytes bytes) = 0;
  virtual void print(std::uint32_t host, std::string_view line) = 0;
  /// After a hang, no host can be run again.
  virtual void fail(std::uint32_t host, const ForeignFault& fault) = 0;
  /// `deed` goes on from the program's name, as in "tried TCP".
  virtual void warn(std::uint32_t host, Oddity oddity, const std::string& deed) = 0;
  /// Its last process is gone.
  virtual void end(std::uint32_t host) = 0;
};

class Programs {
 public:
  enum class Landing : std::uint8_t { queued, socket_full, no_listener };
  virtual ~Programs() = default;

  /// It does nothing until it is run. Throws `BadInput`.
  virtual void start(std::uint32_t host, const ProgramStart& start) = 0;
  /// Runs a host until all its threads wait, and gives the time at which one next wakes.
  virtual Time run(std::uint32_t host, Time now) = 0;
  /// These two may be called from within `run`. A host must be run to notice what has come.
  virtual bool listens(std::uint32_t host, const SocketAddress& at) = 0;
  virtual Landing deliver(std::uint32_t host, const SocketAddress& from, const SocketAddress& to,
                          Bytes bytes, Time now) = 0;
  /// Prints the lines that it has begun and not ended.
  virtual void flush(std::uint32_t host) = 0;

  /// From within `print` or `fail`: of the process that caused it, after its program's path and a
  /// NUL. Empty if that is gone.
  virtual std::string core_file() = 0;
};

}  // namespace squall::sim

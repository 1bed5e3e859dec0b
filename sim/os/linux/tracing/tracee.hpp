#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <string>

#include "squall/core/basics.hpp"

namespace squall::sim::tracing {

/// A register, or an address in a traced program.
using Word = std::uint64_t;
using CallArguments = std::array<Word, 6>;

/// A program's `iovec`.
struct Extent {
  Word address = 0;
  Word size = 0;
};

/// A program has passed an address that it does not have.
struct BadAddress {};

/// One thread that ptrace has stopped: its registers, and its process's memory.
class Tracee {
 public:
  explicit Tracee(pid_t thread) : id(thread) {}

  /// False if it has been killed.
  bool load_registers();
  void store_registers();
  [[nodiscard]] CallArguments arguments() const;
  void set_arguments(const CallArguments& values);
  /// Makes the call that it is stopped in give this, in place of anything that the kernel would do.
  void answer(long result);
  long control(int request, Word address = 0, Word data = 0) const;  // NOLINT(*-use-nodiscard)
  /// Writes over code.
  void patch(Word address, Bytes code) const;

  /// These throw `BadAddress`. The first two move as many bytes as both sides have room for.
  void gather(std::span<const Extent> from, MutableBytes to) const;
  void scatter(Bytes from, std::span<const Extent> to) const;
  template <class T>
  [[nodiscard]] std::vector<T> read_all(Word address, std::size_t count) const {
    std::vector<T> values(count);
    gather({{{address, count * sizeof(T)}}},
           {reinterpret_cast<std::uint8_t*>(values.data()), count * sizeof(T)});
    return values;
  }
  template <class T>
  [[nodiscard]] T read(Word address) const {
    T value{};
    gather({{{address, sizeof value}}}, {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    return value;
  }
  void write_bytes(Word address, const void* bytes, std::size_t size) const {
    scatter({static_cast<const std::uint8_t*>(bytes), size}, {{{address, size}}});
  }
  template <class T>
  void write(Word address, const T& value) const {
    write_bytes(address, &value, sizeof value);
  }
  /// Likewise, for a result that a program need not ask for.
  template <class T>
  void offer(Word address, const T& value) const {
    if (address != 0) write(address, value);
  }

  /// One of its files in /proc, such as "status".
  [[nodiscard]] std::string about(const char* file) const;

  pid_t id;
  user_regs_struct registers{};
};

std::size_t size_of(std::span<const Extent> extents);

/// A thread's signals, as sets with the first in the lowest bit.
struct SignalState {
  explicit SignalState(const Tracee& thread);
  static constexpr Word bit(int signal) { return Word{1} << (signal - 1); }

  Word pending = 0;
  Word blocked = 0;
  Word ignored = 0;  ///< With those that are ignored unless they are caught, and are not.
  Word caught = 0;
};

}  // namespace squall::sim::tracing

// A transport in another program, which reads requests on its standard input and writes replies on
// its standard output. docs/process.md defines these frames. A `Wire` carries them, a `Dialogue` is
// the calls of one run, and a `ProcessTransport` is one endpoint.
#pragma once

#include <array>

#include "squall/core/byte_queue.hpp"
#include "squall/core/endian.hpp"

namespace squall::sim::process {

inline constexpr std::int64_t protocol_version = 1;

enum class Request : std::uint8_t { hello = 1, create, destroy, send, receive, tick, command };
inline const char* name_of(Request request) {
  constexpr std::array names{"hello", "create", "destroy", "send", "receive", "tick", "command"};
  return names.at(static_cast<std::size_t>(request) - 1);
}
/// No text in UTF-8 starts with any of these, so a stray print is never taken for a reply.
enum class Reply : std::uint8_t { done = 128, post, deliver, notify, count, promise };

inline constexpr std::size_t frame_header_size = 8;
inline constexpr std::size_t max_frame_numbers = 16;
inline constexpr std::size_t max_frame_mib = 16;

/// Its views last until the next frame is read.
struct Frame {
  Reply kind{};
  std::array<std::int64_t, max_frame_numbers> numbers{};
  Bytes bytes{};
  Bytes whole{};

  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
};

inline void write_frame(ByteQueue& out, Request kind, std::initializer_list<std::int64_t> numbers,
                        Bytes bytes) {
  std::uint8_t* at = out.extend(frame_header_size + 8 * numbers.size());
  store_le(at, static_cast<std::uint16_t>(kind));
  store_le(at + 2, static_cast<std::uint16_t>(numbers.size()));
  store_le(at + 4, static_cast<std::uint32_t>(bytes.size()));
  for (const std::int64_t number : numbers) store_le(at += 8, number);
  out.append(bytes);
}

}  // namespace squall::sim::process

#include "squall/sim/os/windows/pipe.hpp"

#include <fmt/format.h>

#include <random>

#include "squall/core/endian.hpp"

namespace squall::sim {
namespace {

constexpr DWORD pipe_chunk_size = 65536;

}  // namespace

/// Only a pipe with a name can be waited for. The child's end blocks, as runtimes expect.
Pipe::Pipe(Way way)
    : event_(checked(CreateEventW(nullptr, TRUE, FALSE, nullptr), "CreateEvent")),
      chunk_(pipe_chunk_size) {
  std::random_device random;
  const std::string name =
      fmt::format(R"(\\.\pipe\squall-{:x}-{:x}-{:x})", GetCurrentProcessId(), random(), random());
  const bool writes = way == Way::to_child;
  own_ = checked(
      CreateNamedPipeA(name.c_str(),
                       (writes ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) |
                           FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                       PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_chunk_size, pipe_chunk_size, 0, nullptr),
      "CreateNamedPipe");
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  childs_ = checked(CreateFileA(name.c_str(),
                                writes ? GENERIC_READ | FILE_WRITE_ATTRIBUTES
                                       : GENERIC_WRITE | FILE_READ_ATTRIBUTES,
                                0, &inherited, OPEN_EXISTING, 0, nullptr),
                    "CreateFile");
  transfer_.hEvent = event_.get();
}

std::size_t Pipe::write(Bytes bytes) {
  finish();
  if (is_busy_ || bytes.empty()) return 0;
  if (!is_open()) return bytes.size();
  bytes = bytes.first(std::min(bytes.size(), chunk_.size()));
  store_bytes(chunk_.data(), bytes);
  note_start(
      WriteFile(own_.get(), chunk_.data(), static_cast<DWORD>(bytes.size()), nullptr, &transfer_));
  return bytes.size();
}

Bytes Pipe::read() {
  if (is_open() && !is_busy_)
    note_start(ReadFile(own_.get(), chunk_.data(), pipe_chunk_size, nullptr, &transfer_));
  return Bytes(chunk_).first(finish());
}

void Pipe::note_start(BOOL is_done) {
  is_busy_ = is_done != FALSE || GetLastError() == ERROR_IO_PENDING;
  if (!is_busy_) own_.reset();
}

DWORD Pipe::finish() {
  DWORD count = 0;
  if (!is_busy_) return count;
  const bool went_well = GetOverlappedResult(own_.get(), &transfer_, &count, FALSE) != FALSE;
  is_busy_ = !went_well && GetLastError() == ERROR_IO_INCOMPLETE;
  if (!went_well && !is_busy_) own_.reset();
  return went_well ? count : 0;
}

void Pipe::close() {
  if (DWORD count = 0; is_busy_) {
    // Windows uses the chunk until the transfer has ended.
    CancelIoEx(own_.get(), &transfer_);
    GetOverlappedResult(own_.get(), &transfer_, &count, TRUE);
  }
  is_busy_ = false;
  own_.reset();
}

}  // namespace squall::sim

#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "squall/sim/fit/captures/frame.hpp"

struct pcap;

namespace squall::sim::captures {

/// One pass over a pcap or pcapng file. Throws `BadInput`, which does not name the file.
class CaptureFile {
 public:
  explicit CaptureFile(const std::filesystem::path& path);

  /// The frame's payload lasts until the next call.
  std::optional<Frame> next();
  /// Whether the file ended in the middle of a packet.
  [[nodiscard]] bool was_cut() const { return was_cut_; }

 private:
  std::unique_ptr<pcap, void (*)(pcap*)> handle_;
  Framing framing_;
  std::uint64_t frames_ = 0;
  bool was_cut_ = false;
};

}  // namespace squall::sim::captures

#include "squall/sim/base/files.hpp"
#include "squall/sim/base/platform.hpp"
#include "squall/sim/fit/captures/capture_file.hpp"

namespace squall::sim::captures {

CaptureFile::CaptureFile(const std::filesystem::path& /*path*/)
    : handle_(nullptr, nullptr), framing_() {
  throw BadInput("reading a capture " +
                 (is_windows ? needs_linux : needs_library("libpcap", "libpcap-dev")));
}

std::optional<Frame> CaptureFile::next() { return std::nullopt; }

}  // namespace squall::sim::captures

#include "squall/sim/fit/captures/capture_file.hpp"

#include <fmt/format.h>
#include <pcap/pcap.h>

#include "squall/sim/base/files.hpp"

namespace squall::sim::captures {
namespace {

pcap* open_capture(const std::filesystem::path& path) {
  std::error_code unknown;
  if (is_other(status(path, unknown)))
    throw BadInput("is not a regular file; a capture is read twice, so save it first");
  // Given the name itself, libpcap would put it in its errors, and take "-" for standard input.
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw BadInput("cannot be read: " + last_error());
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  pcap* const handle =
      pcap_fopen_offline_with_tstamp_precision(file, PCAP_TSTAMP_PRECISION_NANO, error.data());
  if (handle != nullptr) return handle;
  std::fclose(file);
  throw BadInput(fmt::format("cannot be read as pcap or pcapng: {}", error.data()));
}

Framing framing_of(int link_type) {
  switch (link_type) {
    case DLT_EN10MB:
      return Framing::ethernet;
    case DLT_LINUX_SLL:
      return Framing::cooked;
    case DLT_LINUX_SLL2:
      return Framing::cooked_v2;
    case DLT_NULL:
    case DLT_LOOP:
      return Framing::loopback;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
      return Framing::raw_ip;
    default:
      throw BadInput(fmt::format(
          "its link type is {}; Squall reads Ethernet, Linux cooked, loopback and raw IP",
          pcap_datalink_val_to_description_or_dlt(link_type)));
  }
}

}  // namespace

CaptureFile::CaptureFile(const std::filesystem::path& path)
    : handle_(open_capture(path), pcap_close), framing_(framing_of(pcap_datalink(handle_.get()))) {}

std::optional<Frame> CaptureFile::next() {
  pcap_pkthdr* header = nullptr;
  const std::uint8_t* bytes = nullptr;
  const int outcome = pcap_next_ex(handle_.get(), &header, &bytes);
  if (outcome == PCAP_ERROR_BREAK) return std::nullopt;
  if (outcome != 1) {
    was_cut_ = std::feof(pcap_file(handle_.get())) != 0;
    if (was_cut_) return std::nullopt;
    throw BadInput(
        fmt::format("packet {} cannot be read: {}", frames_ + 1, pcap_geterr(handle_.get())));
  }
  ++frames_;
  // Within these, no difference of two times overflows.
  if (header->ts.tv_sec < INT32_MIN || header->ts.tv_sec > UINT32_MAX)
    return Frame{.kind = Frame::Kind::unreadable};
  Frame frame = decode_frame(framing_, {bytes, header->caplen});
  frame.time = std::chrono::seconds(header->ts.tv_sec) + Duration(header->ts.tv_usec);
  return frame;
}

}  // namespace squall::sim::captures

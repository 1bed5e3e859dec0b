#include "squall/core/session/service.hpp"
#include "squall/properties/fuzz/script.hpp"

namespace squall::properties {
namespace {

/// Puts the bytes in a sound frame, and with `as_segment` in a sound segment too.
Buffer framed(const Buffer& bytes, std::uint32_t conv, bool as_segment, std::uint32_t number) {
  Buffer frame(session::frame_header_size + (as_segment ? kcp::header_size : 0));
  if (as_segment)
    kcp::Header{.conv = conv,
                .window = 128,
                .number = number,
                .length = static_cast<std::uint32_t>(bytes.size())}
        .write(&frame[session::frame_header_size]);
  if (!as_segment) append_le(frame, conv);
  append(frame, bytes);
  session::write_frame_header(frame, conv);
  return frame;
}

void feed_service(Bytes input) {
  const session::Options options{
      .max_pending = 2, .max_pending_bytes = 300, .remembered_convs = 2, .bare_unreliable = true};
  session::Service service(options, {Role::server}, [](Peer id) { return id % 4 != 3; });
  Time now{};
  Outbox out;
  for_each_step(input, [&](unsigned choices, const Buffer& bytes) {
    const unsigned conv = choices >> 3U & 7U;
    const unsigned detail = choices >> 6U;
    const Route route{{detail % 2, 1}, {}};
    switch (choices & 7U) {
      case 0:
        service.tick(now += (1 + conv * conv * detail) * 100ms, out);
        break;
      case 1:
        service.broadcast(now, bytes, out);
        break;
      case 2:
        service.close(now, detail, out);
        break;
      case 3:
        service.receive(now, route, bytes, out);
        break;
      case 7: {
        Buffer frame(session::frame_header_size);
        append(frame, bytes);
        session::write_frame_header(frame, conv);
        service.receive(now, route, frame, out);
        break;
      }
      default:
        service.receive(now, route, framed(bytes, conv, (choices & 7U) != 4, detail), out);
    }
    insist(service.pending_count() <= options.max_pending);
    for (const auto& delivery : out.deliveries()) insist(delivery.peer % 4 != 3);
    out.clear();
  });
}

}  // namespace
}  // namespace squall::properties

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  squall::properties::feed_service({data, size});
  return 0;
}

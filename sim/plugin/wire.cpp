#include "squall/sim/plugin/wire.hpp"

#include <fmt/format.h>

#include <utility>
#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/isolator.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim::process {
namespace {

struct ReplyForm {
  const char* name;
  std::size_t numbers;
};
constexpr std::array<ReplyForm, 6> reply_forms{
    {{"done", 2}, {"post", 2}, {"deliver", 2}, {"notify", 3}, {"count", 1}, {"promise", 8}}};

const ReplyForm* form_of(std::size_t kind) {
  const std::size_t index = kind - static_cast<std::size_t>(Reply::done);
  return index < reply_forms.size() ? &reply_forms.at(index) : nullptr;
}

/// Up to the first control character, or the first byte of a reply.
std::string leading_text(Bytes bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes.first(std::min<std::size_t>(bytes.size(), 300))) {
    const bool continues_a_letter = !text.empty() && static_cast<std::uint8_t>(text.back()) >= 0x80;
    if ((byte < ' ' && std::isspace(byte) == 0) ||
        (form_of(byte) != nullptr && !continues_a_letter))
      break;
    text += static_cast<char>(byte);
  }
  return text;
}

}  // namespace

void Wire::expect(Request call, Duration limit) {
  call_ = call;
  limit_ = limit;
  waited_ = 0ns;
  last_look_ = std::chrono::steady_clock::now();
}

void Wire::await(std::size_t count) {
  while (unread().size() < count) {
    // A call that is answered promptly is finished, so that a live server can end in good order.
    if (waited_ >= 100ms && interrupted()) throw Interrupted();
    if (waited_ >= limit_) {
      fail(fmt::format("did not answer {} within {}{}", name_of(call_), spell(limit_),
                       unread().empty() ? ": it is stuck, or sent no done, or did not flush"
                                        : ", and left a reply unfinished"),
           true);
    }
    const bool is_there = child_.exchange(unsent_, received_, words_.fresh());
    words_.trim();
    if (!is_there) {
      const auto ending = child_.end(1s, words_.fresh());
      fail(ending ? "crashed, with " + *ending : "closed its standard output");
    }
    // A long gap is this job's being suspended, which is no fault of the child's.
    const auto now = std::chrono::steady_clock::now();
    waited_ += std::min<Duration>(now - std::exchange(last_look_, now), 200ms);
  }
}

void Wire::check_first_byte() {
  const Bytes bytes = unread();
  if (form_of(bytes[0]) != nullptr) return;
  const std::string text = leading_text(bytes);
  if (text.empty() || (text.size() == 1 && bytes.size() > 1 && bytes[1] == 0))
    fail(fmt::format("sent a malformed reply: {} is no kind of reply", bytes[0]));
  fail(fmt::format(
      "printed \"{}\" on its standard output, which carries the replies; print on standard error",
      excerpt_of(text)));
}

Frame Wire::next() {
  received_.drop_front(std::exchange(taken_, 0));
  await(1);
  check_first_byte();
  await(frame_header_size);
  ByteReader header(unread());
  const auto kind = header.first<std::uint16_t>();
  const std::size_t count = header.first<std::uint16_t>();
  const std::size_t size = header.first<std::uint32_t>();
  const ReplyForm* const form = form_of(kind);
  if (form == nullptr) fail(fmt::format("sent a malformed reply: {} is no kind of reply", kind));
  if (count != form->numbers)
    fail(fmt::format("sent a malformed reply: {} takes {}, but had {}", form->name,
                     count_of(form->numbers, "number"), count));
  if (size > max_frame_mib << 20U)
    fail(fmt::format("sent an oversized reply: {} with {} bytes, more than the limit of {} MiB",
                     form->name, size, max_frame_mib));

  const std::size_t whole = frame_header_size + 8 * count + size;
  await(whole);
  Frame frame{.kind = static_cast<Reply>(kind), .whole = unread().first(whole)};
  for (std::size_t i = 0; i < count; ++i)
    frame.numbers.at(i) = load_le<std::int64_t>(&frame.whole[frame_header_size + 8 * i]);
  frame.bytes = frame.whole.last(size);
  taken_ = whole;
  return frame;
}

void Wire::expect_no_more() {
  if (unread().empty()) return;
  check_first_byte();
  fail("sent a malformed reply: more followed its done");
}

void Wire::fail(const std::string& deed, bool is_hang) {
  child_.end(0ns, words_.fresh());
  throw ForeignFault{deed + words_.quoted(), is_hang};
}

}  // namespace squall::sim::process

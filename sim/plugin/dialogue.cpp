#include "squall/sim/plugin/dialogue.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "squall/sim/base/files.hpp"

namespace squall::sim::process {
namespace {

/// So much of the start of a run is asked again.
constexpr std::size_t max_transcript_bytes = 16U << 20U;

void add_to_answer(std::uint64_t& answer, const Frame& frame) {
  answer = XXH3_64bits_withSeed(frame.whole.data(), frame.whole.size(), answer);
}

}  // namespace

Child::Child(Program program) : program_(std::move(program)) {
  const Frame hello = greet(program_.start_within);
  if (hello.numbers[0] != protocol_version)
    throw BadInput(fmt::format("speaks version {} of the protocol, but this Squall knows {}",
                               hello.numbers[0], protocol_version));
  first_answer_ = hello.text();
  description_ = Description(first_answer_);
  wire_.expect_no_more();
}

void Child::catch_up() {
  if (greet(program_.answer_within).text() != first_answer_)
    wire_.fail("sent a malformed reply: one came where hello's was due; destroy takes none");
  wire_.expect_no_more();
}

Frame Child::greet(Duration limit) {
  write_frame(wire_.unsent(), Request::hello, {protocol_version}, {});
  wire_.expect(Request::hello, limit);
  const Frame answer = wire_.next();
  if (answer.kind != Reply::done) wire_.fail("sent a malformed reply: hello takes done alone");
  wire_.words().pass_on();
  return answer;
}

Dialogue::Dialogue(Child& child, const Attendance& attendance)
    : child_(child), is_recording_(attendance.repeats) {
  if (!attendance.is_live) core_.emplace(child.wire().child());
  child.wire().words().forget();
}

void Dialogue::ask(Time now, Request kind, std::initializer_list<std::int64_t> numbers,
                   Bytes bytes) {
  if (core_) core_->take_turn();
  write_frame(child_.wire().unsent(), kind, numbers, bytes);
  child_.wire().expect(kind, child_.program().answer_within);
  is_recording_ = is_recording_ && transcript_.size() < max_transcript_bytes;
  if (!is_recording_) return;
  write_frame(transcript_, kind, numbers, bytes);
  calls_.push_back({now, kind});
  recorded_endpoints_ = endpoints_;
}

Frame Dialogue::next() {
  Wire& wire = child_.wire();
  const Frame frame = wire.next();
  if (is_recording_) add_to_answer(calls_.back().answer, frame);
  if (frame.kind == Reply::done) {
    wire.expect_no_more();
    wire.words().pass_on();
  }
  return frame;
}

void Dialogue::destroy(std::int64_t endpoint) {
  write_frame(child_.wire().unsent(), Request::destroy, {endpoint}, {});
  if (endpoint <= recorded_endpoints_) write_frame(transcript_, Request::destroy, {endpoint}, {});
}

std::optional<Divergence> Dialogue::finish() {
  child_.catch_up();
  if (calls_.empty()) return std::nullopt;
  const std::optional<Divergence> differs = ask_again();
  if (!differs) child_.catch_up();
  return differs;
}

std::optional<Divergence> Dialogue::ask_again() {
  Wire& wire = child_.wire();
  wire.unsent().append(transcript_.view(0, transcript_.size()));
  for (const Call& call : calls_) {
    wire.expect(call.kind, child_.program().answer_within);
    std::uint64_t answer = 0;
    for (bool is_done = false; !is_done;) {
      const Frame frame = wire.next();
      add_to_answer(answer, frame);
      is_done = frame.kind == Reply::done;
    }
    wire.words().discard();
    if (answer != call.answer) return Divergence{call.time, name_of(call.kind)};
  }
  return std::nullopt;
}

}  // namespace squall::sim::process

#include "squall/core/mercury/interface.hpp"
#include "squall/properties/fuzz/script.hpp"

namespace squall::properties {
namespace {

using namespace mercury;

constexpr Address near_address{1, 1};
constexpr Address far_address{2, 2};

void pass_on(Outbox& from, Interface& to, Time now, Outbox& answers, std::size_t skipped = 0) {
  for (const auto& datagram : from.datagrams().subspan(skipped))
    to.receive(now, datagram.route.from, from.bytes(datagram), answers);
  from.clear();
}

/// Random bytes are seldom a channel, so the input edits the state of a busy one.
void restore_and_use(Bytes input) {
  if (input.empty()) return;
  auto table = std::make_shared<InterfaceTable>();
  table->add(1, LengthForm::variable(1));
  ChannelOptions options =
      input[0] % 2 == 0 ? ChannelOptions::indexed() : ChannelOptions::external();
  options.window = 3;
  options.mtu = 64;
  Interface near(near_address, table, options);
  Interface far(far_address, table, options);
  const ChannelKey key = near.open(0s, far_address, 1, options);
  far.open(0s, near_address, 1, options);
  Outbox from_near;
  Outbox from_far;
  for (const std::size_t size : {5U, 80U, 5U}) {
    near.send(0s, key, {1, Buffer(2), Reliability::unreliable}, from_near);
    near.send(0s, key, {1, Buffer(size), Reliability::critical}, from_near);
    near.flush(0s, key, from_near);
    far.send(0s, key, {1, Buffer(size)}, from_far);
    far.flush(0s, key, from_far);
  }
  pass_on(from_far, near, 0s, from_near, input[0] / 2 % 2);

  Buffer state = near.offload(0s, key, from_near);
  for_each_step(input.subspan(1), [&](unsigned place, const Buffer& bytes) {
    const std::size_t at = std::min<std::size_t>(2 * std::size_t{place}, state.size());
    state.resize(std::max(state.size(), at + bytes.size()));
    std::ranges::copy(bytes, state.begin() + static_cast<std::ptrdiff_t>(at));
  });
  const auto restored =
      near.restore(1s, input[0] >= 0xF0 ? input.subspan(1) : Bytes(state), options);
  for (Time now = 1s; restored && now < 20s; now += 2s) {
    near.send(now, *restored, {1, Buffer(9)}, from_near);
    near.resend_criticals(now, *restored, from_near);
    near.tick(now, from_near);
    for (const auto& datagram : from_near.datagrams()) insist(datagram.size <= options.mtu);
    pass_on(from_near, far, now, from_far);
    far.tick(now, from_far);
    pass_on(from_far, near, now, from_near);
  }
}

}  // namespace
}  // namespace squall::properties

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  squall::properties::restore_and_use({data, size});
  return 0;
}

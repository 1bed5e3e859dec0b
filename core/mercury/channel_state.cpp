#include "squall/core/mercury/channel.hpp"

namespace squall::mercury {

Channel::Channel(const ChannelOptions& options, Route route, std::uint32_t index, Time now)
    : options_(options),
      route_(route),
      index_(index),
      bundle_(options.capacity()),
      sending_(options.first_sequence, options.window, options.max_overflow, options.first_rtt),
      next_unreliable_(options.first_sequence),
      receiving_(options.first_sequence, options.window + options.max_overflow),
      last_heard_(now) {
  assert(options.mtu >= min_packet_size && options.mtu <= max_packet_size);
  assert(options.window > 0 && options.max_overflow > 0);
}

void Channel::reset(const Context& context, std::uint32_t version) {
  if (wrapped_difference(version, version_) <= 0) version = version_ + 1;
  *this = Channel(options_, route_, index_, context.now);
  version_ = creation_version_ = version;
  // Only indexed packets carry a version, and only internal ones create-channel.
  awaits_first_ = must_announce_ = index_ != 0;
  reschedule(context.now);
}

Buffer Channel::save(const Context& context) {
  if (!bundle_.empty()) flush(context);
  Buffer state;
  auto codec = StateCodec::saving(state, context.now);
  transfer(codec);
  return state;
}

std::optional<Channel> Channel::restore(const ChannelOptions& options, Address local, Bytes state,
                                        Time now) {
  Channel channel(options, {local, {}}, 0, now);
  auto codec = StateCodec::restoring(state, now);
  channel.transfer(codec);
  if (!codec.complete()) return std::nullopt;
  ++channel.version_;
  channel.must_announce_ = channel.may_have_holes_ = true;
  channel.reschedule(now);
  return channel;
}

void Channel::transfer(StateCodec& codec) {
  constexpr std::uint8_t current_format = 1;
  std::uint8_t format = current_format;
  codec.fields(format, index_, version_, creation_version_, route_.to.host, route_.to.port);
  codec.require(format == current_format);
  codec.fields(next_unreliable_, critical_, critical_mark_, sent_first_, awaits_first_,
               has_unreliable_, last_unreliable_);
  sending_.transfer(codec, bundle_.capacity());
  codec.require(!critical_ ||
                critical_mark_ - sending_.oldest() < sending_.next_number() - sending_.oldest());
  codec.require(sending_.empty() || sending_.next_on_wire() != sending_.oldest());
  receiving_.transfer(codec);
  unreliable_reassembly_.transfer(codec);
  codec.instant(last_heard_);
  codec.instant(last_reliable_sent_);
  if (!sending_.empty()) codec.instant(earliest_sent_);
}

}  // namespace squall::mercury

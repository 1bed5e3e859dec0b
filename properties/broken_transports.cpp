#include "squall/properties/broken_transports.hpp"

namespace squall::properties {
namespace {

std::optional<Notice::Kind> ending_of(Defect defect) {
  if (defect == Defect::closes_unasked) return Notice::Kind::closed;
  if (defect == Defect::rejects_midway) return Notice::Kind::rejected;
  if (defect == Defect::times_out_early) return Notice::Kind::timed_out;
  return std::nullopt;
}

class BrokenTransport final : public Transport {
 public:
  BrokenTransport(std::unique_ptr<Transport> sound, Defect defect)
      : sound_(std::move(sound)), defect_(defect) {}

  SendResult send(Time now, const Message& message, Outbox& out) override {
    const SendResult result = sound_->send(now, message, inner_);
    pass_on(out);
    return result;
  }
  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override {
    sound_->receive(now, route, datagram, inner_);
    pass_on(out);
  }
  void tick(Time now, Outbox& out) override {
    sound_->tick(now, inner_);
    if (defect_ == Defect::resends_for_ever && !kept_.empty() && now >= next_resend_) {
      next_resend_ = now + 500ms;
      out.write(kept_);
      out.post(route_, Resend::timeout);
    }
    pass_on(out);
  }
  [[nodiscard]] Time next_wake() const override {
    return std::min(sound_->next_wake(),
                    defect_ == Defect::resends_for_ever && !kept_.empty() ? next_resend_ : never);
  }
  [[nodiscard]] Promises promises() const override {
    Promises promises = sound_->promises();
    if (defect_ == Defect::understates_its_window) --promises.window;
    return promises;
  }

 private:
  static constexpr int victim = 5;

  void pass_on(Outbox& out) {
    for (const auto& datagram : inner_.datagrams()) {
      Buffer bytes(inner_.bytes(datagram).begin(), inner_.bytes(datagram).end());
      if (++datagrams_ == victim && defect_ == Defect::exceeds_its_mtu)
        bytes.resize(promises().mtu + 1);
      if (datagrams_ == victim && defect_ == Defect::resends_for_ever)
        std::tie(kept_, route_) = std::pair(bytes, datagram.route);
      out.write(bytes);
      out.post(datagram.route, datagram.resend);
    }
    for (const auto& delivery : inner_.deliveries()) deliver(delivery, out);
    for (const Notice& notice : inner_.notices()) {
      if (notice.kind == Notice::Kind::opened) session_ = notice.session;
      out.notify(notice);
    }
    inner_.clear();
  }

  void deliver(const Outbox::Delivery& delivery, Outbox& out) {
    const auto hand_up = [&](const Buffer& bytes) {
      out.deliver(bytes, delivery.peer, delivery.channel);
    };
    Buffer bytes(inner_.bytes(delivery).begin(), inner_.bytes(delivery).end());
    const Defect defect = ++messages_ == victim ? defect_ : Defect::none;
    if (defect == Defect::loses_a_message || (defect_ == Defect::stalls && messages_ >= victim))
      return;
    if (const auto ending = ending_of(defect)) out.notify({*ending, delivery.peer, session_});
    if (defect == Defect::swaps_two_messages) {
      kept_ = bytes;
      return;
    }
    if (defect == Defect::flips_a_bit) bytes.back() ^= 0x80U;
    if (defect == Defect::invents_a_message) hand_up(Buffer(77, 7));
    hand_up(bytes);
    if (defect == Defect::delivers_twice) hand_up(bytes);
    if (defect_ == Defect::swaps_two_messages && messages_ == victim + 1) hand_up(kept_);
  }

  std::unique_ptr<Transport> sound_;
  Defect defect_;
  Outbox inner_;
  Buffer kept_;
  Route route_;
  Time next_resend_{};
  std::uint32_t session_ = 0;
  int datagrams_ = 0;
  int messages_ = 0;
};

}  // namespace

void break_protocol(sim::Protocol& protocol, Defect defect) {
  protocol.make = [sound = protocol.make, defect](const Placement& placement) {
    return std::make_unique<BrokenTransport>(sound(placement), defect);
  };
}

}  // namespace squall::properties

#pragma once

#include "squall/core/byte_queue.hpp"

namespace squall {

/// Names the far end to a transport that serves many. Others ignore it.
using Peer = std::uint32_t;

/// Why a datagram repeats earlier data, in the sender's own view.
enum class Resend : std::uint8_t { no, timeout, fast, hole, probe, critical };

struct Notice {
  enum class Kind : std::uint8_t {
    opened,             ///< This end began a session and now takes messages for it.
    rejected,           ///< The far end refused the session.
    closed,             ///< One of the ends closed it on purpose.
    timed_out,          ///< This end gave the other up.
    criticals_arrived,  ///< Every critical message sent on `channel` has been delivered.
  };
  Kind kind = Kind::opened;
  Peer peer = 0;
  std::uint32_t session = 0;
  std::uint32_t channel = 0;
};

/// Collects what a transport produces. The caller acts on it and clears it.
class Outbox {
 public:
  struct Datagram {
    Route route;
    Resend resend;
    std::size_t offset;
    std::size_t size;
  };
  struct Delivery {
    Peer peer;
    std::uint32_t channel;
    std::size_t offset;
    std::size_t size;
  };

  /// Adds bytes to the datagram being written, which `post` ends.
  std::uint8_t* extend(std::size_t count) { return wire_.extend(count); }
  void write(Bytes bytes) { wire_.append(bytes); }
  [[nodiscard]] Bytes unposted() const { return wire_.view(posted_, wire_.size() - posted_); }
  void post(const Route& route, Resend resend = Resend::no) {
    // Field by field: copying an item that was only just written stalls the processor.
    Datagram& datagram = datagrams_.emplace_back();
    datagram.route = route;
    datagram.resend = resend;
    datagram.offset = posted_;
    datagram.size = wire_.size() - posted_;
    posted_ = wire_.size();
  }

  void deliver(Bytes message, Peer peer = 0, std::uint32_t channel = 0) {
    deliveries_.push_back({peer, channel, messages_.size(), message.size()});
    messages_.append(message);
  }
  void notify(const Notice& notice) { notices_.push_back(notice); }

  [[nodiscard]] std::span<const Datagram> datagrams() const { return datagrams_; }
  [[nodiscard]] std::span<const Delivery> deliveries() const { return deliveries_; }
  [[nodiscard]] std::span<const Notice> notices() const { return notices_; }
  [[nodiscard]] Bytes bytes(const Datagram& of) const { return wire_.view(of.offset, of.size); }
  [[nodiscard]] Bytes bytes(const Delivery& of) const { return messages_.view(of.offset, of.size); }
  [[nodiscard]] MutableBytes edit(const Datagram& of) { return wire_.edit(of.offset, of.size); }

  [[nodiscard]] bool empty() const {
    return datagrams_.empty() && deliveries_.empty() && notices_.empty();
  }
  void clear() {
    wire_.clear();
    messages_.clear();
    posted_ = 0;
    datagrams_.clear();
    deliveries_.clear();
    notices_.clear();
  }

 private:
  ByteQueue wire_;
  ByteQueue messages_;
  std::size_t posted_ = 0;
  std::vector<Datagram> datagrams_;
  std::vector<Delivery> deliveries_;
  std::vector<Notice> notices_;
};

}  // namespace squall

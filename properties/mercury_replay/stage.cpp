#include "squall/properties/mercury_replay/stage.hpp"

#include <nlohmann/json.hpp>

namespace squall::mercury::replay {
namespace {

OutMessage message_from(const Record& message, const Buffer& body, char letter) {
  OutMessage made{message.at("id"), body,
                  static_cast<Reliability>(std::string_view("rupc").find(letter))};
  for (const char* key : {"request_id", "reply_to"}) {
    if (message.contains(key)) made.request = message[key].get<RequestId>();
  }
  return made;
}

}  // namespace

Stage::Stage(const Record& records, Quirks quirks, Seq first, std::uint32_t index)
    : records_(records) {
  if (records.at(0).at("interface") == "internal")
    options_ = index > 0 ? ChannelOptions::indexed() : ChannelOptions::internal();
  options_.checksum = records[0].at("checksum");
  options_.first_sequence = first;
  options_.auto_switch = index > 0;
  options_.behave_as(quirks);
  for (std::uint32_t number = 0; number < 3; ++number)
    hosts_.push_back({Interface({number, 1}, table_of(records[0]), options_)});
  for (std::uint32_t number = 0; number < 2; ++number)
    hosts_[number].key = hosts_[number].interface.open(0ns, {1 - number, 1}, index, options_);
}

Stage::Host& Stage::sender_of(std::size_t datagram) {
  return host(records_.at(datagram).at("from").get<std::string>().at(0));
}

void Stage::bundle(Host& by, const Record& messages, std::string_view classes) {
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Buffer body = bytes_in(messages[i].at("body"));
    by.interface.send(0ns, by.key,
                      message_from(messages[i], body, i < classes.size() ? classes[i] : 'r'),
                      by.out);
  }
}

Stage& Stage::say(std::size_t datagram, std::string_view classes) {
  bundle(sender_of(datagram), records_[datagram].at("messages"), classes);
  return *this;
}

Stage& Stage::say_embedded(std::size_t datagram, std::size_t piggyback) {
  bundle(sender_of(datagram), records_[datagram].at("piggybacks").at(piggyback).at("messages"), "");
  return *this;
}

Stage& Stage::say_unread(std::size_t datagram, Reliability reliability) {
  Buffer whole;
  for (const std::size_t part : {datagram, datagram + 1}) {
    const Buffer bytes = bytes_in(records_.at(part).at("hex"));
    append(
        whole,
        decode(bytes, Checksum::optional, Ranges::as_the_original_sends).value_or(Packet()).body);
  }
  const std::size_t width = (*table_of(records_[0]))[whole.at(0)].value_or(LengthForm()).width;
  Host& by = sender_of(datagram);
  by.interface.send(
      0ns, by.key, {whole[0], Bytes(whole).subspan(std::min(1 + width, whole.size())), reliability},
      by.out);
  return *this;
}

void Stage::say_off_channel(std::size_t datagram, Reliability reliability) {
  const Record& listed = records_.at(datagram).at("messages").at(0);
  const Buffer body = bytes_in(listed.at("body"));
  OutMessage message = message_from(listed, body, 'r');
  message.reliability = reliability;
  Host& by = sender_of(datagram);
  by.interface.send_off_channel(0ns, host('b').interface.address(), message, by.out);
}

void Stage::send(std::size_t first, std::size_t count) {
  Host& by = sender_of(first);
  by.interface.flush(0ns, by.key, by.out);
  const Outbox out = std::exchange(by.out, {});
  for (std::size_t i = 0; i < std::min(count, out.datagrams().size()); ++i) {
    const Record& record = records_.at(first + i);
    const Outbox::Datagram& datagram = out.datagrams()[i];
    if (out.datagrams().size() <= count &&
        std::ranges::equal(out.bytes(datagram), bytes_in(record.at("hex"))))
      matches_.push_back(record.at("n"));
    if (record.at("lost") == false) carry(out, datagram);
  }
}

void Stage::send_unrecorded(char host, bool is_lost) {
  bundle(this->host(host), Record::array({{{"id", 1}, {"body", "00"}}}), "");
  flush_unrecorded(host, is_lost);
}

void Stage::flush_unrecorded(char host, bool is_lost) {
  Host& by = this->host(host);
  by.interface.flush(0ns, by.key, by.out);
  const Outbox out = std::exchange(by.out, {});
  for (const Outbox::Datagram& datagram : out.datagrams()) {
    if (!is_lost) carry(out, datagram);
  }
}

void Stage::carry(const Outbox& out, const Outbox::Datagram& datagram) {
  Host& to = hosts_.at(datagram.route.to.host);
  to.interface.receive(0ns, datagram.route.from, out.bytes(datagram), to.out);
}

void Stage::offload() {
  Host& from = host('b');
  const Buffer state = from.interface.offload(0ns, from.key, from.out);
  host('c').key = host('c').interface.restore(0ns, state, options_).value_or(ChannelKey());
}

}  // namespace squall::mercury::replay

#include "squall/properties/mercury_replay/recording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <boost/algorithm/hex.hpp>

#include <nlohmann/json.hpp>

namespace squall::mercury::replay {
namespace {

std::string hex_of(Bytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Record messages_of(const Packet& packet, Reassembly& reassembly, const InterfaceTable& table) {
  Inbox inbox;
  if (!reassembly.add(packet, {table, inbox})) return "malformed";
  Record messages = Record::array();
  for (const Received& item : inbox.items) {
    Record& message = messages.emplace_back(
        Record{{"id", item.id}, {"length", item.size}, {"body", hex_of(inbox.body(item))}});
    if (item.kind == Received::Kind::request) message["request_id"] = item.request;
    if (item.kind == Received::Kind::reply) message["reply_to"] = item.request;
  }
  return messages;
}

Record footers_of(const Packet& packet) {
  const auto with = [&](std::uint16_t which, const Record& value) {
    return packet.has(which) ? value : Record();
  };
  const std::uint32_t last = packet.written_range_end();
  Record facts{{"flags", packet.flags},
               {"seq", with(flag::number, packet.number.value())},
               {"cumulative_ack", with(flag::cumulative_ack, packet.cumulative_ack.value())},
               {"acks", Record::array()},
               {"fragment",
                with(flag::fragment, {{"first", packet.fragment.first.value()}, {"last", last}})},
               {"channel_id", with(flag::indexed, packet.channel)},
               {"channel_version", with(flag::indexed, packet.version)},
               {"first_request_offset", with(flag::requests, packet.first_request)},
               {"message_bytes", packet.body.size()}};
  for (std::size_t i = 0; i < packet.ack_count(); ++i)
    facts["acks"].push_back(packet.ack(i).value());
  return facts;
}

std::string first_difference(const Record& ours, const Record& recorded) {
  for (const auto& [field, value] : ours.items()) {
    if (recorded.at(field) != value)
      return fmt::format("\"{}\" is {}, not {}", field, value.dump(), recorded[field].dump());
  }
  return "";
}

/// Both lists go level by level, in the order read.
std::string check_piggybacks(const Packet& carrier, const Record& record,
                             const InterfaceTable& table) {
  std::vector<Packet> embedded;
  std::vector<const Record*> recorded{&record};
  for (std::size_t i = 0; i < recorded.size(); ++i) {
    for (const Record& each : recorded[i]->at("piggybacks")) recorded.push_back(&each);
  }
  if (!unpack_piggybacks(carrier, embedded) || embedded.size() + 1 != recorded.size())
    return "it has other piggybacks";
  for (std::size_t i = 0; i < embedded.size(); ++i) {
    Reassembly alone;
    Record facts = footers_of(embedded[i]);
    facts["messages"] = messages_of(embedded[i], alone, table);
    if (const std::string difference = first_difference(facts, *recorded[i + 1]);
        !difference.empty())
      return "in a piggyback, " + difference;
  }
  return "";
}

}  // namespace

Buffer bytes_in(const Record& hex) {
  Buffer bytes;
  boost::algorithm::unhex(hex.get<std::string>(), std::back_inserter(bytes));
  return bytes;
}

std::shared_ptr<const InterfaceTable> table_of(const Record& record) {
  auto table = std::make_shared<InterfaceTable>();
  for (const auto& [key, form] : record.at("table").items()) {
    const auto id = static_cast<MessageId>(std::stoul(key));
    const std::uint8_t width = form.value("length_bytes", std::uint8_t{0});
    if (width > 4) throw std::runtime_error("a length has at most 4 bytes");
    if (id != reply_message)
      table->add(id, width > 0 ? LengthForm::variable(width) : LengthForm::fixed(form.at("fixed")));
  }
  return table;
}

std::string Reader::check(const Record& record) {
  const Buffer datagram = bytes_in(record.at("hex"));
  const Checksum checksum = record.at("checksum") ? Checksum::required : Checksum::optional;
  const auto packet = decode(datagram, checksum, Ranges::as_the_original_sends);
  if (!packet) return "it is taken for corrupt";

  Outbox again;
  encode(*packet, again);
  Record facts = footers_of(*packet);
  facts["hex"] = hex_of(again.unposted());
  facts["well_formed"] = decode(datagram, checksum).has_value();
  const auto table = table_of(record);
  const Record stream{record.at("scene"), record.at("from"), packet->has(flag::reliable)};
  if (facts["well_formed"])
    facts["messages"] = messages_of(*packet, bundles_[stream.dump()], *table);
  const std::string difference = first_difference(facts, record);
  return difference.empty() ? check_piggybacks(*packet, record, *table) : difference;
}

}  // namespace squall::mercury::replay

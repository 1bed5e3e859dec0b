#include "squall/sim/fit/captures/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/captures/capture_file.hpp"
#include "squall/sim/fit/captures/copies.hpp"
#include "squall/sim/fit/captures/fitting.hpp"
#include "squall/sim/fit/captures/roles.hpp"

namespace squall::sim::captures {
namespace {

/// What the second pass meets that deserves a remark.
struct Oddities {
  std::uint64_t copies = 0;
  std::uint64_t suspects = 0;
  std::uint64_t empty = 0;
  std::uint64_t oversize = 0;
  bool cut = false;
};

Survey survey_file(const std::filesystem::path& path, std::optional<std::uint16_t> port) {
  Survey survey(port);
  CaptureFile file(path);
  while (const auto frame = file.next()) survey.add(*frame);
  return survey;
}

Oddities collect(const std::filesystem::path& path, const Conversation& conversation,
                 std::size_t server, Capture& capture) {
  constexpr std::uint32_t largest_on_ethernet = 1500 - ip_header_size - udp_header_size;
  BothWays<CopyDetector> detectors{CopyDetector(conversation.numbers_packets[1 - server]),
                                   CopyDetector(conversation.numbers_packets[server])};
  Oddities oddities;
  std::size_t sampled = 0;
  CaptureFile file(path);
  while (const auto frame = file.next()) {
    if (frame->kind != Frame::Kind::udp || Conversation::ends_of(*frame) != conversation.ends)
      continue;
    const Direction direction = frame->from == conversation.ends[server] ? down : up;
    if (detectors[direction].is_copy(*frame)) {
      ++oddities.copies;
      continue;
    }
    const Time time = frame->time - conversation.start;
    CapturedWay& way = capture.ways[direction];
    ++way.datagrams;
    way.bytes += frame->size;
    if (sampled++ < max_fitted_datagrams) way.sample.push_back({time, frame->size});
    capture.length = std::max(capture.length, time);
    oddities.empty += frame->size == 0 ? 1 : 0;
    oddities.oversize += frame->size > largest_on_ethernet && !frame->fragmented ? 1 : 0;
  }
  for (CapturedWay& way : capture.ways) std::ranges::stable_sort(way.sample, {}, &Creation::at);
  oddities.suspects = detectors[up].suspects() + detectors[down].suspects();
  oddities.cut = file.was_cut();
  return oddities;
}

void remark_on_oddities(const Oddities& oddities, std::vector<std::string>& remarks) {
  if (oddities.cut)
    remarks.emplace_back("The file ends in the middle of a packet; all before it was read.");
  if (oddities.copies > 0) {
    remarks.push_back(fmt::format("Not counted: {} seen again, as on a second interface.",
                                  count_of(oddities.copies, "packet")));
  }
  if (oddities.suspects > 0) {
    remarks.push_back(fmt::format(
        "Counted: {} with the same bytes as one just before. If the game did not send them twice, "
        "capture on one interface.",
        count_of(oddities.suspects, "datagram")));
  }
  if (oddities.empty > 0) {
    remarks.push_back(fmt::format("A message cannot be empty, so the flows give 1 byte to {}.",
                                  count_of(oddities.empty, "empty datagram")));
  }
  if (oddities.oversize > 0) {
    remarks.push_back(fmt::format(
        "The capture shows {} too large for Ethernet, yet whole. Segmentation offload (GSO or GRO) "
        "makes several look like one.",
        count_of(oddities.oversize, "datagram")));
  }
}

void remark_on_way(const CapturedWay& way, std::string_view sender, Duration active,
                   std::vector<std::string>& remarks) {
  const std::size_t count = way.sample.size();
  if (count == 0) {
    remarks.push_back(fmt::format("Nothing from the {} was seen, so it has no flow.", sender));
  } else if (count < few_datagrams) {
    remarks.push_back(fmt::format("The {} sent only {}, too few to trust its rate and rhythm.",
                                  sender, count_of(count, "datagram")));
  } else if (static_cast<double>(count) > highest_rate * in_seconds(active)) {
    remarks.push_back(fmt::format("The {} sent more than a flow can: {} datagrams a second.",
                                  sender, highest_rate));
  } else if (value_at_share(sorted_gaps(way.sample), 0.99) / 2 >
             value_at_share(sorted_gaps_of_flows(way.flows), 0.99)) {
    remarks.push_back(fmt::format(
        "The {}'s datagrams have pauses that a steady flow lacks; it keeps their mean rate.",
        sender));
  }
}

void remark_on_fit(Capture& capture) {
  std::vector<std::string>& remarks = capture.remarks;
  const std::uint64_t datagrams = capture.ways[up].datagrams + capture.ways[down].datagrams;
  if (datagrams > max_fitted_datagrams) {
    remarks.push_back(fmt::format("The flows are fitted to the first {} of {} datagrams.",
                                  max_fitted_datagrams, datagrams));
  }
  if (capture.idle > 0s) {
    remarks.push_back(fmt::format("Both ends were idle for {:.1f} s, which the rates leave out.",
                                  in_seconds(capture.idle)));
  }
  remark_on_way(capture.ways[up], "client", capture.active, remarks);
  remark_on_way(capture.ways[down], "server", capture.active, remarks);
  remarks.emplace_back(
      "Each datagram becomes one message, so rates and sizes include the game's own headers, ACKs "
      "and resends. A simulated transport adds its own on top.");
  remarks.emplace_back(
      "A capture cannot tell which messages are reliable, so all are. Set \"reliability\" where "
      "you know better.");
}

}  // namespace
}  // namespace squall::sim::captures

namespace squall::sim {

Capture read_capture(const std::filesystem::path& file, std::optional<std::uint16_t> port) {
  const captures::Survey survey = captures::survey_file(file, port);
  const captures::Conversation& conversation = survey.busiest();
  const captures::Roles roles = assign_roles(conversation, survey, port);

  Capture capture{.client = to_string(conversation.ends[1 - roles.server]),
                  .server = to_string(conversation.ends[roles.server]),
                  .remarks = survey.remarks()};
  capture.remarks.insert(capture.remarks.begin(), roles.remark);
  captures::remark_on_oddities(captures::collect(file, conversation, roles.server, capture),
                               capture.remarks);
  captures::fit_capture(capture);
  captures::remark_on_fit(capture);
  return capture;
}

}  // namespace squall::sim

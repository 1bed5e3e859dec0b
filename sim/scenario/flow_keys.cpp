#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/scenario/flow_timing.hpp"

namespace squall::sim {
namespace {

void declare_size_bounds(Keys& keys, std::uint32_t& min, std::uint32_t& max) {
  keys.required("min", "The smallest size.").integer(min, 1, max_split_message_size);
  keys.required("max", "The largest. Sizes are uniform between the two.")
      .integer(max, 1, max_split_message_size);
}

void declare_size_classes(const Value& value, Flow& flow) {
  value.list(1, 64, [&](const Value& item) {
    SizeClass& sizes = flow.size_classes.emplace_back();
    item.object(
        [&](Keys& keys) {
          keys.usual("weight", "How often a message is of this class, against the other weights.")
              .number(sizes.weight, 1e-9, 1e9);
          declare_size_bounds(keys, sizes.min, sizes.max);
        },
        "size_class");
    item.member("max").require(sizes.max >= sizes.min, "is less than \"min\"");
    flow.max_size = std::max(flow.max_size, sizes.max);
  });
}

void declare_size(const Value& value, Flow& flow) {
  if (value.is_scalar()) {
    value.integer(flow.min_size, 1, max_split_message_size);
    flow.max_size = flow.min_size;
  }
  if (value.is_object()) {
    value.object([&](Keys& keys) { declare_size_bounds(keys, flow.min_size, flow.max_size); },
                 "size");
    value.member("max").require(flow.max_size >= flow.min_size, "is less than \"min\"");
  }
  if (value.is_list()) declare_size_classes(value, flow);
}

void declare_listed(const Value& value, Flow& flow) {
  value.list(1, 100'000, [&](const Value& item) {
    Creation& creation = flow.listed.emplace_back();
    item.object(
        [&](Keys& keys) {
          keys.required("at", "When it is created. It must be before `duration`.")
              .duration(creation.at);
          keys.required("size", "In bytes.").integer(creation.size, 1, max_split_message_size);
          const Value client =
              keys.optional("client", "The one client that it is from or to, counted from 0.");
          client.integer(creation.client, 0, max_clients - 1);
          client.require(!flow.broadcast, R"(cannot go with "broadcast")");
        },
        "message");
    flow.max_size = std::max(flow.max_size, creation.size);
  });
  std::ranges::stable_sort(flow.listed, {}, &Creation::at);
}

void declare_feel(Keys& keys, Flow& flow) {
  const Value own = keys.optional(
      "deadline",
      "This flow's own. Adds `on_time`, for which the others have the last of `deadlines`.");
  Duration deadline{};
  own.duration(deadline, 1us);
  if (own) flow.deadline = {own.json().get<std::string>(), deadline.count()};
  keys.usual("freeze_after", "The gap between deliveries that a player sees as a freeze.")
      .duration(flow.freeze_after, 1us);
}

void declare_packing(Keys& keys, Flow& flow) {
  const Value history = keys.usual("history",
                                   "Each message also carries so many before it, or all that are "
                                   "not acknowledged, and grows by their size. It is "
                                   "delivered when its first carrier is.");
  if (history.describing() || !history.is_word()) history.integer(flow.history, 0, 255);
  if (int no_default = 1; history.is_word()) history.choice(no_default, {"until_acked"});
  if (history && history.is_word()) {
    constexpr std::uint32_t usually_unacknowledged = 8;
    flow.until_acked = true;
    flow.history = usually_unacknowledged;
  }
  keys.optional(
          "split",
          "Sends each message in pieces of this many bytes. It is delivered with its last piece.")
      .integer(flow.split, 1, max_message_size);
}

void check_packing(const Value& value, const Flow& flow) {
  constexpr std::uint32_t max_pieces = 1'000'000;
  value.member("split").require(flow.history == 0, R"(cannot go with "history")");
  value.member("split").require(
      flow.split == 0 || flow.max_size / flow.split <= max_pieces,
      fmt::format("cuts a message into more pieces than the limit of {}", max_pieces));
  if (flow.largest_packed() <= max_message_size) return;
  if (flow.history > 0 && flow.max_size <= max_message_size) {
    value.member("history").fail(
        fmt::format("makes messages of {} bytes, more than the limit of {}", flow.largest_packed(),
                    max_message_size));
  }
  value.member(value.member("size") ? "size" : "messages")
      .fail(fmt::format(R"({} bytes are more than the limit of {}; send it in pieces with "split")",
                        flow.max_size, max_message_size));
}

}  // namespace

/// The usual tick is no game's loop but a timer's grain, which many rates fit by chance.
bool is_made_on_ticks(const Flow& flow, const Computer& sender) {
  if (flow.arrival != Flow::Arrival::by_rate) return flow.arrival == Flow::Arrival::tick;
  const std::int64_t ticks = flow.period_in_ticks(sender.tick);
  return ticks == 1 || (ticks > 1 && sender.ticks_are_frames);
}

void declare_flow(const Value& value, const Scenario& scenario, Flow& flow) {
  value.object(
      [&](Keys& keys) {
        keys.optional("name", "Names it in results. By default `flow1`, `flow2` and so on.")
            .name(flow.name);
        keys.usual("from", "The end that sends.").choice(flow.direction, {"client", "server"});
        keys.optional("rate",
                      "Messages a second, for each client. With `arrival` of `tick`, by default "
                      "one burst on each.")
            .number(flow.rate, 1e-6, 100'000);
        keys.optional("arrival",
                      "Evenly spaced with a random phase; at random; on the sender's tick, just "
                      "before its transport is serviced; or when the last one's `reply` is back. "
                      "By default `tick` for a rate in step with "
                      "that tick, and else `periodic`.")
            .choice(flow.arrival, {"periodic", "poisson", "tick", "after_reply"});
        declare_size(keys.optional("size", "In bytes. More than 1 MiB needs `split`."), flow);
        keys.usual("burst",
                   "Messages created together. Bursts come at `rate` / `burst`. With 2.5 they hold "
                   "3 and 2 in turn; with 0.8 every fifth is empty.")
            .number(flow.burst, 0.1, 100'000);
        keys.usual("reliability", "A transport without the class carries it as reliable.")
            .choice(flow.reliability, {"reliable", "unreliable", "passenger", "critical"});
        keys.optional(
                "reply",
                "The size of an answer that the receiver sends at once. Adds `round_trip_ms`.")
            .integer(flow.reply, 1, max_message_size);
        keys.usual("channel", "Its channel, on a transport that has `channels`.")
            .integer(flow.channel, 1, 65536);
        keys.usual("broadcast",
                   "The server creates each message for all clients at the same instant.")
            .flag(flow.broadcast);
        declare_listed(
            keys.optional("messages",
                          "Exact messages, in place of `rate`, `arrival`, `size` and `burst`."),
            flow);
        declare_flow_timing(keys, scenario, flow);
        declare_feel(keys, flow);
        declare_packing(keys, flow);
      },
      "flow");
  if (!value) return;
  value.member("broadcast")
      .require(!flow.broadcast || flow.direction == down, R"(needs "from": "server")");
  for (const char* key : {"rate", "arrival", "size", "burst"})
    value.member(key).require(flow.listed.empty(), "cannot go with \"messages\"");
  const bool lacks_rate = !value.member("rate") && flow.arrival != Flow::Arrival::tick &&
                          flow.arrival != Flow::Arrival::after_reply;
  const bool is_one_message = lacks_rate && value.member("at") && value.member("size") &&
                              !value.member("arrival") && !value.member("burst");
  if (is_one_message) flow.listed = {{flow.at}};
  if (flow.listed.empty() && (lacks_rate || !value.member("size")))
    value.member(lacks_rate ? "rate" : "size")
        .fail(R"(is missing: a flow needs a "rate" and a "size", or "messages")");
  check_packing(value, flow);
}

}  // namespace squall::sim

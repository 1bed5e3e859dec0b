#include "squall/sim/scenario/link_keys.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/scenario/delay_keys.hpp"
#include "squall/sim/scenario/loss_keys.hpp"
#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t max_trace_mib = 64;

void declare_capacity(Keys& keys, std::optional<Capacity>& capacity) {
  const Value rate = keys.optional("rate", "A bottleneck's rate, counting IP and UDP headers.");
  rate.into(capacity,
            [](const Value& value, Capacity& fixed) { value.bit_rate(fixed.bits_per_second); });
  const Value trace = keys.optional("trace",
                                    "A Mahimahi file that gives the bottleneck's capacity instead. "
                                    "It loops.");
  std::filesystem::path path;
  trace.path(path);
  trace.require(!rate, "cannot be given together with \"rate\"");
  if (!trace) return;
  auto& loaded = trace.reading().traces[path];
  try {
    if (!loaded)
      loaded = std::make_shared<CapacityTrace>(trace.reading().open_files
                                                   ? parse_trace(read_file(path, max_trace_mib))
                                                   : CapacityTrace{1});
  } catch (const BadInput& error) {
    trace.fail(path.string() + ": " + error.what());
  }
  capacity = Capacity{.trace = loaded};
}

void declare_reorder(const Value& value, Reorder& reorder) {
  value.object(
      [&](Keys& keys) {
        keys.required("share", "The share held back.").share(reorder.share);
        keys.required("by", "For how long.").duration(reorder.by, 0ns, Delay::longest);
      },
      "reorder");
}

void declare_patch(Keys& keys, Patch& patch) {
  keys.optional("mtu", "The largest IP packet: a datagram and 28 bytes. By default 1500.")
      .into(patch.mtu, [](const Value& value, std::size_t& mtu) { value.integer(mtu, 68, 65535); });
  keys.optional("oversize",
                "Whether a larger packet is dropped, as by default, or split into fragments that "
                "must all arrive.")
      .into(patch.fragment_oversize,
            [](const Value& value, bool& splits) { value.choice(splits, {"drop", "fragment"}); });
  declare_capacity(keys, patch.capacity);
  declare_queue(keys, patch.queue);
  keys.optional("loss", "The share lost: independently, in blackouts, or as in netem.")
      .into(patch.loss, declare_loss);
  keys.optional("duplicate", "The share that arrives twice, each copy with its own delay.")
      .into(patch.duplicate, &Value::share);
  keys.optional("corrupt", "The share that arrives with one random bit flipped, unnoticed by UDP.")
      .into(patch.corrupt, &Value::share);
  keys.optional("delay", "The one-way delay. By default 20ms.").into(patch.delay, declare_delay);
  keys.optional("keep_order",
                "Whether a datagram waits for the one before it, as by default. If not, jitter "
                "reorders, as in netem.")
      .into(patch.keep_order, &Value::flag);
  keys.optional("reorder", "Holds some datagrams back, to be overtaken.")
      .into(patch.reorder, declare_reorder);
}

/// A patch for both directions, and `up` and `down` for one.
void declare_patches(Keys& keys, BothWays<Patch>& patches) {
  declare_patch(keys, patches[up]);
  patches[down] = patches[up];
  keys.optional("up", "Overrides from the client to the server.")
      .object([&](Keys& own) { declare_patch(own, patches[up]); }, "conditions");
  keys.optional("down", "Overrides from the server to the client.")
      .object([&](Keys& own) { declare_patch(own, patches[down]); }, "conditions");
}

/// The directions that an object speaks for.
using Paths = std::vector<std::pair<Direction, Path*>>;

void declare_timeline(const Value& value, const Paths& paths) {
  for (const auto& [direction, path] : paths) {
    if (value) path->timeline.clear();
  }
  value.list(0, 1024, [&](const Value& item) {
    Period period;
    BothWays<Patch> patches;
    item.object(
        [&](Keys& keys) {
          declare_period(keys, period);
          declare_patches(keys, patches);
          check_period(keys, period);
        },
        "phase");
    for (const auto& [direction, path] : paths)
      path->timeline.push_back({period, patches[direction]});
  });
}

void declare_spells(const Value& value, const Paths& paths) {
  value.object(
      [&](Keys& keys) {
        Spells spells;
        BothWays<Patch> patches;
        keys.required("mean_gap", "The mean time between spells, which is exponential.")
            .duration(spells.mean_gap, 10ms);
        keys.required("mean_length", "The mean length of one, likewise.")
            .duration(spells.mean_length, 1ms);
        declare_patches(keys, patches);
        for (const auto& [direction, path] : paths)
          path->spells = {spells.mean_gap, spells.mean_length, patches[direction]};
      },
      "spells");
}

void declare_fault(Keys& keys, const Paths& paths) {
  using Action = ScriptedFault::Action;
  ScriptedFault fault;
  Direction chosen = up;
  const Value direction = keys.optional(
      "direction", "Whose datagrams are counted. Without it, those of each direction.");
  direction.choice(chosen, {"up", "down"});
  direction.require(paths.size() > 1 || chosen == paths[0].first,
                    "contradicts the direction that it is written under");
  keys.required("datagram", "Which one, counting from 1 for each client and direction.")
      .integer(fault.datagram, 1, INT64_MAX / 2);
  keys.usual("count", "How many in a row.").integer(fault.count, 1, INT64_MAX / 2);
  keys.required("do", "What happens to it.")
      .choice(fault.action, {"drop", "duplicate", "corrupt", "delay"});
  fault.by = fault.action == Action::delay ? 100ms : 0ms;
  const Value by = keys.optional("by",
                                 "How long `delay` holds it back (100ms), or how much later a "
                                 "`duplicate`'s copy comes (0ms).");
  by.duration(fault.by);
  const Value bit = keys.optional(
      "bit", "Which bit `corrupt` flips, by default the last. With `duplicate`, damages the copy.");
  bit.into(fault.bit,
           [](const Value& value, std::uint32_t& number) { value.integer(number, 0, 8L * 65535); });
  keys.finish();
  by.require(fault.action == Action::delay || fault.action == Action::duplicate,
             R"(goes only with "delay" and "duplicate")");
  bit.require(fault.action == Action::corrupt || fault.action == Action::duplicate,
              R"(goes only with "corrupt" and "duplicate")");
  for (const auto& [own, path] : paths) {
    if (!direction || own == chosen) path->script.push_back(fault);
  }
}

void declare_competitor(const Value& value, Competitor& competitor) {
  value.object(
      [&](Keys& keys) {
        keys.required("type", "An endless download by CUBIC, or datagrams at a steady rate.")
            .choice(competitor.type, {"tcp", "constant"});
        keys.usual("count", "How many such flows.").integer(competitor.count, 1, 64);
        keys.optional("rate", "Of each `constant` flow, counting IP and UDP headers.")
            .bit_rate(competitor.bits_per_second);
        declare_period(keys, competitor.period, false);
        check_period(keys, competitor.period);
      },
      "competitor");
  const bool is_constant = competitor.type == Competitor::Type::constant;
  const Value rate = value.member("rate");
  rate.require(is_constant, R"(goes only with "constant"; TCP finds its own)");
  if (value && is_constant && !rate) rate.fail(R"(is missing: a "constant" flow needs one)");
}

/// A list that takes the place of any that the paths had.
template <class Item>
void declare_list(const Value& value, const Paths& paths, std::vector<Item> Path::* list,
                  void (*declare)(const Value&, Item&)) {
  std::vector<Item> items;
  value.list(0, 16, [&](const Value& item) { declare(item, items.emplace_back()); });
  for (const auto& [direction, path] : paths) {
    if (value) path->*list = items;
  }
}

void declare_policer(const Value& value, const Paths& paths) {
  value.object(
      [&](Keys& keys) {
        Policer policer;
        keys.required("rate", "At which the bucket fills, counting IP and UDP headers.")
            .bit_rate(policer.bits_per_second);
        keys.required("burst", "The bytes that it holds. It starts full.")
            .integer(policer.burst, 68, 1 << 28);
        for (const auto& [direction, path] : paths) path->policer = policer;
      },
      "policer");
}

void declare_sharing(Keys& keys, const Paths& paths) {
  declare_policer(
      keys.optional("policer",
                    "A token bucket ahead of any bottleneck, which drops and never queues."),
      paths);
  const Value discipline =
      keys.usual("discipline", "The bottleneck's queue: drop-tail, or as in RFC 8290.");
  for (const auto& [direction, path] : paths) {
    if (discipline || direction == paths[0].first)
      discipline.choice(path->discipline, {"fifo", "fq_codel"});
  }
  declare_list(keys.optional("competing",
                             "Other flows in this direction's bottleneck. TCP's ACKs go the other "
                             "way."),
               paths, &Path::competing, declare_competitor);
}

void declare_paths(Keys& keys, const Paths& paths) {
  Patch patch;
  declare_patch(keys, patch);
  std::optional<Duration> trace_start;
  keys.optional("trace_start",
                "Where in its `trace` each run begins. By default the runs, and the clients, are "
                "spread over all of it.")
      .into(trace_start, [](const Value& value, Duration& start) { value.duration(start); });
  for (const auto& [direction, path] : paths) {
    patch.apply_to(path->usual);
    if (trace_start) path->trace_start = trace_start;
    if (!path->spells || !path->spells->is_a_profiles) continue;
    if (patch.loss) path->spells->patch.loss.reset();
    if (patch.delay) path->spells->patch.delay.reset();
  }
  declare_timeline(
      keys.optional(
          "timeline",
          "Other conditions for a while. Where entries overlap, the later in the list wins."),
      paths);
  declare_spells(
      keys.optional("spells", "Bad periods at random, drawn for each direction separately."),
      paths);
  declare_list(keys.optional("outages", "Times when nothing passes, in both directions at once."),
               paths, &Path::outages, declare_outage);
  declare_sharing(keys, paths);
  const Value script = keys.optional("script", "Exact faults, on top of the rest.");
  for (const auto& [direction, path] : paths) {
    if (script) path->script.clear();
  }
  script.list(0, 50'000, [&](const Value& item) {
    item.object([&](Keys& own) { declare_fault(own, paths); }, "fault");
  });
  for (const auto& [direction, path] : paths)
    std::ranges::stable_sort(path->script, {}, &ScriptedFault::datagram);
}

void declare_written(Keys& keys, BothWays<Path>& link) {
  declare_paths(keys, {{up, &link[up]}, {down, &link[down]}});
  keys.optional("up", "Overrides from the client to the server.")
      .object([&](Keys& own) { declare_paths(own, {{up, &link[up]}}); }, "direction");
  keys.optional("down", "Overrides from the server to the client.")
      .object([&](Keys& own) { declare_paths(own, {{down, &link[down]}}); }, "direction");
}

void lay_over(Json written, Reading& reading, BothWays<Path>& link) {
  written.erase("profile");
  Value::to_read(written, reading, "link").object([&](Keys& keys) { declare_written(keys, link); });
}

void declare_profile(const Value& value, BothWays<Path>& link, const Json* shared) {
  std::vector<std::string> names;
  for (const Profile& profile : profiles()) names.emplace_back(profile.name);
  std::size_t chosen = 0;
  value.choice(chosen, names);
  if (!value) return;
  lay_over(Json::parse(profiles()[chosen].link), value.reading(), link = {});
  for (Path& path : link) {
    if (path.spells) path.spells->is_a_profiles = true;
  }
  if (shared != nullptr) lay_over(*shared, value.reading(), link);
}

}  // namespace

void declare_bytes_or_unlimited(const Value& value, std::size_t& bytes, std::int64_t least) {
  if (value && !value.is_word() && !value.json().is_number()) {
    value.fail(quote(value.json()) +
               " is not a number of bytes, with no quotes or unit; 100 ms at 1Mbit/s is 12500");
  }
  if (value.describing() || !value.is_word()) value.integer(bytes, least, 1L << 30);
  if (!value.is_word()) return;
  value.choice(bytes = 0, {"unlimited"});
  bytes = unlimited_queue;
}

void declare_queue(Keys& keys, std::optional<std::size_t>& queue) {
  keys.optional("queue",
                "The bytes that may wait in the bottleneck. By default 100 ms at its rate, and at "
                "least two packets. `unlimited` is Mahimahi's default.")
      .into(queue, [](const Value& value, std::size_t& bytes) {
        declare_bytes_or_unlimited(value, bytes, 68);
      });
}

void declare_period(Keys& keys, Period& period, bool needs_start) {
  (needs_start ? keys.required("at", "When it starts.") : keys.usual("at", "When it starts."))
      .duration(period.at);
  keys.optional("for", "How long it lasts. Without this, to the end of the drain.")
      .duration(period.length, 1us);
  keys.optional("every", "Starts it again at this interval.").duration(period.every, 1ms);
}

void check_period(const Keys& keys, const Period& period) {
  keys.finish();
  keys.whole().member("every").require(period.length < period.every,
                                       "needs a \"for\" that is shorter");
}

void declare_link(const Value& value, BothWays<Path>& link, const Json* shared) {
  value.object(
      [&](Keys& keys) {
        declare_profile(keys.optional("profile",
                                      "A named network. Any key that is written out beats its own. "
                                      "`squall list` says which are measured."),
                        link, shared);
        declare_written(keys, link);
      },
      "link");
}

}  // namespace squall::sim

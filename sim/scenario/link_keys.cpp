#include "squall/sim/scenario/link_keys.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

constexpr std::size_t max_trace_mib = 64;

void declare_loss(const Value& value, Loss& loss) {
  if (value.describing() || !value.is_object()) value.share(loss.when_good);
  const bool is_chain =
      value.member("p") || value.member("r") || value.member("bad") || value.member("good");
  if (value.is_object() && !is_chain) {
    value.object(
        [&](Keys& keys) {
          double share = 0;
          double burst = 0;
          keys.required("share", "The share of datagrams lost.").share(share);
          const Value bursty = keys.optional(
              "burst",
              "The mean length of a burst, in datagrams. Without it, losses are independent.");
          bursty.number(burst, 1, 1e6);
          bursty.require(
              share == 1 || share * (burst + 1) <= burst,
              "is too short for so high a share: it must be at least share / (1 - share)");
          loss = burst == 0 || share == 1
                     ? Loss{.when_good = share}
                     : Loss{.to_bad = share / (burst * (1 - share)), .to_good = 1 / burst};
        },
        "burst_loss");
  }
  if (value.describing() || is_chain) {
    value.object(
        [&](Keys& keys) {
          loss = {};
          keys.required("p",
                        "The chance, for each datagram, of going from the good state to the bad.")
              .share(loss.to_bad);
          loss.to_good = 1 - loss.to_bad;
          keys.optional("r", "The chance of going back. By default 1 - p, as in netem.")
              .share(loss.to_good);
          keys.usual("bad", "The share lost in the bad state.").share(loss.when_bad);
          keys.usual("good", "The share lost in the good state.").share(loss.when_good);
        },
        "gilbert_elliott");
  }
}

void declare_capacity(Keys& keys, std::optional<Capacity>& capacity) {
  const Value rate = keys.optional("rate", "A bottleneck's rate, counting IP and UDP headers.");
  rate.into(capacity,
            [](const Value& value, Capacity& fixed) { value.bit_rate(fixed.bits_per_second); });
  const Value trace = keys.optional("trace",
                                    "A Mahimahi file that gives the bottleneck's capacity instead. "
                                    "It starts at time 0 and loops.");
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
  keys.optional("loss", "The share lost: independently, in bursts, or by a Gilbert-Elliott chain.")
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

void declare_paths(Keys& keys, const Paths& paths) {
  Patch patch;
  declare_patch(keys, patch);
  for (const auto& [direction, path] : paths) patch.apply_to(path->usual);
  declare_timeline(
      keys.optional(
          "timeline",
          "Other conditions for a while. Where entries overlap, the later in the list wins."),
      paths);
  declare_spells(
      keys.optional("spells", "Bad periods at random, drawn for each direction separately."),
      paths);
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

void declare_profile(const Value& value, BothWays<Path>& link) {
  std::vector<std::string> names;
  for (const Profile& profile : profiles()) names.emplace_back(profile.name);
  std::size_t chosen = 0;
  value.choice(chosen, names);
  if (!value) return;
  Json keys = Json::parse(profiles()[chosen].link);
  declare_link(Value::to_read(keys, value.reading()), link);
}

/// Whether any of the path's states passes `test`, given its queue and its capacity.
bool ever(const Path& path, auto test) {
  const auto in_patch = [&](const Patch& patch) {
    return test(patch.queue, patch.capacity.value_or(Capacity()));
  };
  return test(path.usual.queue, path.usual.capacity) ||
         std::ranges::any_of(path.timeline, in_patch, &Phase::patch) ||
         (path.spells && in_patch(path.spells->patch));
}

}  // namespace

void declare_delay(const Value& value, Delay& delay) {
  if (value.describing() || !value.is_object()) {
    value.duration(delay.min, 0ns, Delay::longest);
    delay.max = delay.min;
  }
  if (!value.is_object()) return;
  value.object(
      [&](Keys& keys) {
        keys.required("min", "The least delay.").duration(delay.min, 0ns, Delay::longest);
        const Value max = keys.optional("max", "Makes the delay uniform, up to this.");
        max.duration(delay.max, 0ns, Delay::longest);
        const Value mean =
            keys.optional("mean", "Makes it long-tailed, with this mean. The tail is cut at 60s.");
        mean.duration(delay.mean, 0ns, Delay::longest);
        std::size_t tail = 0;
        const Value distribution = keys.usual(
            "distribution",
            "The tail. Pareto's shape is mean / (mean - min); the lognormal's sigma is 1.");
        distribution.choice(tail, {"exponential", "pareto", "lognormal"});
        keys.finish();
        if (mean) delay.shape = static_cast<Delay::Shape>(tail + 1);
        value.require(static_cast<bool>(max) != static_cast<bool>(mean),
                      R"(needs either "max", for a uniform delay, or "mean", for a long tail)");
        max.require(delay.max >= delay.min, "is less than \"min\"");
        mean.require(delay.mean >= delay.min, "is less than \"min\"");
        distribution.require(!max, R"(goes with "mean", not with "max")");
        distribution.require(delay.shape != Delay::Shape::pareto || delay.min > 0ns,
                             "a Pareto delay needs a \"min\" above 0");
      },
      "delay");
}

void declare_queue(Keys& keys, std::optional<std::size_t>& queue) {
  keys.optional("queue",
                "The bottleneck's drop-tail queue, in bytes. By default 100 ms at its rate, and at "
                "least two packets.")
      .into(queue,
            [](const Value& value, std::size_t& bytes) { value.integer(bytes, 68, 1L << 30); });
}

void declare_period(Keys& keys, Period& period) {
  keys.required("at", "When it starts.").duration(period.at);
  keys.optional("for", "How long it lasts. Without this, to the end of the drain.")
      .duration(period.length, 1us);
  keys.optional("every", "Starts it again at this interval.").duration(period.every, 1ms);
}

void check_period(const Keys& keys, const Period& period) {
  keys.finish();
  keys.whole().member("every").require(period.length < period.every,
                                       "needs a \"for\" that is shorter");
}

void declare_link(const Value& value, BothWays<Path>& link) {
  value.object(
      [&](Keys& keys) {
        declare_profile(keys.optional("profile",
                                      "A named network, which the other keys adjust. Illustrative, "
                                      "not measured: see `squall list`."),
                        link);
        declare_paths(keys, {{up, &link[up]}, {down, &link[down]}});
        keys.optional("up", "Overrides from the client to the server.")
            .object([&](Keys& own) { declare_paths(own, {{up, &link[up]}}); }, "direction");
        keys.optional("down", "Overrides from the server to the client.")
            .object([&](Keys& own) { declare_paths(own, {{down, &link[down]}}); }, "direction");
      },
      "link");
  const auto either_way = [&](auto test) { return ever(link[up], test) || ever(link[down], test); };
  const bool queued =
      either_way([](const auto& queue, const Capacity&) { return queue.has_value(); });
  if (value && queued &&
      !either_way([](const auto&, const Capacity& capacity) { return capacity.limited(); })) {
    value.member("queue").fail(R"(does nothing without a "rate" or a "trace")");
  }
}

}  // namespace squall::sim

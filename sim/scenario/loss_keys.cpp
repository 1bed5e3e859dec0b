#include "squall/sim/scenario/loss_keys.hpp"

#include <nlohmann/json.hpp>

namespace squall::sim {
namespace {

void declare_bursts(Keys& keys, Loss& loss) {
  double share = 0;
  double burst = 0;
  Duration length{};
  keys.required("share", "The share lost. Alone, it makes losses independent.").share(share);
  const Value lasting = keys.optional(
      "lasting", "Makes it blackouts that cover that share of the time, with this mean length.");
  lasting.duration(length, 100us, 1h);
  const Value bursty = keys.optional(
      "burst",
      "Makes it bursts of this mean number of datagrams, as in netem, however long those take.");
  if (bursty && bursty.json().is_string() && bursty.json().get<std::string>().ends_with('s'))
    bursty.fail(R"(counts datagrams; for a time, write "lasting")");
  bursty.number(burst, 1, 1e6);
  bursty.require(!lasting, R"(cannot be given together with "lasting")");
  bursty.require(share == 1 || share * (burst + 1) <= burst,
                 "is too short for so high a share: it must be at least share / (1 - share)");
  if (share == 1 || (!lasting && !bursty)) {
    loss = {.when_good = share};
  } else if (lasting) {
    loss = {.blackouts = {share, length}};
  } else {
    loss = {.to_bad = share / (burst * (1 - share)), .to_good = 1 / burst};
  }
}

void declare_chain(Keys& keys, Loss& loss) {
  loss = {};
  keys.required("p", "The chance, for each datagram, of going from the good state to the bad.")
      .share(loss.to_bad);
  loss.to_good = 1 - loss.to_bad;
  keys.optional("r", "The chance of going back. By default 1 - p, as in netem.")
      .share(loss.to_good);
  keys.usual("bad", "The share lost in the bad state.").share(loss.when_bad);
  keys.usual("good", "The share lost in the good state.").share(loss.when_good);
}

}  // namespace

void declare_loss(const Value& value, Loss& loss) {
  if (value.describing() || !value.is_object()) value.share(loss.when_good);
  const bool is_chain =
      value.member("p") || value.member("r") || value.member("bad") || value.member("good");
  if (value.is_object() && !is_chain)
    value.object([&](Keys& keys) { declare_bursts(keys, loss); }, "burst_loss");
  if (value.describing() || is_chain)
    value.object([&](Keys& keys) { declare_chain(keys, loss); }, "gilbert_elliott");
}

void declare_outage(const Value& value, Outage& outage) {
  value.object(
      [&](Keys& keys) {
        keys.required("for", "How long each lasts.").duration(outage.length, 1ms);
        keys.required("about_every",
                      "One begins in each such period from time 0, at a random place in it.")
            .duration(outage.about_every, 10ms, 30 * longest_duration);
        keys.usual("datagrams", "Whether they are lost, or wait for its end, for 60s at most.")
            .choice(outage.holds, {"dropped", "held"});
      },
      "outage");
  value.member("for").require(outage.length < outage.about_every,
                              R"(must be shorter than "about_every")");
  value.member("for").require(!outage.holds || outage.length <= Delay::longest,
                              "is more than the 60s for which a datagram can be held");
}

}  // namespace squall::sim

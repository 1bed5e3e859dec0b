#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/properties/check_test.hpp"
#include "squall/reports/result/series.hpp"
#include "squall/sim/experiments/batch/run.hpp"

// How a scenario is written down must not change its answer. Each generated one is reordered,
// renamed, split and stretched, and every flow and group must fare as before, but for luck.
namespace squall::properties {
namespace {

using sim::Json;

Json one_of(std::vector<std::string> choices) {
  return Json::parse(*rc::gen::elementOf(std::move(choices)));
}

Json any_link() {
  return one_of({
      R"({})",
      R"({"profile": "poor-wifi"})",
      R"({"profile": "weak-5g"})",
      R"({"delay": {"min": "10ms", "mean": "45ms"}})",
      R"({"delay": {"min": "10ms", "max": "90ms", "varies_over": "20s"}})",
      R"({"loss": {"share": "20%", "burst": 200}})",
      R"({"loss": {"share": "20%", "lasting": "10s"}})",
      R"({"spells": {"mean_gap": "40s", "mean_length": "20s", "delay": "70ms"}})",
      R"({"outages": [{"for": "2s", "about_every": "15s"}, {"for": "300ms", "about_every": "4s"}]})",
  });
}

Json any_flow(const char* name) {
  Json flow = one_of({
      R"({"from": "server", "rate": 10, "size": 900, "broadcast": true})",
      R"({"from": "server", "rate": 20, "size": 300})",
      R"({"from": "server", "rate": 3, "burst": 3, "size": 500, "arrival": "poisson"})",
      R"({"rate": 20, "size": 200, "arrival": "tick"})",
      R"({"rate": 0.4, "size": 100})",
  });
  flow.update({{"name", name}, {"reliability", "unreliable"}});
  return flow;
}

Json any_scenario(const Json& transport) {
  const Json shared_link = any_link();
  const auto group = [&](const char* name) {
    return Json{{"name", name},
                {"count", *between(2, 5)},
                {"link", *rc::gen::arbitrary<bool>() ? shared_link : any_link()}};
  };
  return {
      {"duration", "2s"},
      {"drain", "1s"},
      {"runs", 64},
      {"seed", *between(1, 1'000'000)},
      {"deadlines", {"30ms", "60ms"}},
      {"transports", {transport}},
      {"server", one_of({R"({})", R"({"egress": {"rate": "2Mbit/s", "queue": 5000}})",
                         R"({"tick": "50ms", "egress": {"rate": "2Mbit/s"}})",
                         R"({"tick": "50ms", "reads": "each_tick", "socket_buffer": 900})",
                         R"({"tick": "50ms", "instances": 2, "egress": {"rate": "2Mbit/s"}})"})},
      {"clients", {group("near"), group("far")}},
      {"traffic", {any_flow("one"), any_flow("other")}}};
}

reports::Cell cell_of(const Json& scenario) {
  return run_study(sim::read_study(scenario)).cells.at(0);
}

void reverse(Json& list) { std::ranges::reverse(list.get_ref<Json::array_t&>()); }

/// `renamed` gives the names that parts have in `changed`.
void check_same_answer(const reports::Cell& before, const Json& changed,
                       const std::map<std::string, std::string>& renamed = {}) {
  // Far beyond the 95% margin, as thousands of figures are compared.
  constexpr double margins = 2.5;
  constexpr double visible = 0.01;
  const reports::Cell after = cell_of(changed);
  const std::vector<reports::Part> parts = reports::Part::within(after);
  for (const reports::Part& part : reports::Part::within(before)) {
    const std::string name = renamed.contains(part.name()) ? renamed.at(part.name()) : part.name();
    const auto twin = std::ranges::find(parts, name, &reports::Part::name);
    RC_ASSERT(twin != parts.end());
    for (std::size_t deadline = 0; deadline < part.traffic().within.size(); ++deadline) {
      const auto was = reports::Series::within(part, deadline);
      const auto is = reports::Series::within(*twin, deadline);
      const double noise = margin_between(was.moments, is.moments).value_or(0);
      if (std::abs(was.moments.mean - is.moments.mean) > visible + margins * noise)
        RC_FAIL(fmt::format("{} went from {:.3f} to {:.3f} in\n{}", name, was.moments.mean,
                            is.moments.mean, changed.dump()));
    }
  }
}

Json any_transport() {
  return one_of({R"({"type": "udp"})", R"({"type": "kcp", "preset": "turbo"})",
                 R"({"type": "kcp", "preset": "turbo", "session": true})", R"({"type": "mercury"})",
                 R"({"type": "enet"})", R"({"type": "tcp"})"});
}

TEST(Layout, TheOrderOfGroupsTheirSplittingAndTheNamesOfFlowsChangeNothingButLuck) {
  check_property(8, 100, [] {
    const Json scenario = any_scenario(any_transport());
    const reports::Cell before = cell_of(scenario);

    Json reordered = scenario;
    reverse(reordered["clients"]);
    for (Json& group : reordered["clients"]) {
      if (group["link"].contains("outages")) reverse(group["link"]["outages"]);
    }
    reordered["traffic"][0]["name"] = "last";
    check_same_answer(before, reordered, {{"flow one", "flow last"}});

    Json split = scenario;
    Json rest = split["clients"][0];
    rest.update({{"name", "rest"}, {"count", rest["count"].get<int>() - 1}});
    split["clients"][0]["count"] = 1;
    split["clients"].push_back(rest);
    check_same_answer(before, split);
  });
}

// A transport learns as it goes, so only bare datagrams must fare alike in a run of any length.
TEST(Layout, AFewLongRunsGiveWhatManyShortOnesDo) {
  check_property(8, 100, [] {
    const Json scenario = any_scenario({{"type", "udp"}});
    Json stretched = scenario;
    stretched.update({{"duration", "30s"}, {"runs", 24}});
    check_same_answer(cell_of(scenario), stretched);
  });
}

TEST(Layout, TheOrderAndNamesOfTransportsAndTheNamesOfGroupsChangeNoByte) {
  check_property(8, 100, [] {
    Json scenario = any_scenario(any_transport());
    scenario["runs"] = 2;
    const std::uint64_t digest = cell_of(scenario).tally.digest;
    scenario["transports"][0]["name"] = "renamed";
    scenario["transports"].push_back({{"name", "rival"}, {"type", "udp"}});
    reverse(scenario["transports"]);
    scenario["clients"][0]["name"] = "zebra";
    RC_ASSERT(run_study(sim::read_study(scenario)).cells.at(1).tally.digest == digest);
  });
}

}  // namespace
}  // namespace squall::properties

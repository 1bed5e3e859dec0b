#include "squall/sim/transports/transport_type.hpp"

#include <fmt/format.h>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(TransportTypes, MessagesOfferEachOfThem) {
  for (const TransportType& type : transport_types())
    EXPECT_THAT(objection_to(R"("transports": [{}])"), HasSubstr(quote(type.name)));
  EXPECT_THAT(objection_to(R"("events": [{"at": "1s", "do": "reconnect"}])"),
              testing::AllOf(HasSubstr(", or enet"), HasSubstr(", or quic")));
}

SearchSpace search_space_of(const std::string& transport) {
  return study_with(R"("transports": [)" + transport + "]").cells[0].protocol().search;
}

TEST(TransportTypes, EveryValueOnAKeyIsOneThatTheKeyTakes) {
  std::size_t checked = 0;
  for (const std::string transport :
       {R"({"type": "kcp"})", R"({"type": "kcp", "session": true})", R"({"type": "mercury"})",
        R"({"type": "tcp"})", R"({"type": "enet"})", R"({"type": "quic"})"}) {
    for (auto [path, edges, choices, more, remedy] : search_space_of(transport).options) {
      EXPECT_TRUE(!remedy.empty() || (choices.empty() && more.empty())) << path;
      choices.insert(choices.end(), more.begin(), more.end());
      for (const std::string& edge : edges) choices.push_back({edge});
      // These go only with some other options, and a search passes over them elsewhere.
      if (path == "fec" || path == "stream" || path == "channels" || path == "mtu") continue;
      for (const auto& [value, along] : choices) {
        std::vector<std::string> settings{fmt::format("transports.{}={}", path, value)};
        for (const auto& [key, json] : along)
          settings.push_back(fmt::format("transports.{}={}", key, json));
        EXPECT_NO_THROW(study_with(R"("transports": [)" + transport + "]", settings))
            << settings[0];
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 200);
}

TEST(TransportTypes, AKeysValuesFollowTheOtherOptions) {
  const auto edges_of = [](const std::string& transport, const std::string& path) {
    std::size_t count = 0;
    for (const KeyValues& option : search_space_of(transport).options)
      count += option.path == path ? option.edges.size() : 0;
    return count;
  };
  EXPECT_EQ(edges_of(R"({"type": "mercury", "client": {"window": 8}})", "window"), 6);
  EXPECT_EQ(edges_of(R"({"type": "mercury", "client": {"window": 8}})", "client.window"), 0);
  EXPECT_EQ(edges_of(R"({"type": "mercury", "server": {"version": "14.4.1"}})", "window"), 0);
}

TEST(TransportTypes, AMistakeIsAnsweredWithWhatWasMeant) {
  for (const auto& [keys, hint] : std::vector<std::pair<std::string, std::string>>{
           {R"("transports": [{"type": "KCP2k"}])", R"(the type "kcp" with "preset": "kcp2k")"},
           {R"("transports": [{"type": "kcp", "version": "kcp-go", "fec": "10+3"}])",
            R"({"data": 10)"},
           {R"("link": {"rate": "256kbps"})", R"("256kbit/s")"},
           {R"("link": {"loss": {"share": 0.1, "burst": "100ms"}})", R"(write "lasting")"},
           {R"("expect": [{"metric": "within.50ms", "min": 1}])", R"("within.50ms.share"?)"}})
    EXPECT_THAT(objection_to(keys), HasSubstr(hint));
}

}  // namespace
}  // namespace squall::sim

#include "squall/sim/transports/transport_type.hpp"

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Adds a row to the table for the length of a test.
class WithANewType : public testing::Test {
 protected:
  void SetUp() override {
    const auto declare = [](Keys& /*keys*/, const Ticks& /*ticks*/,
                            Protocol& /*protocol*/) -> Builder {
      return [](std::size_t overhead, Protocol& built) {
        built.guidance.calls = "overhead " + std::to_string(overhead);
        built.commands = {Command::Kind::reconnect};
      };
    };
    std::vector<TransportType> types = usual_;
    types.push_back({.name = "pigeon",
                     .declare = declare,
                     .commands = {{Command::Kind::reconnect, "reconnect", "a pigeon"}}});
    register_transport_types(types);
  }
  void TearDown() override { register_transport_types(usual_); }

 private:
  std::vector<TransportType> usual_ = transport_types();
};

TEST_F(WithANewType, MessagesOfferIt) {
  EXPECT_THAT(objection_to(R"("transports": [{}])"), HasSubstr(R"( and "pigeon")"));
  EXPECT_THAT(objection_to(R"("events": [{"at": "1s", "do": "reconnect"}])"),
              HasSubstr(", or a pigeon"));
}

TEST_F(WithANewType, ItHasFiltersWithoutDeclaringThem) {
  const Study study = study_with(R"("transports": [{"type": "pigeon", "checksum": "crc32c"}])");
  EXPECT_EQ(study.cells[0].protocol().guidance.calls, "overhead 4");
}

TEST_F(WithANewType, ItMayShareACommand) {
  const Study study = study_with(
      R"("transports": [{"type": "pigeon"}], "events": [{"at": "1s", "do": "reconnect"}])");
  EXPECT_TRUE(study.first().events.at(0).effects.ends_session);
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

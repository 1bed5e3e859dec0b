#include "squall/sim/scenario/link_keys.hpp"

namespace squall::sim {

std::span<const Profile> profiles() {
  static constexpr std::array<Profile, 7> all{{
      {"lan", R"({"delay": {"min": "0.2ms", "max": "0.5ms"}, "rate": "1Gbit/s"})"},
      {"broadband",
       R"({"delay": {"min": "10ms", "mean": "12ms"}, "loss": "0.1%", "down": {"rate": "100Mbit/s"}, "up": {"rate": "20Mbit/s"}})"},
      {"wifi",
       R"({"delay": {"min": "12ms", "mean": "17ms", "distribution": "lognormal"}, "loss": {"share": "0.5%", "burst": 2}, "rate": "50Mbit/s"})"},
      {"poor-wifi",
       R"({"delay": {"min": "15ms", "mean": "28ms", "distribution": "lognormal"}, "loss": {"share": "3%", "burst": 3}, "rate": "5Mbit/s", "spells": {"mean_gap": "15s", "mean_length": "1s", "loss": "20%", "delay": {"min": "40ms", "mean": "100ms"}}})"},
      {"4g",
       R"({"delay": {"min": "22ms", "mean": "32ms", "distribution": "lognormal"}, "loss": "0.5%", "down": {"rate": "20Mbit/s"}, "up": {"rate": "5Mbit/s"}, "spells": {"mean_gap": "30s", "mean_length": "500ms", "loss": "5%", "delay": {"min": "60ms", "mean": "100ms"}}})"},
      {"poor-mobile",
       R"({"delay": {"min": "50ms", "mean": "85ms", "distribution": "lognormal"}, "loss": {"share": "5%", "burst": 3}, "down": {"rate": "1.5Mbit/s"}, "up": {"rate": "500kbit/s"}, "spells": {"mean_gap": "15s", "mean_length": "2s", "loss": "25%", "delay": {"min": "120ms", "mean": "250ms"}}})"},
      {"intercontinental",
       R"({"delay": {"min": "75ms", "mean": "79ms"}, "loss": "0.5%", "rate": "50Mbit/s"})"},
  }};
  return all;
}

}  // namespace squall::sim

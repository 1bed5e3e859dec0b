#include "squall/sim/scenario/profiles.hpp"

#include <array>

namespace squall::sim {
namespace {

constexpr std::array<Profile, 7> illustrative_profiles{{
    {"lan",
     R"({"delay": {"min": "0.2ms", "max": "0.5ms", "varies_over": "10ms"}, "rate": "1Gbit/s"})"},
    {"broadband",
     R"({"delay": {"min": "10ms", "mean": "12ms", "varies_over": "50ms"}, "loss": "0.1%",
        "down": {"rate": "100Mbit/s"}, "up": {"rate": "20Mbit/s"}})"},
    {"wifi",
     R"({"delay": {"min": "12ms", "mean": "17ms", "distribution": "lognormal", "varies_over": "50ms"},
        "loss": {"share": "0.5%", "lasting": "30ms"}, "rate": "50Mbit/s"})"},
    {"poor-wifi",
     R"({"delay": {"min": "15ms", "mean": "28ms", "distribution": "lognormal", "varies_over": "50ms"},
        "loss": {"share": "3%", "lasting": "60ms"}, "rate": "5Mbit/s",
        "spells": {"mean_gap": "15s", "mean_length": "1s", "loss": {"share": "20%", "lasting": "60ms"},
                   "delay": {"min": "40ms", "mean": "100ms", "varies_over": "100ms"}}})"},
    {"4g",
     R"({"delay": {"min": "22ms", "mean": "32ms", "distribution": "lognormal", "varies_over": "100ms"},
        "loss": "0.5%", "down": {"rate": "20Mbit/s"}, "up": {"rate": "5Mbit/s"},
        "spells": {"mean_gap": "30s", "mean_length": "500ms", "loss": "5%",
                   "delay": {"min": "60ms", "mean": "100ms", "varies_over": "100ms"}}})"},
    {"poor-mobile",
     R"({"delay": {"min": "50ms", "mean": "85ms", "distribution": "lognormal", "varies_over": "200ms"},
        "loss": {"share": "5%", "lasting": "100ms"}, "down": {"rate": "1.5Mbit/s"}, "up": {"rate": "500kbit/s"},
        "spells": {"mean_gap": "15s", "mean_length": "2s", "loss": {"share": "25%", "lasting": "100ms"},
                   "delay": {"min": "120ms", "mean": "250ms", "varies_over": "200ms"}}})"},
    {"intercontinental",
     R"({"delay": {"min": "75ms", "mean": "79ms", "varies_over": "100ms"}, "loss": "0.5%",
        "rate": "50Mbit/s"})"},
}};

}  // namespace

const std::vector<Profile>& profiles() {
  static const std::vector<Profile> all = [] {
    std::vector<Profile> both(illustrative_profiles.begin(), illustrative_profiles.end());
    both.insert(both.end(), measured_profiles().begin(), measured_profiles().end());
    return both;
  }();
  return all;
}

}  // namespace squall::sim

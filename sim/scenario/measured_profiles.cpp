// Written by scripts/fit-profiles. Each link is what `squall fit` makes of a published log.
#include <array>

#include "squall/sim/scenario/profiles.hpp"

namespace squall::sim {

std::span<const Profile> measured_profiles() {
  static constexpr std::array<Profile, 7> all{{
      {"starlink",
       R"({"delay": {"min": "7.9ms", "p10": "10ms", "p25": "12.3ms", "p50": "16ms", )"
       R"("p75": "20.9ms", "p90": "31ms", "p95": "65.9ms", "p99": "99.8ms", "p999": "183ms", )"
       R"("max": "369ms", "varies_over": "140ms"}, "loss": "0.448%", "outages": [{"for": "44s", )"
       R"("about_every": "900s"}, {"for": "19s", "about_every": "300s"}, {"for": "3.93s", )"
       R"("about_every": "900s"}, {"for": "1.44s", "about_every": "113s"}, {"for": "731ms", )"
       R"("about_every": "180s"}, {"for": "350ms", "about_every": "40.9s"}, {"for": "184ms", )"
       R"("about_every": "113s"}, {"for": "445ms", "about_every": "180s", "datagrams": "held"}, )"
       R"({"for": "357ms", "about_every": "100s", "datagrams": "held"}]})",
       R"(Starlink, with long outages. Measured 2025-05-29 by Jinwei Zhao, )"
       R"(github.com/clarkzjw/LEOViz, GPL-3.0)"},
      {"starlink-calm",
       R"({"delay": {"min": "7.65ms", "p10": "8.06ms", "p25": "8.75ms", "p50": "11.9ms", )"
       R"("p75": "14.3ms", "p90": "18.8ms", "p95": "24.8ms", "p99": "35.1ms", "p999": "50.2ms", )"
       R"("max": "96.5ms", "varies_over": "13ms"}, "loss": "0.0899%"})",
       R"(Starlink, in a good minute. Measured 2025-04-15 by Jinwei Zhao, )"
       R"(github.com/clarkzjw/LEOViz, GPL-3.0)"},
      {"long-path",
       R"({"delay": {"min": "29.6ms", "p10": "32.6ms", "p25": "38.4ms", "p50": "51.8ms", )"
       R"("p75": "67.8ms", "p90": "107ms", "p95": "134ms", "p99": "153ms", "p999": "217ms", )"
       R"("max": "320ms", "varies_over": "23s"}, "loss": "0.22%", "outages": [{"for": "709ms", )"
       R"("about_every": "9190s"}, {"for": "454ms", "about_every": "2300s"}]})",
       R"(Starlink by laser links to Lagos. Measured 2023-09-12 by Jinwei Zhao and Jianping Pan, )"
       R"(MMSys 2024, github.com/clarkzjw/mmsys24-starlink-livestreaming-data, CC-BY-SA-4.0)"},
      {"cellular-car",
       R"({"delay": {"min": "11.1ms", "p10": "15.9ms", "p25": "20.8ms", "p50": "25.5ms", )"
       R"("p75": "29.1ms", "p90": "37ms", "p95": "53ms", "p99": "118ms", "p999": "247ms", )"
       R"("max": "1.25s", "varies_over": "270ms"}, "loss": "0.173%", "outages": [{"for": "2.48s", )"
       R"("about_every": "933s"}, {"for": "1.04s", "about_every": "622s"}, {"for": "576ms", )"
       R"("about_every": "622s"}, {"for": "375ms", "about_every": "373s"}, {"for": "1.74s", )"
       R"("about_every": "1870s", "datagrams": "held"}, {"for": "1.19s", "about_every": "622s", )"
       R"("datagrams": "held"}, {"for": "809ms", "about_every": "373s", "datagrams": "held"}]})",
       R"(T-Mobile LTE and 5G, from a car. Measured 2023-08-06 by NUWiNS group, )"
       R"(Northeastern University, PAM 2025, github.com/NUWiNS/pam2025-multi-carrier-dataset, )"
       R"(CC0-1.0)"},
      {"city-5g",
       R"({"delay": {"min": "6ms", "p10": "6.34ms", "p25": "6.76ms", "p50": "7.47ms", )"
       R"("p75": "9.43ms", "p90": "10.8ms", "p95": "11.7ms", "p99": "13.9ms", "p999": "20.4ms", )"
       R"("max": "66.7ms", "varies_over": "26ms"}, "outages": [{"for": "276ms", )"
       R"("about_every": "63.3s", "datagrams": "held"}]})",
       R"(Public 5G, from a car in town; loss not recorded. Measured 2024-07-15 by X. Zhang, L. )"
       R"(Xiong, P. Zhang, H. Feng, J. Huang, X. Wang and M. Tian, doi:10.5281/zenodo.17475688, )"
       R"(CC-BY-4.0)"},
      {"weak-5g",
       R"({"delay": {"min": "7.5ms", "p10": "8.32ms", "p25": "9.38ms", "p50": "11.2ms", )"
       R"("p75": "14.4ms", "p90": "24ms", "p95": "31ms", "p99": "711ms", "max": "1.18s", )"
       R"("varies_over": "150ms"}, "outages": [{"for": "12.1s", "about_every": "128s", )"
       R"("datagrams": "held"}, {"for": "1.13s", "about_every": "64s", "datagrams": "held"}, )"
       R"({"for": "735ms", "about_every": "18.3s", "datagrams": "held"}, {"for": "509ms", )"
       R"("about_every": "21.3s", "datagrams": "held"}, {"for": "382ms", "about_every": "9.14s", )"
       R"("datagrams": "held"}]})",
       R"(Private 5G with a weak signal; loss not recorded. Measured 2024-08-09 by X. Zhang, L. )"
       R"(Xiong, P. Zhang, H. Feng, J. Huang, X. Wang and M. Tian, doi:10.5281/zenodo.17475688, )"
       R"(CC-BY-4.0)"},
      {"broadband-measured",
       R"({"delay": {"min": "4.34ms", "p10": "4.54ms", "p25": "4.71ms", "p50": "4.83ms", )"
       R"("p75": "4.93ms", "p90": "5.02ms", "p95": "5.18ms", "p99": "8.47ms", "p999": "28.6ms", )"
       R"("max": "55.3ms", "varies_over": "970ms"}, "outages": [{"for": "2s", )"
       R"("about_every": "8940s"}]})",
       R"(Broadband; the access type is presumed. Measured 2025-03-01 by Alex Lewis, )"
       R"(github.com/Lexer747/acci-ping, GPL-2.0)"},
  }};
  return all;
}

}  // namespace squall::sim

#include "squall/sim/engine/trace/transcript.hpp"

#include <fmt/format.h>

#include "squall/reports/result/last_words.hpp"

namespace squall::sim {

Observer write_transcript(Transcript& transcript, std::uint32_t clients) {
  transcript.files["server.log"];
  for (std::uint32_t client = 0; client < clients; ++client)
    transcript.files[fmt::format("client{}.log", client)];
  return [&transcript](const Happening& happening) {
    using enum Happening::Kind;
    if (happening.kind != printed && happening.kind != violation && happening.kind != core_dumped)
      return;
    const std::string name =
        happening.direction == up ? fmt::format("client{}", happening.client) : "server";
    std::string_view text = happening.text();
    if (happening.kind == core_dumped) {
      transcript.dumped_program = text.substr(0, text.find('\0'));
      transcript.files[name + ".core"] = text.substr(transcript.dumped_program.size() + 1);
      return;
    }
    if (happening.kind == violation) text = text.substr(0, reports::find_last_words(text));
    transcript.files[name + ".log"] +=
        fmt::format("{:12.3f} ms  {}{}\n", static_cast<double>(happening.time.count()) / 1e6,
                    happening.kind == violation ? "** BROKEN " : "", text);
  };
}

}  // namespace squall::sim

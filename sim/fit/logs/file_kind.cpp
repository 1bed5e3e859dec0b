#include "squall/sim/fit/logs/file_kind.hpp"

#include <array>

#include "squall/sim/fit/logs/log_text.hpp"
#include "squall/sim/fit/logs/read_log.hpp"

namespace squall::sim {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  std::string_view looks_like;
  FileKind::Kind kind = FileKind::other;
};

constexpr auto file_signatures = std::to_array<Signature>({
    {"\xD4\xC3\xB2\xA1", "a pcap capture", FileKind::capture},
    {"\xA1\xB2\xC3\xD4", "a pcap capture", FileKind::capture},
    {"\x4D\x3C\xB2\xA1", "a pcap capture", FileKind::capture},
    {"\xA1\xB2\x3C\x4D", "a pcap capture", FileKind::capture},
    {"\x34\xCD\xB2\xA1", "a pcap capture", FileKind::capture},
    {"\xA1\xB2\xCD\x34", "a pcap capture", FileKind::capture},
    {"\n\r\r\n", "a pcapng capture", FileKind::capture},
    {"GMBU", "a Network Monitor capture; save it as pcapng first"},
    {"snoop\0"sv, "a snoop capture; save it as pcapng first"},
    {"\x1F\x8B", "gzip-compressed data; unpack it first"},
    {"\xFD\x37zXZ", "xz-compressed data; unpack it first"},
    {"\x28\xB5\x2F\xFD", "zstd-compressed data; unpack it first"},
    {"\x04\x22\x4D\x18", "LZ4-compressed data; unpack it first"},
    {"BZh", "bzip2-compressed data; unpack it first"},
    {"7z\xBC\xAF", "a 7-Zip archive; unpack it first"},
    {"Rar!\x1A", "a RAR archive; unpack it first"},
    {"PK\x03\x04", "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "an Office document; save it as CSV or plain text"},
    {"{\\rtf", "rich text; save it as plain text"},
    {"\x89PNG", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"GIF8", "a GIF image"},
    {"%PDF", "a PDF document"},
    {"\177ELF", "a program or a library"},
    {"SQLite format 3", "an SQLite database; export it as CSV"},
    {"#!", "a script"},
    {"<", "HTML or XML; export it as text"},
});

/// What other network tools print.
constexpr auto tool_phrases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"traceroute to ", "traceroute's output"},
    {"traceroute6 to ", "traceroute's output"},
    {"Tracing route to ", "tracert's output"},
    {" Wrst", "mtr's report, but not with its default columns"},
    {"[ ID] Interval", "iperf's output"},
    {": UDP, length ", "tcpdump's text; capture with tcpdump -w FILE"},
    {": Flags [", "tcpdump's text; capture with tcpdump -w FILE"},
    {R"("Source","Destination","Protocol")", "Wireshark's packet list; save the capture as pcapng"},
    {"[Connected] ", "irtt's text; run irtt client with -o FILE.json"},
});

bool is_binary(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  const auto controls = std::ranges::count_if(text, [](char c) { return is_ascii(c) && c < '\a'; });
  return text.empty() || controls * 100 > std::ssize(text);
}

/// Whole milliseconds that never fall, one to a line.
bool is_capacity_trace(std::string_view text) {
  std::vector<std::int64_t> times;
  for (LogLines lines(text.substr(0, text.rfind('\n'))); auto line = lines.next();) {
    if (line->text.starts_with('#')) continue;
    times.push_back(take_count(line->text).value_or(0));
    if (!line->text.empty()) return false;
  }
  return !times.empty() && std::ranges::is_sorted(times) && times.back() > times.front();
}

FileKind kind_of_json(std::string_view text) {
  const auto has_any = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return has_text(text, key); });
  };
  if (has_any({"\"cells\":", "\"scenario\":"})) return {FileKind::result, "a Squall result"};
  if (has_any({"\"transports\"", "\"traffic\"", "\"link\""}))
    return {FileKind::scenario, "a Squall scenario"};
  if (has_any({"\"hubs\""})) return {FileKind::other, "mtr's JSON; run mtr with --report or --csv"};
  return {FileKind::other, "JSON, but not irtt's"};
}

FileKind kind_of_text(std::string_view text) {
  const auto first = LogLines(text).next();
  if (!first && !has_text(text, "\0"sv)) return {FileKind::other, "empty"};
  if (!first || is_binary(text)) return {FileKind::other, "binary data"};
  std::string_view start = first->text;
  take_spaces(start);
  const bool is_json = start.starts_with('{') || start.starts_with("//") ||
                       start.starts_with("/*") || start == "[" || start.starts_with("[{");
  const LogFormat* format = log_format_of(text);
  if (is_json && format != &irtt_format) return kind_of_json(text);
  // People paste a traceroute above their pings, so a ping log outranks these.
  if (format == nullptr || format == &columns_format) {
    for (const auto& [phrase, looks_like] : tool_phrases)
      if (has_text(text, phrase)) return {FileKind::other, std::string(looks_like)};
    if (is_capacity_trace(text)) return {FileKind::other, "a Mahimahi trace"};
  }
  if (format == nullptr)
    return {FileKind::other, "text with no ping replies or columns of numbers"};
  return {FileKind::log, std::string(format->looks_like)};
}

}  // namespace

FileKind kind_of(std::string_view first_bytes) try {
  first_bytes = first_bytes.substr(0, telling_bytes);
  for (const Signature& signature : file_signatures)
    if (first_bytes.starts_with(signature.start))
      return {signature.kind, std::string(signature.looks_like)};
  constexpr std::size_t tar_magic_at = 257;
  if (first_bytes.size() > tar_magic_at && first_bytes.substr(tar_magic_at).starts_with("ustar"))
    return {FileKind::other, "a tar archive; unpack it first"};
  std::string storage;
  return kind_of_text(decoded_log(first_bytes, storage));
} catch (const BadInput& error) {
  return {FileKind::other, error.what()};
}

}  // namespace squall::sim

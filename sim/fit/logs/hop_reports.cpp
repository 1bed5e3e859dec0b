// Tools that probe every hop of a route. The last hop is the one that a game talks to.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "squall/sim/fit/logs/log_table.hpp"
#include "squall/sim/fit/logs/ping_log.hpp"

namespace squall::sim {
namespace {

/// The place of the target, or else of the last hop. One that never answered has no name.
std::size_t choose_hop(const std::vector<LogHost>& hops, LogOptions options, ProbeLog& log) {
  LogHosts hosts;
  std::size_t place = hops.size();
  for (std::size_t i = 0; i < hops.size(); ++i) {
    if (hops[i].key().empty()) continue;
    hosts.add(hops[i]);
    if (!options.target || hops[i].is_called(*options.target)) place = i;
  }
  if (hosts.size() == 0) throw BadInput("has no hop that answered");
  if (!options.target && place + 1 < hops.size()) {
    throw BadInput(fmt::format(
        "its last hop never answered; to fit the route as far as hop {}, add --target {}",
        place + 1, quotable(hops[place].key())));
  }
  if (!options.target) options.target = hops[place].key();
  if (place + 1 < hops.size())
    log.remarks.emplace_back(
        "This is not the last hop. Routers limit their own replies, so its loss and spikes may not "
        "be the route's.");
  hosts.choose(options, log);
  return place;
}

bool is_pingplotter(std::string_view line) { return has_text(line, "Sample Information"); }

/// It lists the hops as "4,name,address", and then each sample's time and round trips.
ProbeLog read_pingplotter(std::string_view text, const LogOptions& options) {
  ProbeLog log{.format = "pingplotter", .runs = {{}}};
  std::vector<LogHost> hops;
  std::size_t column = 0;
  StampReader stamps;
  TableRow cells;
  for (LogLines lines(text); const auto line = lines.next();) {
    split_row(line->text, has_text(line->text, ";") ? ';' : ',', cells);
    if (is_pingplotter(line->text)) {
      if (column > 0) refuse_cell(line->number, cells[0], "starts a second export; split the file");
      column = choose_hop(hops, options, log) + 1;
    } else if (column == 0 && cells.size() >= 3 && number_in_cell(cells[0])) {
      hops.push_back({has_digit(cells[2]) ? cells[1] : "", host_in(cells[2]).address});
    } else if (const auto sent = stamps.take_clock_time(cells[0]); sent && column > 0) {
      if (cells.size() <= hops.size() && line->may_be_cut) break;
      if (cells.size() != hops.size() + 1)
        refuse_cell(line->number, line->text, "does not have one cell for each hop");
      const auto round_trip = round_trip_of(take_decimal(cells[column]).value_or(-1), 1ms);
      require_room_for(log.runs[0].size());
      // "N/A" stands for no probe, and "*" for no reply.
      if (cells[column] != "N/A") log.runs[0].push_back({*sent, round_trip.value_or(never)});
    }
  }
  settle_send_times(log, options, {.is_steady = true});
  return log;
}

bool is_hop_heading(std::string_view line) {
  const std::string words = fmt::format("{}", fmt::join(words_in(line, " \t|,"), " "));
  return words.ends_with("Loss% Snt Last Avg Best Wrst StDev") ||
         words.ends_with("% Sent Recv Best Avrg Wrst Last");
}

/// Takes the seven figures off the end of a row, which leaves the host last.
std::optional<Totals> take_totals(TableRow& words, bool is_winmtr) {
  std::array<double, 7> figures{};
  if (words.size() <= figures.size()) return std::nullopt;
  for (std::size_t i = figures.size(); i-- > 0; words.pop_back()) {
    figures[i] = take_decimal(words.back()).value_or(-1);
    if (!round_trip_of(figures[i], 1ms)) return std::nullopt;
  }
  if (words.size() > 1 && words.back() == "-") words.pop_back();
  const double lost =
      is_winmtr ? figures[1] - figures[2] : std::round(figures[0] * figures[1] / 100);
  Totals totals{static_cast<std::uint64_t>(figures[1]),
                static_cast<std::uint64_t>(std::max(lost, 0.0)), figures[4], figures[3],
                figures[5]};
  if (is_winmtr) std::swap(totals.best_ms, totals.mean_ms);
  if (!is_winmtr) totals.deviation_ms = figures[6];
  return totals;
}

ProbeLog read_hop_totals(std::string_view text, const LogOptions& options) {
  ProbeLog log{.format = has_text(text, "Avrg") ? "winmtr" : "mtr"};
  std::vector<LogHost> hops;
  std::vector<Totals> totals;
  for (LogLines lines(text); const auto line = lines.next();) {
    const bool is_csv = line->text.starts_with("MTR.");
    TableRow words = words_in(line->text, is_csv ? "," : " \t|");
    if (is_csv && words.size() > 6) words.erase(words.end() - 6);  // A count with no heading.
    if (is_hop_heading(line->text) && !hops.empty())
      refuse_cell(line->number, line->text, "starts a second report; split the file");
    const auto row = take_totals(words, log.format == "winmtr");
    if (!row && line->may_be_cut && has_digit(line->text) && !has_text(line->text, "WinMTR"))
      refuse_cell(line->number, line->text, "is cut short, so the last hop is not known");
    if (words.empty() || (!row && !has_text(line->text, "(waiting for reply)"))) continue;
    const Totals& hop = totals.emplace_back(row.value_or(Totals{}));
    if (hop.best_ms > hop.mean_ms || hop.mean_ms > hop.worst_ms)
      refuse_cell(line->number, line->text,
                  "has a mean that is not between its best and its worst");
    LogHost host = host_in(is_csv ? words.back() : line->text);
    if (host.key().empty()) host.name = words.back();
    hops.push_back(hop.lost < hop.sent ? host : LogHost{});
  }
  log.totals = totals[choose_hop(hops, options, log)];
  return log;
}

}  // namespace

const LogFormat pingplotter_format{"PingPlotter's export", has_line<is_pingplotter>,
                                   read_pingplotter};
const LogFormat hop_totals_format{"mtr's or WinMTR's report", has_line<is_hop_heading>,
                                  read_hop_totals};

}  // namespace squall::sim

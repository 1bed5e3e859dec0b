// Tools that probe every hop of a route. The last hop is the one that a game talks to.
#include <fmt/format.h>

#include <cmath>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/hosts.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/log_table.hpp"
#include "squall/sim/logs/send_times.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

struct Hop {
  LogHost host;
  std::map<std::string, double> figures{};  ///< By mtr's names for them, folded.
};

/// The place of the target, or else of the last hop. A router's figures are not the game's.
std::size_t choose_hop(const std::vector<Hop>& hops, const LogOptions& options, LogSource& source) {
  LogHosts hosts;
  for (const Hop& hop : hops)
    if (!hop.host.key().empty()) hosts.add(hop.host);
  if (hosts.size() == 0) throw BadInput("has no hop that answered");
  const auto found = std::find_if(hops.rbegin(), hops.rend(), [&](const Hop& hop) {
    return options.target ? hop.host.is_called(trimmed(*options.target)) : !hop.host.key().empty();
  });
  if (!options.target && found != hops.rbegin()) {
    throw BadInput(fmt::format(
        "its last hop never answered; to fit the route as far as hop {}, add --target {}",
        hops.rend() - found, quotable(found->host.key())));
  }
  hosts.choose({.target = options.target ? options.target : std::string(found->host.key())},
               source);
  return static_cast<std::size_t>(hops.rend() - found - 1);
}

/// It lists the hops as "4,name,address", and then each sample's time and round trips.
ProbeLog read_pingplotter(std::string_view text, const LogOptions& options) {
  ProbeLog log{.format = "pingplotter", .runs = {{}}};
  std::vector<Hop> hops;
  std::optional<std::size_t> column;
  StampReader stamps;
  TableRow cells;
  for (LogLines lines(text); const auto line = lines.next();) {
    split_row(line->text, has_text(line->text, ";") ? ';' : ',', cells);
    const auto sent = stamps.take_clock_time(cells[0]);
    if (cells[0] == "Host Information" && column) {
      refuse_cell(line->number, cells[0], "starts a second export; give each as a file of its own");
    } else if (cells[0] == "Sample Information") {
      column = choose_hop(hops, options, log.source) + 1;
    } else if (!column && cells.size() >= 3 && number_in_cell(cells[0])) {
      hops.push_back({{has_digit(cells[2]) ? cells[1] : "", host_in(cells[2]).address}});
    } else if (column && sent && !(line->may_be_cut && cells.size() <= *column + 1)) {
      if (cells.size() != hops.size() + 1)
        refuse_cell(line->number, line->text, "does not have one cell for each hop");
      const std::string_view cell = cells[*column];
      if (cell == "N/A") continue;  // The hop was not probed.
      const auto number = number_in_cell(cell);
      const auto round_trip =
          has_digit(cell) ? round_trip_of(number ? number->value : -1, 1ms) : never;
      if (!round_trip) refuse_cell(line->number, cell, "is not a round trip");
      require_room_for(log.runs[0].size());
      log.runs[0].push_back({*sent, *round_trip});
    }
  }
  settle_send_times(log, options, {.is_steady = true});
  return log;
}

std::string figure_name(std::string_view heading) {
  std::string name = folded(heading);
  if (name == "sent") return "snt";
  if (name == "recv") return "rcv";
  return name == "avrg" ? "avg" : name;
}

/// The names of a report's columns, if this is their line.
std::vector<std::string> figure_names(std::string_view line) {
  std::vector<std::string> names;
  if (!has_text(line, "Wrst") || !has_text(line, "Best")) return names;
  TableRow cells = words_in(line, " \t|");
  if (line.starts_with("Mtr_Version,")) split_row(line, ',', cells);
  for (const std::string_view cell : cells) names.push_back(figure_name(cell));
  return names;
}

/// The figures end a row, since a host may be several words. In CSV each cell has its name.
std::optional<Hop> hop_in(std::string_view line, const std::vector<std::string>& names,
                          bool is_csv) {
  TableRow cells = words_in(line, " \t|");
  if (is_csv) split_row(line, ',', cells);
  Hop hop;
  for (std::size_t i = 0; i < std::min(names.size(), cells.size()); ++i) {
    const std::string& name = names[is_csv ? i : names.size() - 1 - i];
    std::string_view cell = cells[is_csv ? i : cells.size() - 1 - i];
    if (is_csv && name == "ip") hop.host = {cell, host_in(cell).address};
    const auto value = take_decimal(cell);
    if (value && is_one_of(cell, {"", "%", "."}) && (is_csv || name != "host")) {
      hop.figures.emplace(name, *value);
    } else if (!is_csv) {
      // WinMTR puts a dash after the host.
      const std::string_view last =
          cells[cells.size() - 1 - i - (cell == "-" && i + 1 < cells.size() ? 1 : 0)];
      hop.host = host_in({line.begin(), last.end()});
      if (hop.host.key().empty()) hop.host.name = last;
      break;
    }
  }
  if (has_text(line, "(waiting for reply)")) return Hop{};
  return hop.figures.contains("wrst") && hop.figures.contains("snt") ? std::optional(hop)
                                                                     : std::nullopt;
}

Totals totals_of(const Hop& hop) {
  const auto figure = [&](const char* name) {
    const auto found = hop.figures.find(name);
    if (found == hop.figures.end() || !round_trip_of(found->second, 1ms))
      throw BadInput(fmt::format(
          "its hop has no figure for \"{}\"; make the report with the default columns", name));
    return found->second;
  };
  const double sent = figure("snt");
  const double lost =
      hop.figures.contains("rcv") ? sent - figure("rcv") : std::round(sent * figure("loss") / 100);
  if (lost < 0 || lost > sent || figure("best") > figure("avg") || figure("avg") > figure("wrst"))
    throw BadInput("its hop's figures contradict each other");
  return {static_cast<std::uint64_t>(sent),
          static_cast<std::uint64_t>(lost),
          figure("best"),
          figure("avg"),
          figure("wrst"),
          hop.figures.contains("stdev") ? std::optional(figure("stdev")) : std::nullopt};
}

ProbeLog read_hop_totals(std::string_view text, const LogOptions& options) {
  std::vector<Hop> hops;
  std::vector<std::string> names;
  bool is_csv = false;
  for (LogLines lines(text); const auto line = lines.next();) {
    if (auto heading = figure_names(line->text); !heading.empty()) {
      if (!names.empty())
        refuse_cell(line->number, line->text,
                    "starts a second report; give each as a file of its own");
      names = std::move(heading);
      is_csv = line->text.starts_with("Mtr_Version,");
    } else if (auto hop = hop_in(line->text, names, is_csv)) {
      if (hop->figures["wrst"] == 0 &&
          (hop->figures.contains("rcv") ? hop->figures["rcv"] == 0 : hop->figures["loss"] == 100))
        hop->host = {};
      if (hops.size() == most_columns) throw BadInput("has over 1000 hops");
      hops.push_back(std::move(*hop));
    } else if (line->may_be_cut && has_digit(line->text) && !hops.empty()) {
      refuse_cell(line->number, line->text, "is cut short, so the last hop is not known");
    }
  }
  ProbeLog log{.format = has_text(text, "| Avrg |") ? "winmtr" : "mtr"};
  log.totals = totals_of(hops[choose_hop(hops, options, log.source)]);
  return log;
}

}  // namespace

const LogFormat pingplotter_format{"PingPlotter's export",
                                   [](std::string_view start) {
                                     return has_text(start, "Host Information") &&
                                            has_text(start, "Sample Information");
                                   },
                                   read_pingplotter};
const LogFormat hop_totals_format{"a report of mtr or WinMTR",
                                  [](std::string_view start) {
                                    return any_line(start, [](std::string_view line) {
                                      return std::ranges::count(figure_names(line), "snt") == 1;
                                    });
                                  },
                                  read_hop_totals};

}  // namespace squall::sim

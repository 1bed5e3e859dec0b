// A tuning in words, as parts of a page, and as a file.
#pragma once

#include "squall/reports/render/brief.hpp"
#include "squall/sim/experiments/tune/tune.hpp"

namespace squall::sim {

reports::Ruling ruling_of(const Tuning& tuning);
reports::Section winner_section(const Tuning& tuning);
/// `result` is what `compare_front` gave.
std::string to_json(const Tuning& tuning, const reports::Result& result);
/// The tuning must outlive it.
reports::Brief brief_of(const Tuning& tuning);
std::string to_terminal(const Tuning& tuning);

}  // namespace squall::sim

#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// Who leads, by how much and at what bandwidth, or that the runs do not say; and who is out.
std::vector<std::string> answer_in_paragraphs(const Result& result);
std::string answer(const Result& result);
std::string title_of(const Result& result);

}  // namespace squall::reports

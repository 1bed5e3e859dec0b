#pragma once

#include <string_view>

// The files of this folder, and Chart.js, embedded by the build.
namespace squall::reports {

extern const std::string_view page_html;
extern const std::string_view page_css;
extern const std::string_view charts_js;
extern const std::string_view figures_js;
extern const std::string_view ladder_js;
extern const std::string_view rollbacks_js;
extern const std::string_view plots_js;
extern const std::string_view tables_js;
extern const std::string_view page_js;
extern const std::string_view chart_js;
extern const std::string_view chart_licence;

}  // namespace squall::reports

squall_library(reports . WITH_SUBFOLDERS LINK nlohmann_json::nlohmann_json ${SQUALL_FMT})
find_path(BOOST_INCLUDE boost/math/distributions/students_t.hpp REQUIRED)
target_include_directories(squall_reports SYSTEM PUBLIC ${BOOST_INCLUDE})

# Embeds a file as the string squall::reports::NAME.
function(embed name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} content)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "squall/reports/page/assets.hpp"
const std::string_view squall::reports::@name@ = R"embedded(@content@)embedded";
]])
  target_sources(squall_reports PRIVATE ${source})
endfunction()

embed(page_html ${CMAKE_CURRENT_SOURCE_DIR}/page/page.html)
embed(page_css ${CMAKE_CURRENT_SOURCE_DIR}/page/page.css)
foreach(script charts figures ladder page)
  embed(${script}_js ${CMAKE_CURRENT_SOURCE_DIR}/page/${script}.js)
endforeach()
embed(chart_js ${CHART_JS})
embed(chart_licence ${PROJECT_SOURCE_DIR}/notices/chart.js.txt)

squall_tests(reports LINK squall::reports)

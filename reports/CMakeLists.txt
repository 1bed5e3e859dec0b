# Embeds a file as the string squall::reports::NAME. The code of this folder is among sim's units.
function(embed name file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} content)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "squall/reports/render/page/assets.hpp"
const std::string_view squall::reports::@name@ = R"embedded(@content@)embedded";
]])
  target_sources(squall_page PRIVATE ${source})
endfunction()

add_library(squall_page STATIC)
squall_unity(squall_page)
target_link_libraries(squall_page PRIVATE squall_headers)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/render/page)
embed(page_html ${page}/page.html)
embed(page_css ${page}/page.css)
foreach(script charts figures ladder rollbacks plots tables page)
  embed(${script}_js ${page}/${script}.js)
endforeach()
embed(chart_js ${CHART_JS})
embed(chart_licence ${PROJECT_SOURCE_DIR}/notices/chart.js.txt)

squall_tests(reports LINK squall::sim)

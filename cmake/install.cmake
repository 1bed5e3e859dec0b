include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/squall)
install(TARGETS squall_core EXPORT squall)
install(EXPORT squall FILE squall-config.cmake NAMESPACE squall:: DESTINATION ${package_directory})
write_basic_package_version_file(squall-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/squall-config-version.cmake DESTINATION ${package_directory})
install(DIRECTORY core DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/squall
        FILES_MATCHING PATTERN "*.hpp" PATTERN "*_test.hpp" EXCLUDE)
if(NOT SQUALL_PROGRAM)
  return()
endif()

# The program looks for share/squall beside the directory that it is in.
install(TARGETS squall DESTINATION bin)
install(DIRECTORY scenarios dissectors examples DESTINATION share/squall PATTERN "*.so" EXCLUDE
        PATTERN squall_plugin.h EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES sim/plugin/squall_plugin.h DESTINATION share/squall/examples/starters/c)
install(FILES sim/plugin/squall_plugin.h TYPE INCLUDE)
install(DIRECTORY docs notices TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY reports/plots DESTINATION ${CMAKE_INSTALL_DOCDIR}/reports)
install(FILES reports/league.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/reports)
# What the manual links to goes beside it, so that its links work.
file(GLOB pages docs/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REGEX MATCHALL "\\(\\.\\./[a-z][^)#]*" links "${text}")
  list(TRANSFORM links REPLACE "^....(.*)" "\\1")
  foreach(link IN LISTS links)
    cmake_path(GET link PARENT_PATH folder)
    install(FILES ${link} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
  endforeach()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Squall project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# ENet is loaded at run time, where dpkg-shlibdeps does not see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libisal-dev, libenet7")
include(CPack)

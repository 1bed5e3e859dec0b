find_library(ISAL_LIBRARY isal REQUIRED)

# It is installed for any compiler to link, so it holds no link-time code; as one unit it needs none.
squall_library(core . WITH_SUBFOLDERS)
target_include_directories(squall_core PUBLIC $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(squall_core PRIVATE isal)
set_target_properties(squall_core PROPERTIES EXPORT_NAME core POSITION_INDEPENDENT_CODE ON)
target_compile_options(squall_core PRIVATE -fno-semantic-interposition ${SQUALL_TUNING})

squall_tests(core LINK squall::core)

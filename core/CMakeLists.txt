# A game's build may read this with any compiler, so flags come only from a build of Squall's own.
squall_library(core squall/core WITH_SUBFOLDERS)
target_include_directories(squall_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(squall_core PROPERTIES EXPORT_NAME core POSITION_INDEPENDENT_CODE ON)
target_compile_options(squall_core PRIVATE ${SQUALL_CORE_FLAGS})

if(SQUALL_ISAL)
  find_path(ISAL_INCLUDE isa-l/crc.h)
  find_library(ISAL_LIBRARY isal)
endif()
if(SQUALL_ISAL AND ISAL_INCLUDE AND ISAL_LIBRARY)
  target_compile_definitions(squall_core PRIVATE SQUALL_USES_ISAL)
  target_include_directories(squall_core SYSTEM PRIVATE ${ISAL_INCLUDE})
  target_link_libraries(squall_core PRIVATE ${ISAL_LIBRARY})
endif()

squall_tests(core LINK squall::core)

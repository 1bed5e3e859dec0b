# Compiler settings, and the functions that turn a folder into a target.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

# A fused multiply-add rounds differently, which would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wconversion -ffp-contract=off)
if(SQUALL_WERROR)
  add_compile_options(-Werror)
endif()
if(SQUALL_ASSERTS)
  add_compile_options(-UNDEBUG)
endif()
if(SQUALL_SANITIZE)
  add_compile_options(-fsanitize=${SQUALL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SQUALL_SANITIZE})
endif()
if(SQUALL_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Makes the current folder's sources the library squall::NAME. Its headers are reachable, as
# "squall/NAME/...", only by targets that link it, so a wrong dependency fails to build.
function(squall_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "_(test|benchmark|fuzzer|main)\\.cpp$")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/squall)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/squall/${name} SYMBOLIC)

  add_library(squall_${name} STATIC ${sources})
  add_library(squall::${name} ALIAS squall_${name})
  set_target_properties(squall_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(squall_${name} PUBLIC cxx_std_20)
  target_include_directories(squall_${name} PUBLIC $<BUILD_INTERFACE:${root}>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# Makes one GoogleTest program of the current folder's *_test.cpp files.
function(squall_tests name)
  if(NOT SQUALL_TESTS)
    return()
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main)
  target_compile_definitions(${name}_test PRIVATE SQUALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the libraries, and optimising them only slows the build.
  target_compile_options(${name}_test PRIVATE -O0)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name})
endfunction()

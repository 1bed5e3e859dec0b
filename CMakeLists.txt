cmake_minimum_required(VERSION 3.25)
project(squall VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Deterministic network simulator and reliable-UDP protocol testbed")

option(SQUALL_PROGRAM "Build the simulator; without it, only squall::core" ${PROJECT_IS_TOP_LEVEL})
option(SQUALL_TESTS "Build the tests" OFF)
option(SQUALL_BENCHMARKS "Build the benchmarks" OFF)
option(SQUALL_FUZZERS "Build the fuzzers; needs Clang" OFF)
option(SQUALL_ASSERTS "Keep assertions in an optimised build" OFF)
option(SQUALL_WERROR "Treat warnings as errors" OFF)
set(SQUALL_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(GNUInstallDirs)
include(cmake/targets.cmake)

if(SQUALL_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  enable_testing()
endif()

add_subdirectory(core)
if(SQUALL_PROGRAM)
  include(cmake/dependencies.cmake)
  add_subdirectory(reports)
  add_subdirectory(sim)
  add_subdirectory(properties)
endif()

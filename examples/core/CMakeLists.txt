cmake_minimum_required(VERSION 3.25)
project(game CXX)

if(SQUALL_GIT)
  include(FetchContent)
  FetchContent_Declare(squall GIT_REPOSITORY ${SQUALL_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(squall)
else()
  find_package(squall REQUIRED)
endif()

add_executable(game main.cpp)
target_link_libraries(game PRIVATE squall::core)

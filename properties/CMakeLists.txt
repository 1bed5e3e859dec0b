squall_program(kcp-replay FILES kcp_replay_main.cpp
               LINK squall::core squall_headers squall_libraries)
squall_library(mercury_replay mercury_replay LINK squall::core squall_headers squall_libraries)
squall_program(mercury-replay FILES mercury_replay/mercury_replay_main.cpp LINK squall::mercury_replay)

squall_library(properties . LINK squall::sim)
set_target_properties(squall_properties PROPERTIES EXCLUDE_FROM_ALL ON)

if(SQUALL_TESTS)
  find_package(rapidcheck REQUIRED)
endif()
squall_tests(properties LINK squall::properties rapidcheck)

add_subdirectory(fuzz)

squall_program(kcp-replay FILES kcp_replay_main.cpp
               LINK squall::core nlohmann_json::nlohmann_json ${SQUALL_FMT})
squall_library(mercury_replay mercury_replay LINK squall::core nlohmann_json::nlohmann_json ${SQUALL_FMT})
squall_program(mercury-replay FILES mercury_replay/mercury_replay_main.cpp LINK squall::mercury_replay)

squall_library(properties . LINK squall::sim)
set_target_properties(squall_properties PROPERTIES EXCLUDE_FROM_ALL ON)

if(SQUALL_TESTS)
  find_package(rapidcheck REQUIRED)
endif()
squall_tests(properties LINK squall::properties rapidcheck)

add_subdirectory(fuzz)

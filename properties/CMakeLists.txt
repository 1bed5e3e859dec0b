add_executable(kcp-replay kcp_replay_main.cpp)
target_link_libraries(kcp-replay PRIVATE squall::core nlohmann_json::nlohmann_json ${SQUALL_FMT})
target_compile_options(kcp-replay PRIVATE -O1)

squall_folder(sim HOT "engine|scheduler|host|application|judge|network|monitor|random|traffic" "transports/(wire|enet)"
              COLD cli/command_line live/sockets "cli|batch|live|system" "search|trace" .)
target_link_libraries(squall_sim PUBLIC squall::core squall::reports
                      PRIVATE CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(squall_sim PRIVATE XXH_INLINE_ALL SQUALL_VERSION="${PROJECT_VERSION}")

add_executable(squall cli/squall_main.cpp)
target_link_libraries(squall PRIVATE squall::sim)
# The program finds the bundled scenarios from its own place, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/squall)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/share/squall/scenarios SYMBOLIC)

squall_tests(sim LINK squall::sim)

include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
add_compile_definitions(XXH_INLINE_ALL SQUALL_VERSION="${PROJECT_VERSION}")

# One row for each folder, from the bottom up. A folder sees the headers of those that it USES, and
# of what they use; it may use only earlier rows. LTO marks those that every message passes through.
layer(system                 LINK squall::core squall::reports Threads::Threads ${CMAKE_DL_LIBS})
layer(keys                   USES system)
layer(random             LTO)
layer(scheduler          LTO LINK squall::core)
layer(network            LTO USES random scheduler LINK squall::reports)
layer(traffic            LTO USES network)
layer(monitor            LTO USES traffic)
layer(plugin)
layer(transports             USES keys monitor)
layer(transports/kcp         USES transports)
layer(transports/mercury     USES transports)
layer(transports/tcp         USES transports)
layer(transports/enet        USES transports)
layer(transports/plugin      USES transports plugin)
layer(scenario               USES transports)
layer(host               LTO USES scenario)
layer(application        LTO USES host)
layer(judge              LTO USES scenario)
layer(engine             LTO USES application judge)
layer(trace                  USES scenario)
layer(analysis               USES scenario)
layer(study                  USES analysis)
layer(batch                  USES study engine)
layer(search                 USES batch)
layer(live                   USES engine trace)
layer(transport_table        USES transports/kcp transports/mercury transports/tcp transports/enet
                                  transports/plugin)
layer(cli                    USES search live transport_table LINK CLI11::CLI11)
require_a_layer_for_each_folder()

squall_program(squall FILES cli/squall_main.cpp LINK squall::sim_cli)
# The program finds the bundled scenarios from its own place, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/squall)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenarios ${PROJECT_BINARY_DIR}/share/squall/scenarios SYMBOLIC)

# clang-tidy spends most of its time in the large libraries' headers, so it reads them all as one unit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(_test|test_main)\\.cpp$")
add_library(sim_as_one OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(sim_as_one PRIVATE squall::sim_cli)
squall_unity(sim_as_one)

# All of it but the command line, for tests, fuzzers and benchmarks.
list(REMOVE_ITEM layer_targets squall::sim_cli)
squall_library(sim . LINK ${layer_targets})
squall_tests(sim MAIN test_main.cpp LINK squall::sim)
squall_alone(test_main FILES test_main.cpp LINK squall::sim ONLY_IF SQUALL_TESTS)

add_library(sim_settings INTERFACE)
target_compile_definitions(sim_settings INTERFACE XXH_INLINE_ALL SQUALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(sim_settings INTERFACE squall::core squall_headers squall_page squall_libraries
                      squall_features ${CMAKE_DL_LIBS})
if(WIN32)
  target_compile_options(sim_settings INTERFACE -Wa,-mbig-obj -include ${CMAKE_CURRENT_SOURCE_DIR}/os/windows/prelude.hpp)
  # It needs no DLL but Windows' own, and has the stack that it would have on Linux.
  target_link_options(sim_settings INTERFACE -static -Wl,--stack,8388608)
  target_link_libraries(sim_settings INTERFACE ws2_32 mswsock winmm)
endif()
add_library(squall_sim INTERFACE)
add_library(squall::sim ALIAS squall_sim)
# Of a template that several units make, the linker keeps the first, so the most optimised come first.
target_link_libraries(squall_sim INTERFACE $<TARGET_OBJECTS:squall_core>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../reports/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.hpp *.h ../reports/*.hpp)
file(GLOB_RECURSE every_source CONFIGURE_DEPENDS *.?pp ../reports/*.?pp ../core/*.?pp)
list(FILTER sources EXCLUDE REGEX "_(test|main)\\.cpp$")
list(FILTER headers EXCLUDE REGEX "_test\\.hpp$")

# only_if(CONDITION pattern...) leaves out the files that match, in a build that lacks what they need.
macro(only_if condition)
  string(JOIN "|" pattern ${ARGN})
  if(NOT (${condition}))
    list(FILTER sources EXCLUDE REGEX "/sim/(${pattern})")
    list(FILTER headers EXCLUDE REGEX "/sim/(${pattern})")
  endif()
endmacro()
only_if("NOT;EMSCRIPTEN" cli/ live/ api/real_network "plugin/(children|dialogue|process_transport)")
only_if(WIN32 os/windows/)
only_if(LINUX os/linux/ "plugin/plugin_(host|library|transport)")
only_if(SQUALL_HAS_NGTCP2 "transports/quic/(backlog|c|handshake|ngtcp2|se|quic_library|quic_transport)")
only_if(SQUALL_HAS_ENET "transports/enet/enet_(arrivals|attempt|backlog|datagram|library|transport|use|wire|world)")
only_if("SQUALL_HAS_ENET;AND;NOT;SQUALL_HAS_ENET_SOURCE" transports/enet/system/)
only_if(SQUALL_HAS_PROGRAMS os/linux/tracing/ plugin/program_host.cpp)
only_if(SQUALL_HAS_PCAP fit/captures/capture_file.cpp)
only_if("NOT;SQUALL_HAS_PCAP" fit/captures/without_pcap)
squall_alone(sim FILES ${sources} ${headers} LINK sim_settings)

# clang-tidy spends most of its time in the large libraries' headers, so it reads all as one unit.
add_library(sim_as_one OBJECT EXCLUDE_FROM_ALL ${sources} cli/squall_main.cpp web/web_main.cpp)
target_link_libraries(sim_as_one PRIVATE sim_settings)
squall_unity(sim_as_one)

only_if(EMSCRIPTEN web/)

# unit(HOT|WARM|COLD pattern...) compiles as one the sources that match, and are in no earlier
# unit. Most of a build goes into the large libraries' templates, which each unit makes again.
macro(unit heat)
  string(JOIN "|" pattern ${ARGN})
  set(own ${sources})
  list(FILTER own INCLUDE REGEX "/(${pattern})[^/]*$")
  list(REMOVE_ITEM sources ${own})
  add_library(unit_${heat} OBJECT ${own})
  squall_unity(unit_${heat})
  set_target_properties(unit_${heat} PROPERTIES OPTIMIZE_DEPENDENCIES ON CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(unit_${heat} PRIVATE sim_settings)
  target_compile_options(unit_${heat} PRIVATE ${SQUALL_${heat}})
  target_link_libraries(squall_sim INTERFACE $<TARGET_OBJECTS:unit_${heat}>)
  add_dependencies(squall_sim unit_${heat})
endmacro()

# Every message passes through these.
unit(HOT sim/base/scheduler/ sim/base/random sim/network/ sim/network/competition/ sim/scenario/flow.cpp
         sim/engine/ "sim/engine/(host|game|judge)/" "reports/result/(histogram|feel).cpp"
         sim/experiments/batch/crowd sim/transports/wire_monitor "sim/transports/[a-z]+/[a-z]+_wire"
         "sim/transports/enet/enet_(arrivals|backlog|library|transport|world)"
         "sim/transports/quic/(backlog|callbacks|cipher|connection|handshake|packet|receiver|quic_transport)")
# These run for each case, run, probe or real datagram.
unit(WARM "sim/(base|os|scenario|transports|plugin|live|fit)/" "sim/(os|transports|fit)/[a-z/]+/" "sim/engine/(trace|programs)/"
          "sim/experiments/(study|hunt)/" reports/result/tally)
# These run once for each cell or command.
unit(COLD "reports/[a-z]+/" "sim/experiments/[a-z]+/" "sim/(api|cli|web)/")
if(sources)
  message(FATAL_ERROR "These are in no unit of sim/CMakeLists.txt: ${sources}")
endif()
target_link_libraries(squall_sim INTERFACE sim_settings)

add_custom_command(OUTPUT layers.checked DEPENDS ${every_source} ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
                   COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers.checked COMMENT "Checking the layers")
if(EMSCRIPTEN)
  squall_program(squall FILES web/web_main.cpp LINK squall::sim)
  target_link_options(squall PRIVATE --no-entry -sMODULARIZE -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0 -sSTACK_SIZE=4MB
                      -sALLOW_MEMORY_GROWTH -sALLOW_TABLE_GROWTH -sFORCE_FILESYSTEM -sEXPORTED_FUNCTIONS=_squall_serve
                      -sEXPORTED_RUNTIME_METHODS=FS,ccall,addFunction)
  return()
endif()
squall_program(squall FILES cli/squall_main.cpp LINK squall::sim)
target_sources(squall PRIVATE layers.checked)
# The program finds the bundled scenarios and the starters from its own place, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/squall)
foreach(folder scenarios examples)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/squall/${folder} SYMBOLIC)
endforeach()

squall_tests(sim LINK squall::sim)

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
if(SQUALL_SANITIZE)
  set(SQUALL_COLD_FLAGS -O0)
elseif(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set(SQUALL_COLD_FLAGS -O1)
  # The hot paths are chains of small functions, which GCC's usual limits leave as calls. Its
  # vectoriser merges loads of fields just stored, which stalls. Inlining {fmt} so deeply makes it
  # see an overflow that is not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(SQUALL_HOT_FLAGS --param=max-inline-insns-auto=200 --param=max-inline-insns-single=300
                         --param=inline-unit-growth=200 -fno-tree-slp-vectorize
                         -Wno-stringop-overflow)
  endif()
endif()
if(SQUALL_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_FLAGS MATCHES "libc\\+\\+")
  # Clang 19 warns of a deprecated call inside libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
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

# Compiles the sources that match `pattern` as one unit of `target`, and takes them off the list.
# One unit parses the JSON library once, and lets hot code inline across files.
function(squall_unit target list pattern)
  set(matching ${${list}})
  list(FILTER matching INCLUDE REGEX "^(${pattern})")
  list(REMOVE_ITEM ${list} ${matching})
  set(${list} ${${list}} PARENT_SCOPE)
  list(TRANSFORM matching REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"")
  list(JOIN matching "\n" includes)
  string(MAKE_C_IDENTIFIER "${target}_${pattern}" name)
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}\n")
  target_sources(${target} PRIVATE ${unit})
  set_source_files_properties(${unit} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# Makes the current folder's sources the library squall::NAME. Its headers are reachable, as
# "squall/NAME/...", only by targets that link it, so a wrong dependency fails to build.
# HOT and COLD list the units, by how their paths start. Cold code is optimised lightly.
function(squall_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 units "" "" "HOT;COLD")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX "_(test|benchmark|fuzzer|main)\\.cpp$")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/squall)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/squall/${name} SYMBOLIC)

  add_library(squall_${name} STATIC)
  add_library(squall::${name} ALIAS squall_${name})
  foreach(pattern IN LISTS units_HOT)
    squall_unit(squall_${name} sources ${pattern} ${SQUALL_HOT_FLAGS})
  endforeach()
  foreach(pattern IN LISTS units_COLD)
    squall_unit(squall_${name} sources ${pattern} ${SQUALL_COLD_FLAGS})
  endforeach()
  target_sources(squall_${name} PRIVATE ${sources})
  set_target_properties(squall_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(squall_${name} PUBLIC cxx_std_20)
  target_include_directories(squall_${name} PUBLIC $<BUILD_INTERFACE:${root}>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# Makes one GoogleTest program of the current folder's *_test.cpp files, in the given UNITS.
function(squall_tests name)
  if(NOT SQUALL_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "UNITS;LINK")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
  add_executable(${name}_test)
  foreach(pattern IN LISTS test_UNITS ITEMS .)
    # Tests spend their time in the libraries, so optimising them only slows the build.
    squall_unit(${name}_test sources ${pattern} -O0)
  endforeach()
  target_link_libraries(${name}_test PRIVATE ${test_LINK} GTest::gmock_main)
  target_compile_definitions(${name}_test PRIVATE SQUALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${name})
endfunction()

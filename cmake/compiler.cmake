# Compiler settings, the same for every folder.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # Level 3 takes much longer to build; the little of it that pays is in SQUALL_TUNING.
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" OR MSVC)
  return()
endif()

# A fused multiply-add rounds differently, which would make results depend on the processor.
add_compile_options(-ffp-contract=off)
if(SQUALL_WERROR OR SQUALL_TESTS)
  add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${SQUALL_WERROR}>:-Werror>)
else()
  # Warnings and the checks of format strings take time, and serve only those who change the code.
  add_compile_definitions(FMT_CONSTEVAL=)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Its garbage collector would take a tenth of the time in a large unit.
  add_compile_options(--param=ggc-min-heapsize=1000000)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND NOT CMAKE_CXX_FLAGS MATCHES "libc\\+\\+")
  # Clang 19 warns of a deprecated call inside libstdc++ 12's own stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(EMSCRIPTEN)
  add_compile_options(-fwasm-exceptions)
  # From -O2 on, linking runs Binaryen, and conda-forge's is too old for this Emscripten.
  add_link_options(-fwasm-exceptions -O1 -g0 -sASSERTIONS=0 -Wno-version-check)
endif()
if(SQUALL_ASSERTS)
  add_compile_options(-UNDEBUG)
endif()
if(SQUALL_SANITIZE)
  add_compile_options(-fsanitize=${SQUALL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SQUALL_SANITIZE})
  add_compile_definitions(SQUALL_SANITIZED)
endif()
if(SQUALL_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# For the units that every message passes through. They are chains of small functions, which GCC's
# usual limits leave as calls, and of loops over bytes, such as checksums. Its straight-line
# vectoriser merges loads of fields just stored, which stalls. Inlining {fmt} so deeply makes it see
# an overflow that is not there.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT SQUALL_SANITIZE AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  set(SQUALL_TUNING --param=max-inline-insns-auto=300 --param=max-inline-insns-single=300
                    --param=inline-unit-growth=200 --param=early-inlining-insns=14
                    --param=inline-min-speedup=15 --param=inline-heuristics-hint-percent=600
                    --param=large-stack-frame=4096 -fpeel-loops -funswitch-loops -fipa-cp-clone
                    -fvect-cost-model=dynamic -fno-tree-slp-vectorize -Wno-stringop-overflow)
endif()
if(SQUALL_PROFILE)
  # Such a build is not for installing, so core may hold link-time code too.
  list(APPEND SQUALL_TUNING -flto=auto -fprofile-${SQUALL_PROFILE} -Wno-missing-profile)
  add_link_options(${SQUALL_TUNING})
endif()

# The core is installed for any compiler to link, so it holds no link-time code; as one unit it needs none.
set(SQUALL_CORE_FLAGS ${SQUALL_TUNING} $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)

# How far to optimise each unit of sim/CMakeLists.txt.
set(SQUALL_HOT ${SQUALL_TUNING})
set(SQUALL_WARM -O1)
set(SQUALL_COLD -O0)
if(WIN32 OR EMSCRIPTEN)
  # MinGW's linker would take five minutes over so many small functions, and they would double the page.
  set(SQUALL_COLD -O1)
endif()
if(SQUALL_SOON OR CMAKE_BUILD_TYPE STREQUAL Debug)
  set(SQUALL_WARM -O0)
endif()

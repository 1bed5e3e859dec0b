find_library(ISAL_LIBRARY isal REQUIRED)

squall_folder(core HOT mercury tcp .)
target_link_libraries(squall_core PRIVATE isal)
set_target_properties(squall_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(squall_core PRIVATE -fno-semantic-interposition)

squall_tests(core UNITS mercury LINK squall::core)

find_package(benchmark REQUIRED)
add_executable(parts_benchmark parts_benchmark.cpp)
target_link_libraries(parts_benchmark PRIVATE squall::sim benchmark::benchmark_main)

add_executable(ns3_tcp ns3_tcp.cpp)
target_link_libraries(ns3_tcp PRIVATE ns3-point-to-point ns3-internet ns3-network ns3-core)
# The headers of ns-3 3.37 are not valid C++20.
set_target_properties(ns3_tcp PROPERTIES CXX_STANDARD 17)

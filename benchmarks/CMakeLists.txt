if(SQUALL_BENCHMARKS)
  find_package(benchmark REQUIRED)
  set(benchmark_main benchmark::benchmark_main)
endif()
squall_program(parts_benchmark FILES parts_benchmark.cpp LINK squall::sim ${benchmark_main}
               ONLY_IF SQUALL_BENCHMARKS)

squall_alone(kcp_plugin FILES kcp_plugin.cpp LINK squall::core squall_headers)
if(SQUALL_BENCHMARKS)
  add_library(kcp_plugin MODULE kcp_plugin.cpp)
  squall_unity(kcp_plugin)
  target_link_libraries(kcp_plugin PRIVATE squall::core squall_headers)
endif()

# The headers of ns-3 3.37 are not valid C++20.
set(CMAKE_CXX_STANDARD 17)
squall_program(ns3_tcp FILES ns3_tcp.cpp LINK ns3-point-to-point ns3-internet ns3-network ns3-core
               ONLY_IF SQUALL_BENCHMARKS)
squall_program(ns3_fq_codel FILES ns3_fq_codel.cpp
               LINK ns3-applications ns3-traffic-control ns3-point-to-point ns3-internet ns3-network ns3-core
               ONLY_IF SQUALL_BENCHMARKS)

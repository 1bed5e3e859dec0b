#include "squall/sim/api/transport_table.hpp"

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  squall::sim::register_transports();
  return 0;
}

#include <gmock/gmock.h>

#include "squall/sim/api/transport_table.hpp"

int main(int argc, char** argv) {
  squall::sim::register_transports();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}

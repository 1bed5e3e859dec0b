#include "squall/sim/web/requests.hpp"

/// The reply lasts until the next call.
extern "C" const char* squall_serve(const char* request, void (*progress)(double share)) {
  static std::string reply;
  reply = squall::sim::web::serve(
      request, {1, [progress](double share, const std::string& /*note*/) { progress(share); }});
  return reply.c_str();
}

#include "squall/sim/transports/enet/system/enet_copy.hpp"

#include <dlfcn.h>
#include <enet/enet.h>

#include "squall/sim/os/linux/library_image.hpp"

namespace squall::sim {
namespace {

constexpr const char* enet_soname = "libenet.so.7";

/// The library calls its own functions through their symbols, so it will call `function` instead.
void replace_function(const LibraryImage& image, std::string_view name, auto* function) {
  for (LibraryImage::Symbol& symbol : image.symbols()) {
    if (image.name_of(symbol) != name) continue;
    symbol.st_shndx = SHN_ABS;
    symbol.st_value = reinterpret_cast<std::uintptr_t>(function);
  }
}

void* load_enet_copy() {
  const std::unique_ptr<void, int (*)(void*)> original(open_library(enet_soname), dlclose);
  const LibraryImage image(file_of_library(original.get()));
  replace_function(image, "enet_time_get", enet_time_get);
  replace_function(image, "enet_host_random_seed", enet_host_random_seed);
  replace_function(image, "enet_socket_create", enet_socket_create);
  replace_function(image, "enet_socket_set_option", enet_socket_set_option);
  replace_function(image, "enet_socket_destroy", enet_socket_destroy);
  replace_function(image, "enet_socket_send", enet_socket_send);
  replace_function(image, "enet_socket_receive", enet_socket_receive);
  return image.load();
}

}  // namespace

void* function_of_system_enet(const char* name) {
  static void* const copy = blaming(enet_soname, load_enet_copy);
  void* const function = dlsym(copy, name);
  if (function == nullptr) throw BadInput(std::string(enet_soname) + ": has no " + name);
  return function;
}

}  // namespace squall::sim

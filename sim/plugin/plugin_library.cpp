#include "squall/sim/plugin/plugin_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/lib-names.h>

#include <map>
#include <set>

#include "squall/sim/os/linux/backtrace.hpp"
#include "squall/sim/os/linux/isolation.hpp"

namespace squall::sim {
namespace {

const squall_plugin2* entry_of(void* library) {
  const auto entry =
      reinterpret_cast<decltype(&squall_plugin2_entry)>(dlsym(library, "squall_plugin2_entry"));
  if (entry == nullptr && dlsym(library, "squall_plugin_entry") != nullptr)
    throw BadInput(
        "has the first plug-in interface, which is gone; port it to squall_plugin2_entry, as the "
        "changelog shows");
  const squall_plugin2* const plugin = entry == nullptr ? nullptr : entry();
  if (plugin == nullptr) throw BadInput("is not a plug-in: it has no squall_plugin2_entry");
  if (plugin->abi != SQUALL_PLUGIN_ABI_2)
    throw BadInput(fmt::format("has interface version {}, but its entry is that of version {}",
                               plugin->abi, SQUALL_PLUGIN_ABI_2));
  if (plugin->create == nullptr || plugin->destroy == nullptr || plugin->send == nullptr ||
      plugin->receive == nullptr || plugin->tick == nullptr || plugin->next_wake == nullptr) {
    throw BadInput("leaves one of its functions null");
  }
  return plugin;
}

bool is_strong_definition(const LibraryImage::Symbol& symbol) {
  return symbol.st_shndx != SHN_UNDEF && symbol.st_size > 0 &&
         ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
}

bool is_in_program(const char* name) { return dlsym(RTLD_DEFAULT, name) != nullptr; }

/// The libraries that Squall links come first in every search, so ISA-L's `gf_mul`, say, would
/// stand in for a plug-in's own. The C and C++ runtimes stay first: there must be one allocator.
/// Returns one name that this saved, or nothing.
std::string keep_own_definitions(const LibraryImage& image) {
  void* const libc = open_library(LIBC_SO);
  std::string clash;
  for (LibraryImage::Symbol& symbol : image.symbols()) {
    const char* const name = image.name_of(symbol);
    if (!is_strong_definition(symbol) || name[0] == '_' || !is_in_program(name) ||
        dlsym(libc, name) != nullptr)
      continue;
    symbol.st_other = STV_PROTECTED;
    clash = name;
  }
  return clash;
}

/// GCC marks the statics of inline functions and templates as one for the whole process.
void separate_unique_symbols(const LibraryImage& image) {
  for (LibraryImage::Symbol& symbol : image.symbols()) {
    if (ELF64_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE)
      symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
  }
}

/// A linked library is loaded once, so it calls the original on behalf of every copy.
void refuse_calls_from_linked_libraries(const LibraryImage& image, std::string_view why_copied,
                                        std::string_view cure) {
  std::set<std::string_view> own;
  for (const LibraryImage::Symbol& symbol : image.symbols()) {
    if (is_strong_definition(symbol) && !is_in_program(image.name_of(symbol)))
      own.insert(image.name_of(symbol));
  }
  std::vector<std::string> libraries = image.linked_libraries();
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const LibraryImage linked(file_of_library(open_library(libraries[i])));
    for (const LibraryImage::Symbol& symbol : linked.symbols()) {
      if (!own.contains(linked.name_of(symbol))) continue;
      throw BadInput(fmt::format(
          "must be copied, as it {}, but it defines {} for {}, which would not call the copy; "
          "build that library into the plug-in, or {}",
          why_copied, linked.name_of(symbol), libraries[i], cure));
    }
    for (const std::string& further : linked.linked_libraries()) {
      if (std::ranges::count(libraries, further) == 0) libraries.push_back(further);
    }
  }
}

}  // namespace

const PluginLibrary& PluginLibrary::at(const std::filesystem::path& path) {
  static thread_local std::map<std::filesystem::path, PluginLibrary> loaded;
  const ForeignCall call;
  if (!loaded.contains(path)) Backtrace::name_plugin(std::filesystem::absolute(path));
  return loaded.try_emplace(path, path).first->second;
}

PluginLibrary::PluginLibrary(const std::filesystem::path& path)
    : shared_(entry_of(open_library(std::filesystem::absolute(path)))),
      image_(path),
      description_(description_text()) {
  if (description_.has_commands() && shared_->command == nullptr)
    throw BadInput("lists commands, but leaves its function for them null");
  const std::string clash = keep_own_definitions(image_);
  separate_unique_symbols(image_);
  if (has_global_state()) {
    if (image_.symbols().empty())
      throw BadInput("has global state, which needs its section headers; do not strip those");
    refuse_calls_from_linked_libraries(
        image_, "has global state", "keep the state in the endpoint and drop SQUALL_GLOBAL_STATE");
  } else if (!clash.empty()) {
    refuse_calls_from_linked_libraries(
        image_, fmt::format("shares the name {} with a library of Squall's", clash),
        "hide or rename that symbol");
    shared_ = entry_of(image_.load());
  }
}

const squall_plugin2* PluginLibrary::for_one_endpoint() const {
  const ForeignCall call;
  return has_global_state() ? entry_of(image_.load()) : shared_;
}

bool PluginLibrary::has_global_state() const { return (shared_->flags & SQUALL_GLOBAL_STATE) != 0; }

const char* PluginLibrary::description_text() const {
  return shared_->description == nullptr ? "{}" : shared_->description;
}

}  // namespace squall::sim

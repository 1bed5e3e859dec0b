#include "squall/sim/os/linux/backtrace.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <unwind.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdlib>

#include "squall/sim/os/linux/library_image.hpp"

namespace squall::sim {
namespace {

Backtrace* recording = nullptr;

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                             : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

std::string function_in(const std::filesystem::path& file, std::uint64_t offset) {
  constexpr std::size_t longest = 120;
  try {
    return demangled(LibraryImage(file).function_at(offset)).substr(0, longest);
  } catch (const std::exception&) {
    // The file has gone or is damaged, and the crash is still to be reported.
    return "";
  }
}

}  // namespace

void Backtrace::record_on_crash() {
  recording = this;
  // The crash may be that the stack has run out.
  static std::array<char, 1U << 17U> spare_stack;
  stack_t stack{};
  stack.ss_sp = spare_stack.data();
  stack.ss_size = spare_stack.size();
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(signal, &action, nullptr);
}

void Backtrace::name_plugin(const std::string& path) {
  if (recording == nullptr) return;
  recording->files_[0][path.copy(recording->files_[0].data(), PATH_MAX - 1)] = '\0';
  recording->file_count_ = 1;
}

/// It allocates nothing, as the heap may be what is broken.
void Backtrace::on_signal(int signal) {
  int frames_left = 1000;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* left) {
        int is_exact = 0;
        const std::uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
        // A return address is that of the instruction after the call.
        recording->add(is_exact != 0 ? address : address - 1);
        return --*static_cast<int*>(left) > 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &frames_left);
  std::raise(signal);
}

void Backtrace::add(std::uintptr_t address) {
  Dl_info place{};
  Dl_info own{};
  if (file_count_ == 0 || frame_count_ == frames_.size() ||
      dladdr(std::bit_cast<void*>(address), &place) == 0 ||
      dladdr(static_cast<void*>(&recording), &own) == 0 || place.dli_fbase == own.dli_fbase)
    return;
  const std::string_view path = place.dli_fname;
  std::uint32_t file = 0;
  while (!path.starts_with(LibraryImage::copies_folder) && file < file_count_ &&
         path != files_[file].data())
    ++file;
  if (file == file_count_) {
    const bool is_systems = path.starts_with("/lib") || path.starts_with("/usr/lib") ||
                            path.find('/') == std::string_view::npos;
    if (is_systems || file == files_.size()) return;
    files_[file][path.copy(files_[file].data(), PATH_MAX - 1)] = '\0';
    ++file_count_;
  }
  frames_[frame_count_++] = {file, address - std::bit_cast<std::uintptr_t>(place.dli_fbase)};
}

std::vector<Backtrace::Frame> Backtrace::telling_frames() const {
  constexpr std::size_t most = 16;
  const auto recorded =
      std::span(frames_).first(std::min<std::size_t>(frame_count_, frames_.size()));
  std::vector<Frame> frames(recorded.begin(), recorded.end());
  // Where the stack runs out in an endless recursion is chance, but the calls that repeat are not.
  if (frames.size() == frames_.size()) {
    frames.erase(frames.begin(), frames.begin() + most);
    std::ranges::sort(frames);
    frames.erase(std::ranges::unique(frames).begin(), frames.end());
  }
  frames.resize(std::min(frames.size(), most));
  return frames;
}

std::vector<std::string> Backtrace::lines() const {
  std::vector<std::string> lines;
  for (const auto& [file, offset] : telling_frames()) {
    // The child may have written anywhere.
    if (file >= files_.size()) break;
    const std::filesystem::path path(
        std::string(files_[file].begin(), std::ranges::find(files_[file], '\0')));
    const std::string function = function_in(path, offset);
    std::string& line = lines.emplace_back(fmt::format(
        "{} ({}+{:#x})", function.empty() ? "?" : function, path.filename().string(), offset));
    std::ranges::replace_if(line, [](unsigned char each) { return each < ' ' || each > '~'; }, '?');
  }
  return lines;
}

}  // namespace squall::sim

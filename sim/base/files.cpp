#include "squall/sim/base/files.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <iostream>
#include <random>

namespace squall::sim {

std::string last_error() { return std::generic_category().message(errno); }

std::string read_file(const std::filesystem::path& path, std::size_t limit_mib) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw BadInput("is a directory, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw BadInput("cannot be read: " + last_error());
  const std::uintmax_t stated = std::filesystem::is_regular_file(path, ignored)
                                    ? std::filesystem::file_size(path, ignored)
                                    : 0;
  const auto require_within_limit = [&](std::uintmax_t size) {
    if (size > limit_mib << 20U)
      throw BadInput(fmt::format("is larger than the limit of {} MiB", limit_mib));
  };
  require_within_limit(stated);
  std::string text;
  text.reserve(stated);
  for (std::array<char, 65536> block{}; file;) {
    const auto size = static_cast<std::size_t>(file.read(block.data(), block.size()).gcount());
    require_within_limit(text.size() + size);  // Before it grows, which doubles it.
    text.append(block.data(), size);
  }
  if (file.bad()) throw BadInput("cannot be read: " + last_error());
  return text;
}

std::streamsize OutputFile::Relay::xsputn(const char* bytes, std::streamsize count) {
  return note(target_.sputn(bytes, count) == count) ? count : 0;
}

OutputFile::Relay::int_type OutputFile::Relay::overflow(int_type byte) {
  const char letter = traits_type::to_char_type(byte);
  return xsputn(&letter, 1) == 1 ? byte : traits_type::eof();
}

int OutputFile::Relay::sync() { return note(target_.pubsync() == 0) ? 0 : -1; }

bool OutputFile::Relay::note(bool succeeded) {
  if (!succeeded && failure_.empty()) failure_ = last_error();
  return succeeded;
}

OutputFile::OutputFile(const std::filesystem::path& path)
    : name_(path), relay_(path == "-" ? *std::cout.rdbuf() : file_) {
  if (path == "-") return;
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  // A device or a pipe cannot be replaced, and a symbolic link should not be.
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    place_ = std::filesystem::exists(status) ? std::filesystem::canonical(path) : path;
    std::random_device random;
    draft_ = place_.parent_path() / fmt::format(".squall-{:x}-{:x}.tmp", random(), random());
  }
  errno = ENOENT;
  if (!path.empty()) file_.open(draft_.empty() ? path : draft_, std::ios::out | std::ios::binary);
  if (!file_.is_open()) fail(last_error());
  if (std::filesystem::is_regular_file(status))
    std::filesystem::permissions(draft_, status.permissions(), ignored);
}

OutputFile::~OutputFile() {
  // Windows removes no file that is open.
  file_.close();
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

void OutputFile::commit() {
  if (!stream_.flush()) fail(relay_.failure());
  if (draft_.empty()) return;
  if (file_.close() == nullptr) fail(last_error());
  std::error_code error;
  std::filesystem::rename(draft_, place_, error);
  if (error) fail(error.default_error_condition().message());
  draft_.clear();
}

void OutputFile::fail(const std::string& cause) const {
  throw BadInput(fmt::format("{}: cannot be written: {}",
                             name_ == "-" ? "standard output" : name_.string(), cause));
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  OutputFile file(path);
  file.stream() << content;
  file.commit();
}

std::optional<std::filesystem::path> write_file_keeping_old(const std::filesystem::path& path,
                                                            std::string_view content) {
  OutputFile file(path);
  file.stream() << content;
  std::optional<std::filesystem::path> kept;
  std::error_code error;
  if (path != "-" && std::filesystem::is_regular_file(path, error)) {
    std::ifstream old(path, std::ios::binary);
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (size > 0 && (size != content.size() ||
                     !std::equal(content.begin(), content.end(), std::istreambuf_iterator(old)))) {
      for (int copy = 1;
           !kept || std::filesystem::exists(std::filesystem::symlink_status(*kept, error)); ++copy)
        kept = fmt::format("{}.{}.bak", path.string(), copy);
      if (!std::filesystem::copy_file(path, *kept, error))
        throw BadInput(fmt::format("{}: is left as it was, since it cannot be copied to {}: {}",
                                   path.string(), kept->string(), error.message()));
    }
  }
  file.commit();
  return kept;
}

}  // namespace squall::sim

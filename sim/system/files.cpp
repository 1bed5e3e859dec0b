#include "squall/sim/system/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <iostream>

namespace squall::sim {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit_mib) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) throw BadInput("is a directory, not a file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw BadInput("cannot be read: " + last_error());
  const std::uintmax_t stated = std::filesystem::is_regular_file(path, ignored)
                                    ? std::filesystem::file_size(path, ignored)
                                    : 0;
  std::string text;
  for (std::array<char, 65536> block{}; file;) {
    file.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
    if (std::max(stated, text.size()) > limit_mib << 20U)
      throw BadInput(fmt::format("is larger than the limit of {} MiB", limit_mib));
  }
  if (file.bad()) throw BadInput("cannot be read: " + last_error());
  return text;
}

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path) {
  if (path == "-") return;
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  // A device or a pipe cannot be replaced, and a symbolic link should not be.
  if (!std::filesystem::exists(status) || std::filesystem::is_regular_file(status)) {
    place_ = std::filesystem::exists(status) ? std::filesystem::canonical(path) : path;
    draft_ = place_.parent_path() /
             fmt::format(".squall-{}-{}.tmp", getpid(), static_cast<const void*>(this));
  }
  errno = ENOENT;
  if (!path.empty()) stream_.open(draft_.empty() ? path : draft_, std::ios::binary);
  if (!stream_.is_open()) fail();
  if (std::filesystem::is_regular_file(status))
    std::filesystem::permissions(draft_, status.permissions(), ignored);
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
}

std::ostream& OutputFile::stream() { return name_ == "-" ? std::cout : stream_; }

void OutputFile::commit() {
  if (!stream().flush()) fail();
  if (draft_.empty()) return;
  stream_.close();
  if (!stream_ || std::rename(draft_.c_str(), place_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::fail() const {
  throw BadInput(fmt::format("{}: cannot be written: {}", name_.string(), last_error()));
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  OutputFile file(path);
  file.stream() << content;
  file.commit();
}

}  // namespace squall::sim

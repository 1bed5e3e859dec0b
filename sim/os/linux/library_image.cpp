#include "squall/sim/os/linux/library_image.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace squall::sim {

template <class T>
std::span<T> LibraryImage::table_at(std::size_t offset, std::size_t bytes) const {
  if (offset > size_ || bytes > size_ - offset || offset % alignof(T) != 0)
    throw BadInput("has damaged section headers");
  return {reinterpret_cast<T*>(bytes_.get() + offset), bytes / sizeof(T)};
}

LibraryImage::LibraryImage(const std::filesystem::path& path)
    : size_(std::filesystem::file_size(path)) {
  // Mapped, since debugging information can make it huge and few of its pages are looked at.
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw BadInput("cannot be read: " + last_error());
  void* const mapped = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  close(file);
  if (mapped == MAP_FAILED) throw BadInput("cannot be read: " + last_error());
  bytes_.reset(static_cast<char*>(mapped), [size = size_](char* bytes) { munmap(bytes, size); });

  for (const auto& section : sections()) {
    if (section.sh_type == SHT_DYNAMIC)
      dynamic_ = table_at<ElfW(Dyn)>(section.sh_offset, section.sh_size);
    if (section.sh_type == SHT_DYNSYM && section.sh_link < sections().size()) {
      symbols_ = table_at<Symbol>(section.sh_offset, section.sh_size);
      const auto& texts = sections()[section.sh_link];
      texts_ = table_at<char>(texts.sh_offset, texts.sh_size);
    }
  }
  // The loader would hand a copy to whoever links a library of that name.
  for (auto& entry : dynamic_) {
    if (entry.d_tag == DT_SONAME) entry.d_un.d_val = 0;
  }
}

std::span<ElfW(Shdr)> LibraryImage::sections() const {
  const auto& header = table_at<ElfW(Ehdr)>(0, sizeof(ElfW(Ehdr)))[0];
  return table_at<ElfW(Shdr)>(header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr)));
}

std::string LibraryImage::function_at(std::uint64_t offset) const {
  for (const auto& section : sections()) {
    if ((section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) ||
        section.sh_link >= sections().size())
      continue;
    const auto& names = sections()[section.sh_link];
    const auto texts = table_at<char>(names.sh_offset, names.sh_size);
    for (const Symbol& symbol : table_at<Symbol>(section.sh_offset, section.sh_size)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || offset - symbol.st_value >= symbol.st_size ||
          symbol.st_name >= texts.size())
        continue;
      const auto name = texts.subspan(symbol.st_name);
      return {name.begin(), std::ranges::find(name, '\0')};
    }
  }
  return "";
}

const char* LibraryImage::text_at(std::size_t offset) const {
  if (offset >= texts_.size() || texts_.back() != '\0')
    throw BadInput("has damaged section headers");
  return &texts_[offset];
}

std::vector<std::string> LibraryImage::linked_libraries() const {
  std::vector<std::string> names;
  for (const auto& entry : dynamic_) {
    if (entry.d_tag == DT_NEEDED) names.emplace_back(text_at(entry.d_un.d_val));
  }
  return names;
}

void* LibraryImage::load() const {
  // The loader tells libraries apart by name and inode, so the descriptor stays open.
  const int copy = memfd_create("library", MFD_CLOEXEC);
  for (std::size_t done = 0; done < size_;) {
    const ssize_t written = copy < 0 ? -1 : write(copy, bytes_.get() + done, size_ - done);
    if (written < 0) throw BadInput("cannot be copied: " + last_error());
    done += static_cast<std::size_t>(written);
  }
  return open_library(fmt::format("{}{}", copies_folder, copy));
}

void* open_library(const std::string& name) {
  void* const handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw BadInput(fmt::format("cannot be loaded: {}", dlerror()));
  return handle;
}

std::filesystem::path file_of_library(void* handle) {
  const link_map* map = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  return map->l_name;
}

}  // namespace squall::sim

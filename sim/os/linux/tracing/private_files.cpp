#include "squall/sim/os/linux/tracing/private_files.hpp"

#include <fmt/format.h>
#include <mntent.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "squall/sim/os/linux/tracing/enclosure.hpp"

namespace squall::sim::tracing {
namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::vector<fs::path> mount_points() {
  std::vector<fs::path> points;
  FILE* const table = setmntent("/proc/self/mounts", "r");
  if (table == nullptr) return points;
  while (const mntent* entry = getmntent(table)) points.emplace_back(entry->mnt_dir);
  endmntent(table);
  return points;
}

bool overlay(const fs::path& folder, std::size_t number) {
  const fs::path upper = run_folder / fmt::format("written{}", number);
  const fs::path work = run_folder / fmt::format("work{}", number);
  fs::create_directory(upper, folder);
  fs::permissions(upper, fs::perms::owner_all, fs::perm_options::add);
  fs::create_directory(work);
  // Its own name might hold a comma or a colon.
  const std::string options =
      fmt::format("lowerdir=.,upperdir={},workdir={},userxattr", upper.string(), work.string());
  return chdir(folder.c_str()) == 0 &&
         mount("overlay", folder.c_str(), "overlay", 0, options.c_str()) == 0;
}

void hold_still(const char* name, const char* text) {
  std::ofstream(run_folder / name) << text;
  mount((run_folder / name).c_str(), (fs::path("/proc") / name).c_str(), nullptr, MS_BIND, nullptr);
}

}  // namespace

std::vector<fs::path> make_files_private(const std::vector<fs::path>& directories) {
  check_allowed(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
                    mount("tmpfs", "/dev/shm", "tmpfs", 0, nullptr) == 0 &&
                    mount("devpts", "/dev/pts", "devpts", 0, "ptmxmode=0666") == 0,
                "mounts in a namespace");
  check_allowed(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0,
                "a /proc of its own");
  for (const fs::path& folder : {run_home, run_temporary}) fs::create_directories(folder);
  hold_still("uptime", "1000.00 1000.00\n");
  hold_still("loadavg", "0.00 0.00 0.00 1/1 1\n");

  std::set<fs::path> wanted(directories.begin(), directories.end());
  for (const char* usual : std::array<const char*, 3>{"/tmp", "/var/tmp", std::getenv("HOME")}) {
    std::error_code missing;
    if (usual != nullptr && fs::is_directory(usual, missing)) wanted.insert(fs::canonical(usual));
  }
  const std::vector<fs::path> mounts = mount_points();
  std::vector<fs::path> covered;
  const auto is_covered = [&](const fs::path& path) {
    return std::ranges::any_of(covered, [&](const fs::path& top) { return is_within(path, top); });
  };
  std::size_t tried = 0;
  for (const fs::path& folder : wanted) {
    const bool would_hide_a_mount = std::ranges::any_of(
        mounts, [&](const fs::path& point) { return point != folder && is_within(point, folder); });
    if (!is_covered(folder) && !would_hide_a_mount && overlay(folder, ++tried))
      covered.push_back(folder);
  }
  std::vector<fs::path> shared = directories;
  std::erase_if(shared, is_covered);
  return shared;
}

}  // namespace squall::sim::tracing

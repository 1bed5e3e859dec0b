#pragma once

#include "squall/sim/api/api.hpp"

namespace squall::sim {

/// Where `--output` puts what programs printed, in a folder for each run.
class OutputDirectory {
 public:
  /// Throws `BadInput` at once if it cannot be written, or there is nothing to write. The study
  /// must outlive it.
  OutputDirectory(std::filesystem::path path, const Study& study);

  void write(std::size_t cell, std::uint64_t seed, const Transcript& transcript) const;

 private:
  std::filesystem::path path_;
  const Study& study_;
};

}  // namespace squall::sim

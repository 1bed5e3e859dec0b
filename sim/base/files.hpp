#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "squall/reports/result/result.hpp"

namespace squall::sim {

using reports::BadInput;

/// What `errno` says.
std::string last_error();

/// Throws `BadInput`, which does not name the file, if it cannot be read or is too large.
std::string read_file(const std::filesystem::path& path, std::size_t limit_mib);

/// A file that is written beside its place and moved there when whole, so that a failure leaves
/// what was there untouched. "-" is standard output.
class OutputFile {
 public:
  /// Throws `BadInput` at once if the file cannot be made.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }
  void commit();

 private:
  /// Keeps the cause of a failed write. By `commit`, `errno` is stale or another thread's.
  class Relay final : public std::streambuf {
   public:
    explicit Relay(std::streambuf& target) : target_(target) {}
    [[nodiscard]] const std::string& failure() const { return failure_; }

   private:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override;
    int_type overflow(int_type byte) override;
    int sync() override;
    bool note(bool succeeded);

    std::streambuf& target_;
    std::string failure_;
  };

  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path name_;
  std::filesystem::path place_;
  std::filesystem::path draft_;
  std::filebuf file_;
  Relay relay_;
  std::ostream stream_{&relay_};
};

void write_file(const std::filesystem::path& path, std::string_view content);
/// For a file that people edit. Anything else that was there is first copied to a free name, such
/// as "a.json.1.bak", which it gives.
std::optional<std::filesystem::path> write_file_keeping_old(const std::filesystem::path& path,
                                                            std::string_view content);

/// Runs `act`, and puts `where` before the message of any `BadInput` from it.
auto blaming(const std::string& where, auto act) {
  try {
    return act();
  } catch (const BadInput& error) {
    throw BadInput(where + ": " + error.what());
  }
}

}  // namespace squall::sim

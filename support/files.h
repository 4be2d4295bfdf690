#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace ulpscope {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  /// Writes all of `bytes`, or throws an error that calls the file `name`.
  void write(std::string_view bytes, std::string_view name) const;

 private:
  int number_ = -1;
};

/// An output that replaces `path` whole on `commit`, and otherwise leaves it untouched.
/// "-", devices and pipes cannot be replaced and are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path staging_;
  FileDescriptor file_;
};

class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Refuses a file of more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit = 256 * mebibyte);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// The system's words for the current `errno`.
std::string system_message();

}  // namespace ulpscope

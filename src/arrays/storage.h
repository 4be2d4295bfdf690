#pragma once

#include <memory>

#include "src/arrays/array.h"
#include "support/files.h"

namespace ulpscope {

/// Bytes on disk that any thread may read at any place.
class Storage {
 public:
  /// A pipe or a gzip file is first unpacked into a temporary file.
  static std::shared_ptr<const Storage> open(const std::filesystem::path& path);

  /// An empty temporary file. It has no name, so nothing is left however the program ends.
  static std::shared_ptr<Storage> temporary();

  Storage(FileDescriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  std::uint64_t size() const;
  int descriptor() const { return file_.number(); }

  /// For libraries that open files themselves.
  std::string path() const;

  /// Throws if the file ends early.
  void read(std::uint64_t offset, std::size_t count, void* into) const;
  /// Up to `count` bytes.
  std::string bytes(std::uint64_t offset, std::size_t count) const;

  void write(std::uint64_t offset, std::size_t count, const void* from);

 private:
  FileDescriptor file_;
  std::string name_;
};

using SharedStorage = std::shared_ptr<const Storage>;

struct Region {
  SharedStorage storage;
  std::uint64_t offset = 0;
};

/// How one element is laid out in a record, which may hold other fields too.
struct Packing {
  const Format* format = nullptr;  // Of the values that come out; u64 for strings.
  std::size_t bytes = 0;           // Of the element.
  bool big_endian = false;
  bool is_complex = false;
  bool is_string = false;
  std::size_t offset = 0;
  std::size_t record_bytes = bytes;
  bool is_utf32 = false;
};

/// Turns values as stored into those of a `BitArray`, in place.
void normalise(const Format& format, bool big_endian, std::size_t count, std::byte* values);

/// Of values that are stored just as a `BitArray` holds them.
struct PlainReader {
  Region region;
  std::size_t value_bytes;

  void operator()(std::uint64_t first, std::size_t count, std::byte* into) const {
    region.storage->read(region.offset + first * value_bytes, count * value_bytes, into);
  }
};

Reader packed_reader(const Region& region, const Packing& packing);

/// An array whose records start where `open` says.
Array packed_array(std::string name, Shape shape, const Packing& packing,
                   std::function<Region()> open);

void append_utf8(std::string& text, std::uint32_t code);

/// The same for a string however many zeros pad it.
std::uint64_t string_hash(std::string_view bytes);

}  // namespace ulpscope

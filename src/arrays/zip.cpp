#include "src/arrays/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>

#include "src/arrays/readers.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

// RFC 1951 spends at least two bits on a match of 258 bytes.
constexpr std::uint64_t best_compression = 1032;

struct ZipEntry {
  SharedStorage file;
  std::shared_ptr<void> archive;
  std::string name{};
  unz_file_info64 info{};
  unz64_file_pos position{};

  bool is_stored() const { return info.compression_method == 0; }

  /// Makes it the archive's open member, and returns where its data start.
  std::uint64_t begin() const {
    if ((info.flag & 1) != 0 || (!is_stored() && info.compression_method != Z_DEFLATED)) {
      throw Error("is encrypted, or compressed otherwise than by deflate");
    }
    if (unzGoToFilePos64(archive.get(), &position) != UNZ_OK ||
        unzOpenCurrentFile(archive.get()) != UNZ_OK) {
      throw Error("is damaged");
    }
    const std::uint64_t start = unzGetCurrentFileZStreamPos64(archive.get());
    if (start > file->size() || info.compressed_size > file->size() - start ||
        info.uncompressed_size > info.compressed_size * (is_stored() ? 1 : best_compression)) {
      throw Error("claims {} bytes, more than the file holds", with_commas(info.uncompressed_size));
    }
    return start;
  }

  std::string head(std::size_t count) const {
    begin();
    std::string bytes(std::min<std::uint64_t>(count, info.uncompressed_size), '\0');
    const int got =
        unzReadCurrentFile(archive.get(), bytes.data(), static_cast<unsigned>(bytes.size()));
    if (got < 0) {
      throw Error("is damaged");
    }
    bytes.resize(static_cast<std::size_t>(got));
    return bytes;
  }

  Region open() const {
    if (const auto start = begin(); is_stored()) {
      return {file, start};
    }
    const auto copy = Storage::temporary();
    std::vector<char> block(std::min<std::uint64_t>(mebibyte, info.uncompressed_size));
    std::uint64_t done = 0;
    for (int got = 0; (got = unzReadCurrentFile(archive.get(), block.data(),
                                                static_cast<unsigned>(block.size()))) > 0;
         done += got) {
      copy->write(done, got, block.data());
      throw_if_interrupted();
    }
    if (unzCloseCurrentFile(archive.get()) != UNZ_OK || done != info.uncompressed_size) {
      throw Error("{}: is damaged: its length or its checksum is wrong", excerpt(name));
    }
    return {copy};
  }
};

}  // namespace

std::vector<ZipMember> zip_members(const SharedStorage& file) {
  const std::shared_ptr<void> archive(unzOpen64(file->path().c_str()), unzClose);
  unz_global_info64 contents{};
  if (unzGetGlobalInfo64(archive.get(), &contents) != UNZ_OK) {
    throw Error("is truncated or damaged: it has no list of members at its end");
  }
  std::vector<ZipMember> members;
  for (std::uint64_t index = 0; index < contents.number_entry; ++index) {
    const auto entry = std::make_shared<ZipEntry>(ZipEntry{file, archive});
    std::array<char, 1024> spelling{};
    if ((index > 0 && unzGoToNextFile(archive.get()) != UNZ_OK) ||
        unzGetCurrentFileInfo64(archive.get(), &entry->info, spelling.data(), spelling.size() - 1,
                                nullptr, 0, nullptr, 0) != UNZ_OK) {
      throw Error("is damaged at member {} of {}", index + 1, contents.number_entry);
    }
    unzGetFilePos64(archive.get(), &entry->position);
    entry->name = spelling.data();
    if (!entry->name.ends_with('/')) {
      members.push_back({entry->name, entry->info.uncompressed_size,
                         std::bind_front(&ZipEntry::head, entry),
                         std::bind_front(&ZipEntry::open, entry)});
    }
    // Not every member is an array, so there is room for others.
    refuse_too_many(members.size() / 2);
  }
  return members;
}

}  // namespace ulpscope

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

using Archive = std::shared_ptr<void>;

/// Reads on in the open member, up to `count` bytes.
std::string read_on(const Archive& archive, std::size_t count) {
  std::string bytes(count, '\0');
  const int got =
      count == 0 ? 0
                 : unzReadCurrentFile(archive.get(), bytes.data(), static_cast<unsigned>(count));
  if (got < 0) {
    throw Error("is damaged");
  }
  bytes.resize(static_cast<std::size_t>(got));
  return bytes;
}

Region inflated(const Archive& archive, unz64_file_pos position, std::uint64_t size,
                const std::string& name) {
  unzGoToFilePos64(archive.get(), &position);
  unzOpenCurrentFile(archive.get());
  const auto copy = Storage::temporary();
  std::vector<char> block(std::min<std::uint64_t>(mebibyte, size));
  std::uint64_t done = 0;
  for (int got = 0; (got = unzReadCurrentFile(archive.get(), block.data(),
                                              static_cast<unsigned>(block.size()))) > 0;
       done += got) {
    copy->write(done, got, block.data());
    throw_if_interrupted();
  }
  if (unzCloseCurrentFile(archive.get()) != UNZ_OK || done != size) {
    throw Error("{}: is damaged: its length or its checksum is wrong", excerpt(name));
  }
  return {copy};
}

std::vector<Array> read_member(const SharedStorage& file, const Archive& archive,
                               const std::string& name, const unz_file_info64& info,
                               const ReadOptions& options) {
  const bool is_stored = info.compression_method == 0;
  if ((info.flag & 1) != 0 || (!is_stored && info.compression_method != Z_DEFLATED)) {
    throw Error("is encrypted, or compressed otherwise than by deflate");
  }
  if (unzOpenCurrentFile(archive.get()) != UNZ_OK) {
    throw Error("is damaged");
  }
  const std::uint64_t start = unzGetCurrentFileZStreamPos64(archive.get());
  const std::uint64_t size = info.uncompressed_size;
  if (start > file->size() || info.compressed_size > file->size() - start ||
      size > info.compressed_size * (is_stored ? 1 : best_compression)) {
    throw Error("claims {} bytes, more than the file holds", with_commas(size));
  }
  auto head = read_on(archive, npy_prefix_size);
  head += read_on(archive, std::max(npy_header_size(head), head.size()) - head.size());
  unz64_file_pos position{};
  unzGetFilePos64(archive.get(), &position);
  const auto open = [=] {
    return is_stored ? Region{file, start} : inflated(archive, position, size, name);
  };
  return read_npy(name.substr(0, name.size() - 4), head, size, open, options);
}

}  // namespace

std::vector<Array> read_npz(const SharedStorage& file, const ReadOptions& options) {
  const Archive archive(unzOpen64(file->path().c_str()), unzClose);
  unz_global_info64 contents{};
  if (unzGetGlobalInfo64(archive.get(), &contents) != UNZ_OK) {
    throw Error("is truncated or damaged: it has no list of members at its end");
  }
  std::vector<Array> arrays;
  for (std::uint64_t index = 0; index < contents.number_entry && arrays.size() <= most_arrays;
       ++index) {
    unz_file_info64 info{};
    std::array<char, 1024> spelling{};
    if ((index > 0 && unzGoToNextFile(archive.get()) != UNZ_OK) ||
        unzGetCurrentFileInfo64(archive.get(), &info, spelling.data(), spelling.size() - 1, nullptr,
                                0, nullptr, 0) != UNZ_OK) {
      throw Error("is damaged at member {} of {}", index + 1, contents.number_entry);
    }
    const std::string name = spelling.data();
    if (name.ends_with(".pkl")) {
      throw Error("holds the pickle {}, which is refused; save .npz or safetensors", excerpt(name));
    }
    if (name.ends_with(".npy")) {
      try {
        std::ranges::move(read_member(file, archive, name, info, options),
                          std::back_inserter(arrays));
      } catch (const Error& error) {
        arrays.push_back({.name = name.substr(0, name.size() - 4),
                          .defect = excerpt(name) + ": " + error.what()});
      }
    } else if (!name.ends_with('/')) {
      arrays.push_back(unreadable_array(name, "a member that is not .npy"));
    }
  }
  return arrays;
}

}  // namespace ulpscope

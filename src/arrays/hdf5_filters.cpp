#include "src/arrays/hdf5_filters.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "support/shared_library.h"
#include "support/text.h"

namespace ulpscope {
namespace {

// The numbers are those of the HDF Group's list of registered filters.
constexpr H5Z_filter_t lzf_filter = 32000;
constexpr H5Z_filter_t zstandard_filter = 32015;

/// Returns the number of bytes written. That is 0 or more than `room` if they do not fit, or if
/// the data are damaged.
using Decompress = std::size_t (*)(std::span<const char> packed, void* into, std::size_t room);

std::size_t from_lzf(std::span<const char> packed, void* into, std::size_t room) {
  static unsigned (*const decompress)(const void*, unsigned, void*, unsigned) = SharedLibrary(
      {"liblzf.so.1"}, "is compressed with LZF, which needs the library liblzf (Debian's liblzf1)")
      ["lzf_decompress"];
  return packed.empty() ? 0
                        : decompress(packed.data(), static_cast<unsigned>(packed.size()), into,
                                     static_cast<unsigned>(room));
}

std::size_t from_zstandard(std::span<const char> packed, void* into, std::size_t room) {
  static std::size_t (*const decompress)(void*, std::size_t, const void*, std::size_t) =
      SharedLibrary({"libzstd.so.1"},
                    "is compressed with Zstandard, which needs the library libzstd (Debian's "
                    "libzstd1)")["ZSTD_decompress"];
  return decompress(into, room, packed.data(), packed.size());
}

/// HDF5 does not tell a filter how large a chunk is, so it tries larger and larger buffers.
template <Decompress decompress>
std::size_t undo_filter(unsigned flags, std::size_t /*count*/, const unsigned* /*settings*/,
                        std::size_t bytes, std::size_t* capacity, void** buffer) noexcept try {
  constexpr std::size_t largest_chunk = UINT32_MAX;
  for (std::size_t room = 4 * bytes + 4096; (flags & H5Z_FLAG_REVERSE) != 0; room *= 4) {
    room = std::min(room, largest_chunk);
    void* plain = H5allocate_memory(room, false);
    std::unique_ptr<void, herr_t (*)(void*)> owner(plain, H5free_memory);
    const auto size =
        plain == nullptr ? 0 : decompress({static_cast<const char*>(*buffer), bytes}, plain, room);
    if (size > 0 && size <= room) {
      H5free_memory(std::exchange(*buffer, owner.release()));
      *capacity = room;
      return size;
    }
    if (room == largest_chunk) {
      break;
    }
  }
  return 0;
} catch (const Error&) {
  return 0;  // The library is missing, as refuse_missing_filters will say.
}

}  // namespace

void register_hdf5_filters() {
  static std::once_flag is_done;
  std::call_once(is_done, [] {
    for (const H5Z_class2_t& filter :
         {H5Z_class2_t{H5Z_CLASS_T_VERS, lzf_filter, 0, 1, "lzf", nullptr, nullptr,
                       undo_filter<from_lzf>},
          H5Z_class2_t{H5Z_CLASS_T_VERS, zstandard_filter, 0, 1, "zstd", nullptr, nullptr,
                       undo_filter<from_zstandard>}}) {
      checked(H5Zregister(&filter));
    }
  });
}

void refuse_missing_filters(hid_t dataset) {
  static const std::map<H5Z_filter_t, std::string> names{
      {305, "LZO"},          {307, "bzip2"}, {32001, "Blosc"}, {32004, "LZ4"},
      {32008, "bitshuffle"}, {32013, "ZFP"}, {32017, "SZ"},    {32026, "Blosc2"}};
  const Handle creation(H5Dget_create_plist(dataset));
  for (int index = 0; index < H5Pget_nfilters(creation); ++index) {
    std::array<char, 64> own_name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, static_cast<unsigned>(index), nullptr, nullptr, nullptr,
                       own_name.size() - 1, own_name.data(), nullptr);
    if (filter == lzf_filter || filter == zstandard_filter) {
      (filter == lzf_filter ? from_lzf : from_zstandard)({}, nullptr, 0);  // Loads its library.
    } else if (H5Zfilter_avail(filter) <= 0) {
      throw Error(
          "needs the filter {} (number {}), which ulpscope does not have; where its plugin is "
          "installed, rewrite the file with 'h5repack -f GZIP=1'",
          names.contains(filter) ? names.at(filter) : excerpt(own_name.data()), filter);
    }
  }
}

}  // namespace ulpscope

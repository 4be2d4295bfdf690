#include "src/arrays/npz_writer.h"

#include <minizip/zip.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/files.h"

namespace ulpscope {
namespace {

constexpr std::array<std::pair<const Format*, const char*>, 12> numpy_types{{{&f16, "<f2"},
                                                                             {&bf16, "<V2"},
                                                                             {&f32, "<f4"},
                                                                             {&f64, "<f8"},
                                                                             {&i8, "|i1"},
                                                                             {&u8, "|u1"},
                                                                             {&i16, "<i2"},
                                                                             {&u16, "<u2"},
                                                                             {&i32, "<i4"},
                                                                             {&u32, "<u4"},
                                                                             {&i64, "<i8"},
                                                                             {&u64, "<u8"}}};

std::string npy_header(const Format& format, std::size_t count) {
  const auto type = std::ranges::find(numpy_types, &format, [](auto row) { return row.first; });
  constexpr char length = 118;  // So that the values start at byte 128.
  const auto text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                type->second, count);
  return std::string("\x93NUMPY\1\0", 8) + length + '\0' + fmt::format("{:{}}\n", text, length - 1);
}

}  // namespace

const Format* array_format(std::string_view name) {
  const auto found = std::ranges::find(numpy_types, name, [](auto row) { return row.first->name; });
  return found == numpy_types.end() ? nullptr : found->first;
}

std::string as_npz(const std::vector<NamedBytes>& arrays) {
  const TemporaryDirectory folder;
  const auto path = folder.path() / "arrays.npz";
  zipFile archive = zipOpen64(path.c_str(), APPEND_STATUS_CREATE);
  bool is_good = archive != nullptr;
  for (const auto& [name, given, bytes] : arrays) {
    const Format& format = given != nullptr ? *given : u8;
    const std::size_t count = bytes.size() / format.storage_bytes();
    const auto header = npy_header(format, count);
    is_good =
        is_good &&
        zipOpenNewFileInZip(archive, (name + ".npy").c_str(), nullptr, nullptr, 0, nullptr, 0,
                            nullptr, 0, 0) == ZIP_OK &&
        zipWriteInFileInZip(archive, header.data(), header.size()) == ZIP_OK &&
        zipWriteInFileInZip(archive, bytes.data(), count * format.storage_bytes()) == ZIP_OK &&
        zipCloseFileInZip(archive) == ZIP_OK;
  }
  if (zipClose(archive, nullptr) != ZIP_OK || !is_good) {
    throw Error("cannot write {}: {}", path.string(), system_message());
  }
  return read_file(path, 65536 * mebibyte);
}

}  // namespace ulpscope

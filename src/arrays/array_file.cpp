#include "src/arrays/array_file.h"

#include <algorithm>
#include <array>

#include "src/arrays/layout.h"
#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using namespace std::string_view_literals;

/// The signature stands at 0, or after a user block of 512 bytes times a power of two.
bool is_hdf5(const Storage& file) {
  for (std::uint64_t at = 0; at < file.size(); at = std::max<std::uint64_t>(512, 2 * at)) {
    if (file.bytes(at, 8) == "\x89HDF\r\n\x1a\n") {
      return true;
    }
  }
  return false;
}

bool looks_like_text(std::string_view head) {
  return std::ranges::none_of(head, [](unsigned char byte) {
    return byte < ' ' &&
           "\a\b\t\n\v\f\r\x1a\x1b"sv.find(static_cast<char>(byte)) == std::string::npos;
  });
}

const Format* format_of_extension(const std::string& extension) {
  return extension.empty() ? nullptr : find_format(extension.substr(1));
}

std::optional<Container> signed_container(const Storage& file, std::string_view head) {
  if (head.starts_with("\x93NUMPY")) {
    return Container::npy;
  }
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06")) {
    return Container::npz;
  }
  if (head.size() > 9 && head.substr(4, 5) == "\0\0\0\0{"sv &&
      "\"} \t\r\n"sv.find(head[9]) != head.npos) {
    return Container::safetensors;
  }
  if (head.size() > 3 && head.starts_with("CDF") && "\1\2\5"sv.find(head[3]) != head.npos) {
    return Container::netcdf;
  }
  // 116 bytes of text and an offset come before the version and the mark of the byte order.
  if (head.size() >= 128 && head.substr(0, 4).find('\0') == head.npos &&
      std::ranges::count(std::array{"\0\1IM"sv, "\0\2IM"sv, "\1\0MI"sv, "\2\0MI"sv},
                         head.substr(124, 4)) > 0) {
    return Container::matlab;
  }
  return is_hdf5(file) ? std::optional(Container::hdf5) : std::nullopt;
}

Container identify(const Storage& file, const std::string& extension, const ReadOptions& options) {
  const auto head = file.bytes(0, 4096);
  const auto is_among = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension) > 0;
  };
  const bool is_named_text = is_among({".csv", ".tsv", ".txt", ".log"});
  const bool is_named_typed =
      is_among({".npy", ".npz", ".h5", ".hdf5", ".nc", ".nc4", ".safetensors", ".pt", ".pth"});
  // With such a name, the offset is meant for the other file.
  if (const auto container = signed_container(file, head);
      container && (options.offset == 0 || is_named_typed || extension == ".mat")) {
    return *container;
  }
  if (is_named_typed ||
      (!options.container && options.offset == 0 && format_of_extension(extension) == nullptr)) {
    refuse_other_formats(file, extension);
  }
  if (is_named_typed) {
    throw Error("does not begin as a {} file does; it is truncated, or something else", extension);
  }
  if (extension == ".mat" && !looks_like_text(head) && options.format == nullptr) {
    throw Error("is truncated, or in MATLAB's format 4, which is not read; save it with -v7");
  }
  if (options.container &&
      (*options.container >= Container::table ? looks_like_text(head) : !is_named_text)) {
    return *options.container;
  }
  if (looks_like_text(head) && !is_among({".bin", ".raw"}) &&
      format_of_extension(extension) == nullptr) {
    return Container::table;
  }
  if (is_named_text) {
    throw Error("is binary or UTF-16; save it as UTF-8 text");
  }
  return starts_with_fortran_record(file, options) ? Container::fortran : Container::raw;
}

void give_shape(Array& array, const ReadOptions& options, bool is_fortran) {
  array.column_major = options.column_major.value_or(is_fortran && options.shape);
  if (!options.shape) {
    return;
  }
  if (element_count(*options.shape) != array.values()) {
    throw Error("holds {} values, and --shape {} needs {}", with_commas(array.values()),
                shape_text(*options.shape), with_commas(element_count(*options.shape)));
  }
  array.shape = *options.shape;
  array.has_shape = true;
}

void read_archive(const SharedStorage& storage, const ReadOptions& options, ArrayFile& file) {
  const auto members = zip_members(storage);
  if (is_pytorch(members)) {
    file.container = Container::pytorch;
    file.arrays = read_pytorch(members, *storage);
  } else {
    refuse_other_archives(members);
    file.arrays = read_npz(members, options);
  }
}

void read_into(ArrayFile& file, const SharedStorage& storage, const std::string& extension,
               ReadOptions options) {
  if (const Format* format = format_of_extension(extension)) {
    options.format = format;
  }
  switch (file.container) {
    case Container::npy: {
      const auto head = storage->bytes(0, npy_header_size(storage->bytes(0, npy_prefix_size)));
      file.arrays =
          read_npy("", head, storage->size(), [storage] { return Region{storage}; }, options);
      break;
    }
    case Container::npz:
    case Container::pytorch:
      read_archive(storage, options, file);
      break;
    case Container::netcdf:
      read_netcdf(storage, file);
      break;
    case Container::matlab:
      file.arrays = read_matlab(storage);
      break;
    case Container::hdf5:
      read_hdf5(storage, file);
      break;
    case Container::safetensors:
      read_safetensors(storage, file);
      break;
    case Container::raw:
      file.arrays = {read_raw(storage, options)};
      break;
    case Container::fortran:
      file.arrays = read_fortran(storage, options);
      break;
    case Container::table:
    case Container::log:
    case Container::nested:
      read_text(storage, extension, options, file);
  }
  refuse_too_many(file.arrays.size());
  if (file.container < Container::raw) {
    file.has_names = file.arrays.size() != 1 || !file.arrays.front().name.empty();
  } else if (file.container == Container::nested) {
    if (options.shape && !file.arrays.front().has_shape) {
      give_shape(file.arrays.front(), options, false);
    }
  } else if (file.container != Container::table) {
    if (options.shape && file.arrays.size() > 1) {
      file.arrays = {end_to_end(file.arrays)};
    }
    for (auto& array : file.arrays) {
      give_shape(array, options, file.container == Container::fortran);
    }
  } else if (options.shape && file.arrays.size() == 1) {
    give_shape(file.arrays.front(), {.shape = options.shape}, false);
  }
}

template <class Work>
auto naming(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}", with_name(name, error.what()));
  }
}

}  // namespace

std::string with_name(const std::string& name, std::string_view message) {
  return fmt::format("{}{}{}", name, message.starts_with(':') ? "" : ": ", message);
}

std::string_view name_of(Container container) {
  constexpr std::array names{"npy",    "npz", "hdf5",    "netcdf", "safetensors", "pytorch",
                             "matlab", "raw", "fortran", "table",  "log",         "nested"};
  return names.at(static_cast<std::size_t>(container));
}

Array unreadable_array(const std::string& name, std::string_view type) {
  return {.name = name,
          .defect = fmt::format("'{}' is {}, which ulpscope does not read", excerpt(name), type)};
}

void refuse_implausible_size(const Shape& shape, std::size_t element_bytes, const Storage& file) {
  // Deflate shrinks data 1,032 times at most.
  if (Bits{element_count(shape)} * element_bytes >
      std::max(Bits{1024 * mebibyte}, Bits{2048} * file.size())) {
    throw Error("the shape {} claims more data than the file holds", shape_text(shape));
  }
}

void refuse_too_many(std::size_t arrays) {
  if (arrays > most_arrays) {
    throw Error("holds more arrays than the limit of {}", with_commas(most_arrays));
  }
}

const Format* integer_format(std::size_t bytes, bool is_signed) {
  for (const Format* format :
       is_signed ? std::array{&i8, &i16, &i32, &i64} : std::array{&u8, &u16, &u32, &u64}) {
    if (format->storage_bytes() == bytes) {
      return format;
    }
  }
  return nullptr;
}

ArraySource::ArraySource(const std::filesystem::path& path)
    : name_(path.string()),
      extension_(lower_case((path.extension() == ".gz" ? path.stem() : path).extension().string())),
      storage_(naming(name_, [&] { return Storage::open(path); })) {}

Container ArraySource::container(const ReadOptions& options) const {
  return naming(name_, [&] { return identify(*storage_, extension_, options); });
}

bool ArraySource::is_typed(const ReadOptions& options) const {
  return container(options) < Container::raw || format_of_extension(extension_) != nullptr;
}

ArrayFile ArraySource::read(const ReadOptions& options) const {
  ArrayFile file{name_, container(options)};
  naming(name_, [&] { read_into(file, storage_, extension_, options); });
  for (auto& array : file.arrays) {
    array.defect = array.defect.empty() ? "" : with_name(name_, array.defect);
    array.open = [name = name_, open = std::move(array.open)] { return naming(name, open); };
  }
  return file;
}

std::optional<Array> as_one_array(const ArrayFile& file) {
  auto arrays = file.arrays;
  if (file.container == Container::table) {
    std::erase_if(arrays, [](const Array& column) { return column.holds_strings; });
  }
  if (arrays.size() == 1) {
    return arrays.front();
  }
  if (arrays.size() > 1 && file.container == Container::table) {
    return side_by_side(arrays);
  }
  if (arrays.size() > 1 && file.container == Container::fortran &&
      std::ranges::count(arrays, arrays.front().format, &Array::format) == std::ssize(arrays)) {
    return end_to_end(arrays);
  }
  return std::nullopt;
}

}  // namespace ulpscope

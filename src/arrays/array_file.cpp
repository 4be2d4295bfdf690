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
  return is_hdf5(file) ? std::optional(Container::hdf5) : std::nullopt;
}

Container identify(const Storage& file, const std::string& extension, const ReadOptions& options) {
  const auto head = file.bytes(0, 4096);
  const auto is_among = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, extension) > 0;
  };
  const bool is_named_text = is_among({".csv", ".tsv", ".txt", ".log"});
  if (const auto container = signed_container(file, head); container && options.offset == 0) {
    return *container;
  } else if (container && is_among({".npy", ".npz", ".h5", ".hdf5", ".nc", ".safetensors"})) {
    return *container;  // The offset is meant for the other file.
  }
  if (head.starts_with("CDF") && head.size() > 3 && head[3] <= 5) {
    throw Error("is classic NetCDF; convert it with 'nccopy -k nc4'");
  }
  if (is_among({".pkl", ".pickle", ".pt", ".pth"})) {
    throw Error("pickles are refused, since loading one runs code; save .npy or safetensors");
  }
  if (is_among({".npy", ".npz", ".h5", ".hdf5", ".nc", ".nc4", ".safetensors"})) {
    throw Error("does not begin as a {} file does; it is truncated, or something else", extension);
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
      file.arrays = read_npz(storage, options);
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
      read_text(storage, options,
                options.container == Container::table || extension == ".csv" || extension == ".tsv",
                file);
  }
  if (file.arrays.size() > most_arrays) {
    throw Error("holds more arrays than the limit of {}", with_commas(most_arrays));
  }
  if (file.container < Container::raw) {
    file.has_names = file.arrays.size() != 1 || !file.arrays.front().name.empty();
  } else if (!file.is_text() || file.container == Container::log) {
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
  constexpr std::array names{"npy", "npz", "hdf5", "safetensors", "raw", "fortran", "table", "log"};
  return names.at(static_cast<std::size_t>(container));
}

Array unreadable_array(const std::string& name, std::string_view type) {
  return {.name = name,
          .defect = fmt::format("'{}' is {}, which ulpscope does not read", excerpt(name), type)};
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

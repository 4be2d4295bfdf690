#include <nlohmann/json.hpp>

#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

// Eight bytes give the length of a JSON header, which lists each tensor's place in the rest.
namespace ulpscope {
namespace {

using Json = nlohmann::json;

constexpr std::size_t largest_header = 4 * mebibyte;

const Format* format_of_dtype(const std::string& type) {
  static const std::map<std::string, const Format*> formats{
      {"F64", &f64},      {"F32", &f32},      {"F16", &f16}, {"BF16", &bf16},
      {"F8_E4M3", &e4m3}, {"F8_E5M2", &e5m2}, {"C64", &f32}, {"I64", &i64},
      {"I32", &i32},      {"I16", &i16},      {"I8", &i8},   {"U64", &u64},
      {"U32", &u32},      {"U16", &u16},      {"U8", &u8},   {"BOOL", &u8}};
  const auto found = formats.find(type);
  return found == formats.end() ? nullptr : found->second;
}

Shape sizes_in(const Json& tensor, const char* key) {
  const auto list = tensor.find(key);
  if (list == tensor.end() || !list->is_array() || list->size() > 64 ||
      !std::ranges::all_of(*list, &Json::is_number_unsigned)) {
    throw Error("its {} is not a list of sizes", key);
  }
  return list->get<Shape>();
}

Array read_tensor(const std::string& name, const Json& tensor, const Region& data) {
  const Shape shape = sizes_in(tensor, "shape");
  const Shape span = sizes_in(tensor, "data_offsets");
  if (!tensor.contains("dtype") || !tensor["dtype"].is_string() || span.size() != 2 ||
      span[0] > span[1]) {
    throw Error("it has no dtype, or no start and end");
  }
  if (const auto held = data.storage->size() - data.offset; span[1] > held) {
    throw Error("the file is truncated: the header claims {} bytes of data, and {} follow it",
                with_commas(span[1]), with_commas(held));
  }
  const auto type = tensor["dtype"].get<std::string>();
  const Format* format = format_of_dtype(type);
  if (format == nullptr) {
    return unreadable_array(name, "of type " + excerpt(type));
  }
  const bool is_complex = type == "C64";
  const auto bytes = format->storage_bytes() * (is_complex ? 2 : 1);
  if (element_count(shape) * bytes != span[1] - span[0]) {
    throw Error("the shape {} claims {} bytes, and the tensor holds {}", shape_text(shape),
                with_commas(element_count(shape) * bytes), with_commas(span[1] - span[0]));
  }
  return packed_array(name, shape, {format, bytes, false, is_complex},
                      [region = Region{data.storage, data.offset + span[0]}] { return region; });
}

}  // namespace

void read_safetensors(const SharedStorage& file, ArrayFile& into) {
  std::uint64_t length = 0;
  file->read(0, sizeof length, &length);
  if (length > file->size() - sizeof length) {
    throw Error("is truncated: the header claims {} bytes, more than the file holds",
                with_commas(length));
  }
  if (length > largest_header) {
    throw Error("the header is larger than the limit of {} MiB", largest_header / mebibyte);
  }
  const auto header = Json::parse(file->bytes(sizeof length, length), nullptr, false);
  if (!header.is_object()) {
    throw Error("the header is not a JSON object");
  }
  for (const auto& [name, tensor] : header.items()) {
    try {
      if (name != "__metadata__") {
        into.arrays.push_back(read_tensor(name, tensor, {file, sizeof length + length}));
        continue;
      }
      for (const auto& [key, value] : tensor.items()) {
        if (value.is_structured()) {
          throw Error("'{}' is not a string", excerpt(key));
        }
        into.attributes.push_back(
            {"", key, value.is_string() ? value.get<std::string>() : value.dump()});
      }
    } catch (const Error& error) {
      throw Error("'{}': {}", excerpt(name), error.what());
    }
  }
}

}  // namespace ulpscope

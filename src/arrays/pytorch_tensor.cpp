#include "src/arrays/pytorch_tensor.h"

#include <algorithm>
#include <array>

#include "src/arrays/layout.h"
#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// Older types are named by their class of storage, and newer ones by their dtype.
struct TorchType {
  std::string_view storage;
  std::string_view dtype;
  const Format* format;
  bool is_complex = false;
};

constexpr std::array<TorchType, 18> torch_types{{
    {"torch.DoubleStorage", "torch.float64", &f64},
    {"torch.FloatStorage", "torch.float32", &f32},
    {"torch.HalfStorage", "torch.float16", &f16},
    {"torch.BFloat16Storage", "torch.bfloat16", &bf16},
    {"torch.ComplexDoubleStorage", "torch.complex128", &f64, true},
    {"torch.ComplexFloatStorage", "torch.complex64", &f32, true},
    {"torch.LongStorage", "torch.int64", &i64},
    {"torch.IntStorage", "torch.int32", &i32},
    {"torch.ShortStorage", "torch.int16", &i16},
    {"torch.CharStorage", "torch.int8", &i8},
    {"torch.ByteStorage", "torch.uint8", &u8},
    {"torch.BoolStorage", "torch.bool", &u8},
    {"", "torch.complex32", &f16, true},
    {"", "torch.float8_e4m3fn", &e4m3},
    {"", "torch.float8_e5m2", &e5m2},
    {"", "torch.uint16", &u16},
    {"", "torch.uint32", &u32},
    {"", "torch.uint64", &u64},
}};

std::uint64_t pickled_size(const Pickled& value) {
  if (value.kind != Pickled::Kind::integer || value.bits < 0) {
    throw Error("is damaged: a size is no whole number");
  }
  return static_cast<std::uint64_t>(value.bits);
}

bool lies_in_order(const Shape& shape, const Shape& strides, bool column_major) {
  std::uint64_t expected = 1;
  for (std::size_t step = 0; step < shape.size(); ++step) {
    const auto axis = column_major ? step : shape.size() - 1 - step;
    if (shape[axis] != 1 && strides[axis] != expected) {
      return false;
    }
    expected *= shape[axis];
  }
  return true;
}

/// How many elements of its storage a tensor reaches over, or more than any storage has.
Bits elements_needed(const Shape& shape, const Shape& strides, std::uint64_t offset) {
  if (element_count(shape) == 0) {
    return 0;
  }
  Bits end = Bits{offset} + 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    end += Bits{shape[axis] - 1} * strides[axis];
  }
  return end;
}

/// PyTorch saves conj() and neg() as marks beside the unchanged values.
void apply_sign_marks(Array& array, const Pickled& marks) {
  std::array<bool, 2> flips{};  // Of the real and the imaginary part.
  for (std::size_t index = 0; index + 1 < marks.items.size(); index += 2) {
    const auto mark = marks.items[index]->text;
    if ((mark != "conj" && mark != "neg") || array.format->is_integer()) {
      throw Error("has the mark '{}', which ulpscope does not read", excerpt(mark));
    }
    if (marks.items[index + 1]->bits != 0) {
      flips = {flips[0] != (mark == "neg"), !flips[1]};
    }
  }
  if (!flips[0] && !flips[1]) {
    return;
  }
  array.open = [flips, open = array.open, parts = array.parts(),
                size = array.format->storage_bytes()]() -> Reader {
    return [=, read = open()](std::uint64_t first, std::size_t count, std::byte* into) {
      read(first, count, into);
      for (std::size_t index = 0; index < count; ++index) {
        if (flips[(first + index) % parts]) {
          into[(index + 1) * size - 1] ^= std::byte{0x80};
        }
      }
    };
  };
}

}  // namespace

Shape pickled_sizes(const Pickled& list) {
  if (list.kind != Pickled::Kind::list || list.items.size() > 64) {
    throw Error("is damaged: its shape is no list of at most 64 sizes");
  }
  Shape sizes;
  for (const Pickled* item : list.items) {
    sizes.push_back(pickled_size(*item));
  }
  return sizes;
}

Array read_pickled_tensor(const std::string& name, const Pickled& arguments, bool is_v3,
                          const TensorStorages& storages) {
  // They are the storage, offset, shape, strides, requires_grad, hooks, in v3 the dtype, and marks.
  if (arguments[0].kind != Pickled::Kind::reference) {
    throw Error("is damaged: it has no storage");
  }
  const Pickled& storage = *arguments[0].arguments;  // "storage", its class, key, device and size.
  const auto type_name = is_v3 ? arguments[6].text : storage[1].text;
  const auto* type =
      std::ranges::find(torch_types, type_name, is_v3 ? &TorchType::dtype : &TorchType::storage);
  if (type == torch_types.end() || type_name.empty()) {
    return unreadable_array(name, "of type " + excerpt(type_name));
  }
  const auto offset = pickled_size(arguments[1]);
  const Shape shape = pickled_sizes(arguments[2]);
  const Shape strides = pickled_sizes(arguments[3]);
  const std::size_t size = type->format->storage_bytes() * (type->is_complex ? 2 : 1);
  const auto member = storages.by_key.find(storage[2].text);
  if (member == storages.by_key.end() || strides.size() != shape.size() ||
      elements_needed(shape, strides, offset) > member->second->size / size) {
    throw Error("is damaged: the shape {} claims more data than the file holds", shape_text(shape));
  }
  refuse_implausible_size(shape, size, storages.file);
  const bool by_rows = lies_in_order(shape, strides, false);
  const bool by_columns = !by_rows && lies_in_order(shape, strides, true);
  Array array =
      packed_array(name, shape, {type->format, size, storages.big_endian, type->is_complex},
                   [=, open = member->second->open] {
                     Region region = open();
                     region.offset += offset * size;
                     return by_rows || by_columns ? region : gathered(region, shape, strides, size);
                   });
  array.column_major = by_columns;
  if (const std::size_t marks = is_v3 ? 7 : 6; arguments.items.size() > marks) {
    apply_sign_marks(array, arguments[marks]);
  }
  return array;
}

}  // namespace ulpscope

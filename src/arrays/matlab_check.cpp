#include "src/arrays/matlab_check.h"

#include <matio.h>
#include <zlib.h>

#include <algorithm>

#include "src/arrays/header_fields.h"
#include "src/arrays/readers.h"
#include "support/context.h"

// The layout is that of MathWorks' "MAT-File Format", chapter 1.
namespace ulpscope {
namespace {

constexpr std::uint64_t matlab_header_bytes = 128;

struct MatlabElement {
  std::uint64_t type;
  std::uint64_t start;  // Of its data.
  std::uint64_t bytes;
  std::uint64_t next;
};

struct MatlabElements {
  const Storage& file;
  bool big_endian;
  std::size_t arrays = 0;

  static void require(bool is_sound) {
    if (!is_sound) {
      throw Error("is truncated or damaged");
    }
  }

  std::uint64_t word_at(std::uint64_t offset) const {
    return field_at(file, offset, 4, big_endian);
  }

  MatlabElement at(std::uint64_t offset) const {
    const auto type = word_at(offset);
    if (type >> 16 != 0) {  // Up to four bytes share eight with their type and length.
      require(type >> 16 <= 4 && offset + 8 <= file.size());
      return {type & 0xffff, offset + 4, type >> 16, offset + 8};
    }
    const auto bytes = word_at(offset + 4);
    require(offset + 8 + bytes <= file.size());
    return {type, offset + 8, bytes,
            offset + 8 + (type == MAT_T_COMPRESSED ? bytes : (bytes + 7) / 8 * 8)};
  }

  /// Its parts are the flags, the shape, the name, and then what its class needs.
  void check_array(const MatlabElement& array, int depth) {
    require(array.type == MAT_T_MATRIX && depth <= 64);
    refuse_too_many(++arrays / 2);  // Structures and cells count here too.
    std::vector<MatlabElement> parts;
    std::uint64_t members = 0;
    for (auto offset = array.start; offset < array.start + array.bytes;) {
      const auto part = at(offset);
      require(part.start + part.bytes <= array.start + array.bytes && parts.size() < 8);
      if (part.type == MAT_T_MATRIX) {
        check_array(part, depth + 1);
        ++members;
      } else {
        parts.push_back(part);
      }
      offset = part.next;
    }
    if (array.bytes > 0) {
      require(parts.size() >= 3 && parts[0].start == array.start + 8 && parts[0].bytes == 8 &&
              parts[0].type == MAT_T_UINT32);
      check_counts(parts, members);
    }
  }

  static std::uint64_t numbers_in(const MatlabElement& values) {
    const auto size =
        values.type <= MAT_T_UINT64 ? Mat_SizeOf(static_cast<matio_types>(values.type)) : 0;
    require(size > 0 && values.bytes % size == 0);
    return values.bytes / size;
  }

  void check_counts(const std::vector<MatlabElement>& parts, std::uint64_t members) const {
    const auto flags = word_at(parts[0].start);
    const auto kind = flags & 0xff;
    if (kind == MAT_C_OPAQUE) {
      return;  // It has no shape.
    }
    // With other types than these, matio goes on at the wrong place.
    require(parts[1].type == MAT_T_INT32 && parts[2].type == MAT_T_INT8);
    require(parts[1].bytes >= 8 && parts[1].bytes <= 4 * 64 && parts[1].bytes % 4 == 0);
    Shape shape(parts[1].bytes / 4);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = word_at(parts[1].start + 4 * axis);
    }
    const auto count = element_count(shape);
    if (kind == MAT_C_CELL || kind == MAT_C_FUNCTION) {
      require(members == count && parts.size() == 3);
    } else if (kind == MAT_C_STRUCT) {
      require(parts.size() == 5 && parts[3].bytes == 4 && parts[3].type == MAT_T_INT32 &&
              parts[3].next == parts[3].start + 4 && parts[4].type == MAT_T_INT8);
      const auto name_bytes = word_at(parts[3].start);
      require(name_bytes > 0 && parts[4].bytes % name_bytes == 0 &&
              members == Bits{count} * (parts[4].bytes / name_bytes));
    } else if (kind == MAT_C_CHAR) {
      require(parts.size() == 4 && members == 0 &&
              count <= std::max<std::uint64_t>(parts[3].bytes, 1));
    } else if (kind == MAT_C_SPARSE) {
      require(parts.size() == ((flags & MAT_F_COMPLEX) != 0 ? 7 : 6) && members == 0);
      require(parts[3].type == MAT_T_INT32 && parts[4].type == MAT_T_INT32);
      // MATLAB calls the bytes of a logical one doubles.
      require((flags & MAT_F_LOGICAL) != 0 ? parts.size() == 6
                                           : numbers_in(parts[5]) == numbers_in(parts.back()));
    } else if (kind >= MAT_C_DOUBLE && kind <= MAT_C_UINT64) {
      require(parts.size() == ((flags & MAT_F_COMPLEX) != 0 ? 5 : 4) && members == 0);
      for (const MatlabElement& values : std::span(parts).subspan(3)) {
        require(numbers_in(values) == count);
      }
    } else {
      require(kind == MAT_C_OBJECT);
    }
  }
};

void append_inflated(const Storage& file, const MatlabElement& element, Storage& copy) {
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string packed;
  std::vector<Bytef> plain(mebibyte / 4);
  for (int status = Z_OK; status != Z_STREAM_END;) {
    throw_if_interrupted();
    if (stream.avail_in == 0) {
      packed = file.bytes(element.start + stream.total_in,
                          std::min<std::uint64_t>(plain.size(), element.bytes - stream.total_in));
      stream.next_in = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_in = static_cast<uInt>(packed.size());
    }
    stream.next_out = plain.data();
    stream.avail_out = static_cast<uInt>(plain.size());
    status = inflate(&stream, Z_NO_FLUSH);
    MatlabElements::require(status == Z_OK || status == Z_STREAM_END);
    copy.write(copy.size(), plain.size() - stream.avail_out, plain.data());
  }
}

void append_bytes(const Storage& file, std::uint64_t start, std::uint64_t end, Storage& copy) {
  for (; start < end; start += mebibyte) {
    throw_if_interrupted();
    const auto bytes = file.bytes(start, std::min<std::uint64_t>(mebibyte, end - start));
    copy.write(copy.size(), bytes.size(), bytes.data());
  }
}

}  // namespace

CheckedMatlab checked_matlab(const SharedStorage& file, bool big_endian) {
  const auto copy = Storage::temporary();
  CheckedMatlab sound{copy};
  append_bytes(*file, 0, matlab_header_bytes, *copy);
  // MATLAB keeps the insides of its objects in a nameless array. The objects are refused anyway.
  const auto objects = field_at(*file, matlab_header_bytes - 12, 8, big_endian);
  const MatlabElements stored{*file, big_endian};
  MatlabElements plain{*copy, big_endian};
  for (auto offset = matlab_header_bytes; offset < file->size();) {
    try {
      const auto element = stored.at(offset);
      if (const auto start = copy->size(); offset != objects) {
        if (element.type == MAT_T_COMPRESSED) {
          append_inflated(*file, element, *copy);
        } else {
          append_bytes(*file, offset, element.next, *copy);
        }
        const auto array = plain.at(start);
        MatlabElements::require(array.start + array.bytes == copy->size());
        plain.check_array(array, 0);
        ++sound.variables;
      }
      offset = element.next;
    } catch (const Error& error) {
      throw Error("the variable at byte {} {}", offset, error.what());
    }
  }
  return sound;
}

}  // namespace ulpscope

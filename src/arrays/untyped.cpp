#include "src/arrays/layout.h"
#include "src/arrays/readers.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

// Raw bytes and Fortran's sequential unformatted records, neither of which says what it holds.
namespace ulpscope {
namespace {

const Format& stated_format(const ReadOptions& options, const char* contents) {
  if (options.format == nullptr) {
    throw Error("is {}; state the type of its values, as in --format f32", contents);
  }
  // TF32 is stored as binary32, and the low bits are not ours to drop unseen.
  return *options.format == tf32 ? f32 : *options.format;
}

/// A record's length stands before and after it. In gfortran's and Intel's files, a record over
/// 2 GiB comes in pieces, and a negative length in front says that another follows.
struct Markers {
  std::uint64_t bytes;
  bool big_endian;

  std::int64_t at(const Storage& file, std::uint64_t offset) const {
    std::uint64_t word = 0;
    file.read(offset, bytes, &word);
    word = big_endian ? __builtin_bswap64(word) : word << (64 - 8 * bytes);
    return static_cast<std::int64_t>(word) >> (64 - 8 * bytes);
  }
};

struct Piece {
  std::uint64_t length;
  bool continues;
};

std::uint64_t magnitude(std::int64_t marker) {
  return marker < 0 ? 0 - static_cast<std::uint64_t>(marker) : static_cast<std::uint64_t>(marker);
}

/// Empty unless a whole piece of a record stands there.
std::optional<Piece> whole_piece(const Storage& file, std::uint64_t size, Markers markers,
                                 std::uint64_t offset) {
  if (offset > size || size - offset < 2 * markers.bytes) {
    return std::nullopt;
  }
  const auto front = markers.at(file, offset);
  const auto length = magnitude(front);
  if (length > size - offset - 2 * markers.bytes ||
      magnitude(markers.at(file, offset + markers.bytes + length)) != length) {
    return std::nullopt;
  }
  return Piece{length, front < 0};
}

/// Of the layouts that fit the first records, the one that gets furthest.
std::optional<Markers> find_markers(const Storage& file, const ReadOptions& options) {
  std::optional<Markers> best;
  std::uint64_t furthest = 0;
  for (const Markers markers : {Markers{4, false}, {4, true}, {8, false}, {8, true}}) {
    std::uint64_t offset = options.offset;
    bool holds_data = false;  // Raw zeros also read as empty records.
    for (int count = 0; count < 4 && options.big_endian != !markers.big_endian; ++count) {
      const auto piece = whole_piece(file, file.size(), markers, offset);
      if (!piece) {
        break;
      }
      holds_data = holds_data || piece->length != 0;
      offset += piece->length + 2 * markers.bytes;
    }
    if (holds_data && offset - options.offset > furthest) {
      furthest = offset - options.offset;
      best = markers;
    }
  }
  return best;
}

/// The bytes of some pieces of a file, end to end.
struct Extents {
  std::vector<std::uint64_t> offsets{};
  std::vector<std::uint64_t> starts{0};
};

Array array_of(std::string name, const SharedStorage& file, const Extents& extents,
               const Format& stated, bool big_endian) {
  // A record of counts or of mixed types is compared as whole numbers, and so exactly.
  const auto length = extents.starts.back();
  const Format* fitting = length % 4 == 0 ? &i32 : &u8;
  const Format* format = length % stated.storage_bytes() == 0 ? &stated : fitting;
  const auto size = format->storage_bytes();
  Reader reader = [=](std::uint64_t first, std::size_t count, std::byte* into) {
    for_each_stretch(
        extents.starts, first * size, count * size,
        [&](std::size_t piece, std::uint64_t skip, std::size_t done, std::size_t bytes) {
          file->read(extents.offsets[piece] + skip, bytes, into + done);
        });
    normalise(*format, big_endian, count, into);
  };
  if (extents.offsets.size() == 1) {
    reader = packed_reader({file, extents.offsets.front()}, {format, size, big_endian});
  }
  return {.name = std::move(name),
          .format = format,
          .shape = {length / size},
          .has_shape = false,
          .open = [reader] { return reader; }};
}

/// Gives `visit` the place of each piece's data, and stops if that returns false.
template <class Visit>
void for_each_piece(const Storage& file, Markers markers, std::uint64_t offset,
                    const Visit& visit) {
  const auto size = file.size();
  bool is_unfinished = false;
  for (std::uint64_t record = 1; offset < size || is_unfinished; record += is_unfinished ? 0 : 1) {
    throw_if_interrupted();
    const auto piece = whole_piece(file, size, markers, offset);
    if (!piece) {
      throw Error(
          "record {}, at byte {}, is truncated or its two lengths disagree; if these are not "
          "Fortran records, give --as raw",
          record, offset);
    }
    if (!visit(offset + markers.bytes, *piece)) {
      return;
    }
    offset += piece->length + 2 * markers.bytes;
    is_unfinished = piece->continues;
  }
}

/// For more records than can be told apart.
Array all_records(const SharedStorage& file, Markers markers, std::uint64_t offset,
                  const Format& format) {
  const auto copy = Storage::temporary();
  std::uint64_t written = 0;
  std::string pending;
  const auto flush = [&] {
    copy->write(written, pending.size(), pending.data());
    written += pending.size();
    pending.clear();
  };
  for_each_piece(*file, markers, offset, [&](std::uint64_t start, Piece piece) {
    for (std::uint64_t done = 0; done < piece.length; done += mebibyte) {
      pending += file->bytes(start + done, std::min<std::uint64_t>(mebibyte, piece.length - done));
      if (pending.size() >= mebibyte) {
        flush();
      }
    }
    if (!piece.continues && (written + pending.size()) % format.storage_bytes() != 0) {
      throw Error("has over {} records, and the one at byte {} is not of {} values alone",
                  with_commas(most_arrays), start, format.name);
    }
    return true;
  });
  flush();
  return array_of("all records", copy, {{0}, {0, written}}, format, markers.big_endian);
}

}  // namespace

Array read_raw(const SharedStorage& file, const ReadOptions& options) {
  const Format& format = stated_format(options, "binary, and of no kind that names its type");
  if (options.offset > file->size()) {
    throw Error("has {} bytes, fewer than --offset", with_commas(file->size()));
  }
  const auto length = file->size() - options.offset;
  if (length % format.storage_bytes() != 0) {
    throw Error("{} bytes are no whole number of {} values; it is truncated, or needs --offset",
                with_commas(length), format.name);
  }
  return array_of("", file, {{options.offset}, {0, length}}, format,
                  options.big_endian.value_or(false));
}

bool starts_with_fortran_record(const Storage& file, const ReadOptions& options) {
  return find_markers(file, options).has_value();
}

std::vector<Array> read_fortran(const SharedStorage& file, const ReadOptions& options) {
  const Format& format = stated_format(options, "made of Fortran records");
  const auto markers =
      find_markers(*file, options).value_or(Markers{4, options.big_endian.value_or(false)});
  std::vector<Array> records;
  Extents extents;
  std::size_t pieces = 0;
  for_each_piece(*file, markers, options.offset, [&](std::uint64_t start, Piece piece) {
    extents.offsets.push_back(start);
    extents.starts.push_back(extents.starts.back() + piece.length);
    if (!piece.continues) {
      records.push_back(array_of(fmt::format("record {}", records.size() + 1), file,
                                 std::exchange(extents, {}), format, markers.big_endian));
    }
    return ++pieces <= most_arrays;
  });
  return pieces <= most_arrays ? records
                               : std::vector{all_records(file, markers, options.offset, format)};
}

}  // namespace ulpscope

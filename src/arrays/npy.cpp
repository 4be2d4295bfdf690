#include <charconv>

#include "src/arrays/readers.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

// The format is that of numpy.lib.format, versions 1.0 to 3.0.
namespace ulpscope {
namespace {

constexpr std::size_t largest_record = 16 * mebibyte;

/// A Python literal: an atom, or the members of a tuple, list or dictionary.
struct Literal {
  char bracket = 0;
  std::string atom{};
  std::vector<Literal> members{};  // A dictionary's keys and values alternate.

  const Literal& operator[](std::string_view key) const {
    for (std::size_t index = 0; index + 1 < members.size(); index += 2) {
      if (members[index].atom == key) {
        return members[index + 1];
      }
    }
    throw Error("the header has no '{}'", key);
  }
};

Literal parse_literal(std::string_view& text, int depth) {
  text = trim(text);
  if (text.empty() || depth > 16) {
    throw Error("the header {}",
                text.empty() ? "ends early" : "is nested deeper than the limit of 16");
  }
  if (const auto kind = std::string_view("([{").find(text[0]); kind != text.npos) {
    Literal group{text[0]};
    for (text.remove_prefix(1); !(text = trim(text)).starts_with(")]}"[kind]);) {
      group.members.push_back(parse_literal(text, depth + 1));
      text = trim(text);
      text.remove_prefix(text.starts_with(',') || text.starts_with(':') ? 1 : 0);
    }
    text.remove_prefix(1);
    return group;
  }
  const std::size_t quotes = text[0] == '\'' || text[0] == '"' ? 1 : 0;
  const auto end = quotes == 1 ? text.find(text[0], 1) : text.find_first_of(",:)]} ");
  if (end == 0 || end == text.npos) {
    throw Error("the header cannot be read at '{}'", excerpt(text));
  }
  Literal atom{0, std::string(text.substr(quotes, end - quotes))};
  text.remove_prefix(end + quotes);
  return atom;
}

/// `rest` is what may follow the digits: Python 2's L, or the unit of a date.
std::uint64_t size_in(std::string_view text, char rest) {
  std::uint64_t size = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), size);
  if (failure != std::errc{} || (end != text.end() && *end != rest)) {
    throw Error("the header has '{}' where a size belongs", excerpt(text));
  }
  return size;
}

Shape shape_in(const Literal& tuple) {
  if (tuple.bracket != '(' || tuple.members.size() > 64) {
    throw Error("the header's shape is not a tuple of at most 64 sizes");
  }
  Shape shape;
  for (const auto& extent : tuple.members) {
    shape.push_back(size_in(extent.atom, 'L'));
  }
  return shape;
}

const Format* format_of(char kind, std::uint64_t bytes, const Format* stated) {
  const bool stated_fits = stated != nullptr && stated->storage_bytes() == bytes;
  switch (kind) {
    case 'f':
      for (const Format* format : {&f16, &f32, &f64}) {
        if (bytes == format->storage_bytes()) {
          return format;
        }
      }
      // A long double's header does not say whether x86 or Arm wrote it. ml_dtypes writes f1.
      if (stated_fits) {
        return stated;
      }
      return bytes == 16 ? &f80 : nullptr;
    case 'V':
      return stated_fits ? stated : nullptr;
    case 'i':
    case 'm':
    case 'M':
      return integer_format(bytes, true);
    case 'u':
    case 'b':
      return integer_format(bytes, false);
    case 'S':
    case 'U':
      return &u64;
    default:
      return nullptr;
  }
}

Packing packing_of(std::string_view type, const Format* stated) {
  const bool big_endian = type.starts_with('>');
  type.remove_prefix(type.find_first_of("<>|=") == 0 ? 1 : 0);
  const char kind = type.empty() ? ' ' : type[0];
  if (kind == 'O') {
    throw Error("holds pickled Python objects, which are refused; save plain numbers");
  }
  const auto size = size_in(type.substr(type.empty() ? 0 : 1), '[');
  if (size > largest_record) {
    throw Error("an element is larger than the limit of {} MiB", largest_record / mebibyte);
  }
  const Format* format = nullptr;
  if (kind != 'c') {
    format = format_of(kind, size, stated);
  } else if (size % 2 == 0) {
    format = format_of('f', size / 2, stated);
  }
  return {.format = size == 0 ? nullptr : format,
          .bytes = kind == 'U' ? 4 * size : size,
          .big_endian = big_endian,
          .is_complex = kind == 'c',
          .is_string = kind == 'S' || kind == 'U',
          .is_utf32 = kind == 'U'};
}

struct RecordField {
  std::string name;
  std::string type;
  Packing packing;
};

/// Lists the plain fields of a type, and moves `offset` past it.
void list_fields(const Literal& type, const std::string& name, const Format* stated,
                 std::size_t& offset, std::vector<RecordField>& fields) {
  if (offset > largest_record || fields.size() > most_arrays || name.size() > 1024) {
    throw Error("the structured type is beyond the limits of size");
  }
  if (type.bracket == 0) {
    fields.push_back({name, type.atom, packing_of(type.atom, stated)});
    fields.back().packing.offset = offset;
    offset += fields.back().packing.bytes;
    return;
  }
  if (type.members.empty()) {
    throw Error("the structured type has no fields");
  }
  for (const auto& field : type.members) {
    if (field.members.size() < 2) {
      throw Error("a field of the structured type has no name or no type");
    }
    const Literal& title = field.members[0];
    const auto& own = title.members.empty() ? title.atom : title.members.back().atom;
    const auto full = name.empty() ? own : name + "." + own;
    if (own.empty()) {
      offset += packing_of(field.members[1].atom, nullptr).bytes;  // Padding.
    } else if (field.members.size() == 2) {
      list_fields(field.members[1], full, stated, offset, fields);
    } else {
      const auto count = element_count(shape_in(field.members[2]));
      for (std::uint64_t index = 0; index < count; ++index) {
        const auto before = offset;
        list_fields(field.members[1], fmt::format("{}.{}", full, index), stated, offset, fields);
        if (offset == before) {
          break;
        }
      }
    }
  }
}

/// Read as x86's long double, a binary128 value would lose its sign, its exponent and its leading
/// digits, which lie where x86 has padding.
void refuse_binary128(const Region& region, Packing packing, const Shape& shape) {
  constexpr std::uint64_t block = 16384;
  packing.format = &f128;
  const Reader read = packed_reader(region, packing);
  const auto count = element_count(shape) * (packing.is_complex ? 2 : 1);
  bool is_malformed = false;
  bool has_x86_digits = false;
  bool has_binary128_exponent = false;
  for (std::uint64_t first = 0; first < count && !is_malformed; first += block) {
    throw_if_interrupted();
    BitArray values(f128, std::min(block, count - first));
    read(first, values.size(), values.bytes().data());
    for (std::size_t index = 0; index < values.size(); ++index) {
      const Bits bits = values[index];
      const bool has_exponent = (bits >> f80.precision & low_bits(f80.exponent_bits)) != 0;
      is_malformed |= has_exponent != ((bits & bit(f80.fraction_bits)) != 0);
      has_x86_digits |= (bits & low_bits(f80.precision)) != 0;
      has_binary128_exponent |= bits >> f128.fraction_bits != 0;
    }
  }
  if (is_malformed || (has_binary128_exponent && !has_x86_digits)) {
    throw Error(
        "its long doubles do not look like x86's; give --format f128 if another kind of machine "
        "wrote them, and else --format f80");
  }
}

}  // namespace

std::size_t npy_header_size(std::string_view prefix) {
  if (prefix.size() < npy_prefix_size || !prefix.starts_with("\x93NUMPY")) {
    throw Error("is truncated, or has no .npy header");
  }
  if (prefix[6] < 1 || prefix[6] > 3) {
    throw Error("has version {} of the .npy format, and only 1 to 3 are known", prefix[6] & 0xff);
  }
  const std::size_t digits = prefix[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &prefix[8], digits);
  if (length > mebibyte) {
    throw Error("the header claims {} bytes, more than the limit of 1 MiB", with_commas(length));
  }
  return 8 + digits + length;
}

std::vector<Array> read_npy(const std::string& name, std::string_view head, std::uint64_t size,
                            const std::function<Region()>& open, const ReadOptions& options) {
  const auto start = npy_header_size(head);
  if (head.size() < start || size < start) {
    throw Error("is truncated: it ends at byte {}, within the header", head.size());
  }
  auto text = head.substr(0, start).substr(head[6] == 1 ? 10 : 12);
  const Literal header = parse_literal(text, 0);
  const Shape shape = shape_in(header["shape"]);
  const auto& order = header["fortran_order"].atom;
  if (order != "True" && order != "False") {
    throw Error("the header's fortran_order is neither True nor False");
  }
  std::vector<RecordField> fields;
  std::size_t record_bytes = 0;
  list_fields(header["descr"], name, options.format, record_bytes, fields);
  const Bits claimed = Bits{element_count(shape)} * record_bytes;
  if (claimed > size - start) {
    throw Error("is truncated: the header claims {} elements of {} bytes, and {} bytes follow it",
                with_commas(element_count(shape)), record_bytes, with_commas(size - start));
  }
  if (claimed < size - start) {
    throw Error("{} bytes follow the array; save several arrays as .npz",
                with_commas(size - start - static_cast<std::uint64_t>(claimed)));
  }
  std::vector<Array> arrays;
  for (auto& [field_name, type, packing] : fields) {
    if (packing.format == nullptr) {
      arrays.push_back(unreadable_array(field_name, "of numpy's type " + excerpt(type)));
      arrays.back().defect +=
          packing.bytes <= 2 ? " unless --format names it, as in --format bf16" : "";
      continue;
    }
    packing.record_bytes = record_bytes;
    const bool is_guessed =
        packing.format == &f80 && (options.format == nullptr || *options.format != f80);
    arrays.push_back(packed_array(field_name, shape, packing, [=, layout = packing] {
      Region region = open();
      region.offset += start;
      if (is_guessed) {
        refuse_binary128(region, layout, shape);
      }
      return region;
    }));
    arrays.back().column_major = order == "True";
    if (const auto bracket = type.find('['); bracket != type.npos) {
      arrays.back().time_unit = type.substr(bracket + 1, type.size() - bracket - 2);
    }
  }
  return arrays;
}

}  // namespace ulpscope

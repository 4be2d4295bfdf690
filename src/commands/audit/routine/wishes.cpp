#include "src/commands/audit/routine/wishes.h"

#include <algorithm>
#include <charconv>

#include "device/ptx/binding.h"
#include "src/arrays/array_file.h"
#include "src/commands/audit/routine/traced_launch.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Slots = std::vector<Slot>;

std::optional<Dimensions> dimensions_in(const std::optional<std::string>& text,
                                        std::string_view option) {
  if (!text) {
    return std::nullopt;
  }
  const auto words = split(*text, ",x ");
  std::array<unsigned, 3> sizes{1, 1, 1};
  bool is_good = !words.empty() && words.size() <= sizes.size();
  for (std::size_t axis = 0; is_good && axis < words.size(); ++axis) {
    const char* const end = words[axis].data() + words[axis].size();
    const auto [next, problem] = std::from_chars(words[axis].data(), end, sizes[axis]);
    is_good = next == end && problem == std::errc{} && sizes[axis] != 0;
  }
  if (!is_good) {
    throw Error("{} {}: write one to three whole numbers above 0, as in 4 or 16,16", option,
                excerpt(*text));
  }
  return Dimensions{sizes[0], sizes[1], sizes[2]};
}

/// A slot, or one field of all its elements.
struct Column {
  std::size_t slot;
  std::optional<std::size_t> field;
};

std::optional<Column> find_column(const Slots& slots, std::string name) {
  std::ranges::replace(name, '%', '.');  // As Fortran writes a member.
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot].name() == name) {
      return Column{slot, {}};
    }
    for (std::size_t field = 0; field < slots[slot].own->fields.size(); ++field) {
      if (slots[slot].name() + slots[slot].own->fields[field].name == name) {
        return Column{slot, field};
      }
    }
  }
  auto found = std::ranges::find_if(slots, [&](const Slot& slot) { return slot.is_named(name); });
  if (found == slots.end()) {
    found = std::ranges::find(slots, lower_case(name),
                              [](const Slot& slot) { return lower_case(slot.name()); });
  }
  return found == slots.end()
             ? std::nullopt
             : std::optional(Column{static_cast<std::size_t>(found - slots.begin()), {}});
}

std::string names_of_slots(const Slots& slots) {
  std::vector<std::string> names;
  std::ranges::transform(slots, std::back_inserter(names), &Slot::name);
  return join(names, ", ");
}

Column column_named(const Slots& slots, const std::string& name, std::string_view option) {
  if (const auto found = find_column(slots, name)) {
    return *found;
  }
  throw Error("{}: there is no parameter '{}'; the parameters are {}", option, excerpt(name),
              names_of_slots(slots));
}

/// Gathers one launch's values, and sees that an array of structures has all its members.
class GivenColumns {
 public:
  explicit GivenColumns(const Slots& slots) : slots_(slots), launch_(slots.size()) {}
  GivenColumns(const Slots& slots, GivenLaunch start) : slots_(slots), launch_(std::move(start)) {}

  /// `value_at(position, format)` gives each of the `count` values.
  template <class ValueAt>
  void put(const Column& column, std::size_t count, const ValueAt& value_at) {
    const Slot& slot = slots_[column.slot];
    const std::size_t step = column.field ? slot.own->fields.size() : 1;
    SlotValues& values = launch_[column.slot];
    auto& fields = fields_[column.slot];
    if (column.field && !fields.empty() && values.size() != count * step) {
      throw Error("the members of {} must all have the same number of values", slot.name());
    }
    if (count == 0 ||
        count * step > (slot.fixed_length != 0 ? slot.fixed_length : most_slot_numbers)) {
      throw Error("{} holds from 1 to {} values, not {}", slot.name(),
                  with_commas(slot.fixed_length != 0 ? slot.fixed_length : most_slot_numbers),
                  with_commas(count * step));
    }
    values.resize(count * step);
    for (std::size_t position = 0; position < count; ++position) {
      const std::size_t index = position * step + column.field.value_or(0);
      const Format& format = slot.narrowest(index);
      values[index] = slot_word(format, value_at(position, format));
      fields.insert(index % slot.own->fields.size());
    }
  }

  GivenLaunch finish() {
    for (const auto& [number, fields] : fields_) {
      const Slot& slot = slots_[number];
      for (std::size_t field = 0; field < slot.own->fields.size(); ++field) {
        if (!fields.contains(field)) {
          throw Error("{}{} has no values", slot.name(), slot.own->fields[field].name);
        }
      }
      launch_[number].resize(std::max(launch_[number].size(), slot.fixed_length));
    }
    return std::move(launch_);
  }

 private:
  const Slots& slots_;
  GivenLaunch launch_;
  std::map<std::size_t, std::set<std::size_t>> fields_;
};

void put_typed(GivenColumns& columns, const Slots& slots, const std::string& text) {
  for (const Assignment& one : read_assignments({text})) {
    columns.put(column_named(slots, one.name, "--at"), one.values.size(),
                [&](std::size_t position, const Format& format) {
                  return decode(format, typed_word(one.name, format, one.values[position]));
                });
  }
}

struct FileColumn {
  Column column;
  std::string name;
  const Format* format;
  BitArray values;

  Real value_at(std::size_t position, const Format& wanted) const {
    const Real value = decode(*format, values[position]);
    if (wanted.is_integer() && round_to(wanted, value, Rounding::nearest).flags != 0) {
      throw Error("{} is an integer ({}), and cannot be {}", name, wanted.name, to_double(value));
    }
    return value;
  }
};

std::vector<FileColumn> columns_in_file(const std::string& path, const Slots& slots) {
  std::vector<FileColumn> columns;
  for (const Array& array : read_array_file(path).arrays) {
    if (const auto column = find_column(slots, array.name)) {
      if (!array.defect.empty()) {
        throw Error("{}", array.defect);
      }
      const Format* format = array.format != nullptr ? array.format : &f64;
      columns.push_back({*column, array.name, format, load(array, *format, most_slot_numbers)});
    }
  }
  if (columns.empty()) {
    throw Error("{} has no array with the name of a parameter; those are {}", path,
                names_of_slots(slots));
  }
  return columns;
}

/// The file is one launch, unless it has only columns for single numbers. Then each row is one.
std::vector<GivenLaunch> launches_in_file(const FunctionRequest& request, const Slots& slots) {
  const auto file = columns_in_file(*request.inputs, slots);
  const bool has_rows = std::ranges::all_of(file, [&](const FileColumn& one) {
    return slots[one.column.slot].fixed_length == 1 && one.values.size() == file[0].values.size();
  });
  constexpr std::size_t most_rows = 100'000;
  if (has_rows && file[0].values.size() > most_rows) {
    throw Error("{}: there are more rows than the limit of {}", *request.inputs,
                with_commas(most_rows));
  }
  std::vector<GivenLaunch> launches;
  for (std::size_t row = 0; row < (has_rows ? file[0].values.size() : 1); ++row) {
    GivenColumns columns(slots);
    try {
      for (const FileColumn& one : file) {
        columns.put(one.column, has_rows ? 1 : one.values.size(),
                    [&](std::size_t position, const Format& format) {
                      return one.value_at(row + position, format);
                    });
      }
    } catch (const Error& error) {
      throw Error("{}: {}", *request.inputs, error.what());
    }
    std::ranges::for_each(request.at,
                          [&](const std::string& text) { put_typed(columns, slots, text); });
    launches.push_back(columns.finish());
  }
  return launches;
}

/// Returns the ranges that are of numbers.
std::vector<std::string> read_texts(const FunctionRequest& request, const Slots& slots,
                                    std::vector<SlotWishes>& wishes) {
  auto ranges = split(join(request.ranges, ","), ",");
  std::erase_if(ranges, [&](const std::string& range) {
    const auto sign = range.find('=');
    const auto column = find_column(slots, std::string(trim(range.substr(0, sign))));
    if (sign == range.npos || !column || !slots[column->slot].is_text()) {
      return false;
    }
    SlotWishes& own = wishes[column->slot];
    own.text = range.substr(sign + 1);
    std::erase_if(own.text, [](char letter) { return letter == '"' || letter == '\''; });
    if (own.text.size() > slots[column->slot].fixed_length) {
      throw Error("--range {}: it has room for {} characters", excerpt(range),
                  slots[column->slot].fixed_length);
    }
    own.ranges = {Interval{0, 0}};
    return own.is_named = true;
  });
  return ranges;
}

void read_ranges(const FunctionRequest& request, const Slots& slots,
                 std::vector<SlotWishes>& wishes) {
  // An empty name, which is for all that are not integers, comes first, and a member after its
  // array.
  for (const auto& [name, range] : ranges_in(read_texts(request, slots, wishes))) {
    const auto column =
        name.empty() ? std::nullopt : std::optional(column_named(slots, name, "--range"));
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      for (std::size_t field = 0; field < wishes[slot].ranges.size(); ++field) {
        const Format& format = slots[slot].narrowest(field);
        if (column ? column->slot != slot || column->field.value_or(field) != field
                   : format.is_integer()) {
          continue;
        }
        const Interval whole{std::max(std::ceil(range.low), to_double(extreme_value(format, true))),
                             std::min(std::floor(range.high), highest_integer(format))};
        if (format.is_integer() && whole.low > whole.high) {
          throw Error("--range: {} is an integer, and has no value in that range", name);
        }
        wishes[slot].ranges[field] = format.is_integer() ? whole : range;
        wishes[slot].is_named = wishes[slot].is_named || column;
      }
    }
  }
}

void read_lengths(const FunctionRequest& request, const Slots& slots,
                  std::vector<SlotWishes>& wishes) {
  for (const auto& text : split(join(request.lengths, ","), ",")) {
    const auto sides = split(text, "=");
    const auto slot =
        sides.size() == 2 ? column_named(slots, std::string(trim(sides[0])), "--length").slot : 0;
    if (sides.size() != 2 ||
        (slots[slot].fixed_length != 0 && !slots[slot].own->is_behind_pointer())) {
      throw Error("--length {}: write a pointer's name and its length, as in x=3, x=n or a=n*n+1",
                  excerpt(text));
    }
    if (!slots[slot].bounds.empty()) {
      throw Error("--length {}: that array comes with its size; give it as in --range {}=100",
                  excerpt(text), slots[slots[slot].bounds.front().upper].name());
    }
    wishes[slot].length.clear();
    for (const auto& term : split(sides[1], "+")) {
      for (auto& factor : wishes[slot].length.emplace_back(split(term, "* "))) {
        if (factor.find_first_not_of("0123456789") == factor.npos) {
          continue;
        }
        const Slot& named = slots[column_named(slots, factor, "--length").slot];
        if (!named.is_whole_number()) {
          throw Error("the length of {} is {}, which is not an integer parameter",
                      slots[slot].name(), factor);
        }
        factor = named.name();
      }
    }
  }
}

}  // namespace

std::uint64_t slot_word(const Format& format, const Real& value) {
  if (format.is_integer()) {
    return static_cast<std::uint64_t>(encode(value.negative ? i64 : u64, value));
  }
  return static_cast<std::uint64_t>(encode(f64, decode(format, encode(format, value))));
}

Real slot_value(const Format& format, std::uint64_t word) {
  if (format.is_integer()) {
    return decode(format.encoding == Encoding::signed_integer ? i64 : u64, word);
  }
  return decode(f64, word);
}

SlotValues values_in(const routine::Quantity& quantity, std::string_view contents) {
  const auto own = std::as_bytes(std::span(contents.substr(quantity.start)));
  const std::size_t count =
      (quantity.is_behind_pointer() ? own.size() / quantity.stride : quantity.count) *
      quantity.fields.size();
  if (count > most_slot_numbers) {
    throw Error("{} gets {} values, and the limit is {}", quantity.name, with_commas(count),
                with_commas(most_slot_numbers));
  }
  const routine::Bytes bytes(own.begin(), own.end());
  SlotValues values(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Format& format = quantity.format_of(index);
    values[index] = slot_word(format, decode(format, quantity.get(bytes, index)));
  }
  return values;
}

bool SlotWishes::is_fixed() const {
  return std::ranges::all_of(ranges,
                             [](const auto& range) { return range && range->low == range->high; });
}

Wishes::Wishes(const FunctionRequest& request, const Sides& sides, const Slots& all)
    : grid(dimensions_in(request.grid, "--grid")),
      block(dimensions_in(request.block, "--block")),
      shared_bytes(request.shared) {
  auto traced = request.inputs ? traced_launch_in(*request.inputs, sides, all) : std::nullopt;
  is_traced = traced.has_value();
  if (traced) {
    grid = grid.value_or(traced->grid);
    block = block.value_or(traced->block);
    shared_bytes = shared_bytes.value_or(traced->shared_bytes);
  }
  ptx::require_possible_launch(grid.value_or(Dimensions{}), block.value_or(Dimensions{}),
                               shared_bytes.value_or(0));
  for (const Slot& slot : all) {
    slots.emplace_back().ranges.resize(slot.own->fields.size());
  }
  read_ranges(request, all, slots);
  read_lengths(request, all, slots);
  if (traced) {
    GivenColumns columns(all, std::move(traced->values));
    std::ranges::for_each(request.at, [&](const auto& text) { put_typed(columns, all, text); });
    given = {columns.finish()};
  } else if (request.inputs) {
    given = launches_in_file(request, all);
  }
  for (const auto& text : request.inputs ? std::vector<std::string>{} : request.at) {
    GivenColumns columns(all);
    put_typed(columns, all, text);
    given.push_back(columns.finish());
  }
}

}  // namespace ulpscope::audit

#include "src/arrays/text/nested_values.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/hash.h"
#include "support/text.h"

namespace ulpscope {

NestedValues::Path NestedValues::below(Path path, std::string_view key) {
  if (const auto found = paths_[path].below.find(key); found != paths_[path].below.end()) {
    return found->second;
  }
  paths_[path].below.emplace(key, paths_.size());
  paths_.push_back({fmt::format("{:.1000}{}{}", paths_[path].name, path == 0 ? "" : ".", key)});
  return paths_.size() - 1;
}

NestedValues::Group& NestedValues::add(Path path, Kind kind, const Shape& index, Place place) {
  auto& number = paths_[path].groups[kind];
  if (!number) {
    number = groups_.size();
    groups_.push_back({path, kind, spool_->add_list(), spool_->add_list(), 0, Shape(index.size())});
  }
  Group& group = groups_[*number];
  group.is_in_order &= index.size() == group.extent.size() && group.last < index;
  group.indices.add(~index.size());
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    group.indices.add(index[axis]);
    if (group.is_in_order) {
      group.extent[axis] = std::max(group.extent[axis], index[axis] + 1);
    }
  }
  group.last = index;
  ++group.count;
  spool_->append(group.places, &place, sizeof place);
  return group;
}

void NestedValues::add_cell(Group& group, Place place, const Number* number) {
  cells_.clear();
  bool is_held = !cells_.format().is_integer();
  if (number == nullptr) {
    cells_.add_nan();
    ++missing_;
  } else {
    is_held = cells_.add(*number, group.printing);
    group.has_floats |= !number->is_integer && number->last_place != INT_MAX;
  }
  if (!is_held && group.defect.empty()) {
    group.defect = fmt::format(
        ":{}:{}: {}", place.line, place.column,
        unreadable_field(number != nullptr ? number->text : "null", true, cells_.format()));
  }
  spool_->append(group.values, cells_.data(), cells_.cell_bytes());
}

void NestedValues::add_number(Path path, const Shape& index, Place place, const Number* number) {
  add_cell(add(path, real, index, place), place, number);
}

void NestedValues::add_complex(Path path, const Shape& index, Place place, const Number& real_part,
                               const Number& imaginary_part) {
  Group& group = add(path, complex, index, place);
  add_cell(group, place, &real_part);
  add_cell(group, place, &imaginary_part);
}

void NestedValues::add_string(Path path, const Shape& index, Place place, std::string_view text) {
  const auto hash = string_hash(text);
  spool_->append(add(path, string, index, place).values, &hash, sizeof hash);
}

void NestedValues::add_empty(Path path, const Shape& index, Place place) {
  add(path, empty, index, place);
}

bool NestedValues::Group::is_rectangular() const {
  Bits room = 1;
  for (const auto length : extent) {
    room = std::min<Bits>(room * length, Bits{count} + 1);
  }
  return is_in_order && room == count;
}

/// Where one key has values of several kinds, each kind is an array.
std::string NestedValues::name_of(const Group& group) const {
  const Keys& keys = paths_[group.path];
  const auto name = keys.name.empty() && groups_.size() > 1 ? "array" : keys.name;
  const bool is_first = std::none_of(keys.groups.begin(), keys.groups.begin() + group.kind,
                                     [](const auto& other) { return other.has_value(); });
  return is_first ? name : name + std::array{"", " (complex)", " (words)", " (empty)"}[group.kind];
}

void NestedValues::finish(bool is_single, ArrayFile& into) const {
  for (const Group& group : groups_) {
    const Format* format = group.kind == string ? &u64 : &cells_.format();
    Array array{.name = name_of(group),
                .format = format,
                .shape = {group.count},
                .is_complex = group.kind == complex,
                .holds_strings = group.kind == string,
                .open = spool_reader(spool_, group.values, format->storage_bytes()),
                .defect = group.defect};
    if (group.is_rectangular()) {
      array.shape.assign(group.extent.begin() + (is_single ? 1 : 0), group.extent.end());
    } else {
      into.attributes.push_back(
          {.owner = array.name,
           .key = "_layout",
           .text = fmt::format("uneven lists, checksum {:016x}", group.indices.value),
           .may_be_absent = false});
    }
    if (group.kind == empty) {
      array.shape.push_back(0);
    }
    array.place_of = [spool = spool_, list = group.places,
                      parts = array.parts()](std::uint64_t position) {
      return spool->item<Place>(list, position / parts);
    };
    if (group.kind != string) {
      array.printing = group.printing;
    }
    if (group.kind == real && !group.has_floats) {
      array.is_count = [](std::uint64_t) { return true; };
    }
    into.arrays.push_back(std::move(array));
  }
  into.container = Container::nested;
  into.has_names = groups_.size() > 1 || paths_.size() > 1;
  if (missing_ > 0) {
    into.notes.push_back(fmt::format("null is read as NaN ({})", with_commas(missing_)));
  }
}

}  // namespace ulpscope

#include "src/program/routine/run/interface.h"

#include <algorithm>

namespace ulpscope::routine {

std::string Quantity::name_of(std::size_t index) const {
  return is_array ? fmt::format("{}[{}]{}", name, index / fields.size(), field_of(index).name)
                  : name;
}

std::optional<Element> Interface::element_at(std::size_t argument, std::size_t offset) const {
  for (std::size_t number = 0; number < quantities.size(); ++number) {
    const Quantity& one = quantities[number];
    const std::size_t inside = offset - one.start;
    if (one.argument == argument && (one.is_behind_pointer() || inside < one.count * one.stride)) {
      const auto before = std::ranges::count_if(
          one.fields, [&](const Field& field) { return field.offset <= inside % one.stride; });
      return Element{
          number, inside / one.stride * one.fields.size() + std::max<std::size_t>(before, 1) - 1};
    }
  }
  return std::nullopt;
}

PreparedLaunch::PreparedLaunch(const Interface& interface, LaunchData& data)
    : launch{.entry = "routine",
             .grid = data.grid,
             .block = data.block,
             .shared_bytes = data.shared_bytes},
      interface_(interface),
      data_(data) {
  held_.reserve(interface.holders.size());
  for (const Holder& holder : interface.holders) {
    const auto kind =
        holder.kind == Holder::Kind::constant ? ArgumentKind::input : ArgumentKind::input_output;
    launch.arguments.push_back(
        {.kind = holder.kind == Holder::Kind::parameter ? ArgumentKind::value : kind,
         .bytes = held_.emplace_back(holder.initial),
         .variable = holder.is_variable() ? holder.name : "",
         .address_place = holder.address_place});
  }
  for (std::size_t number = 0; number < data.values.size(); ++number) {
    const Quantity& one = interface.quantities[number];
    if (one.is_behind_pointer()) {
      launch.arguments[one.argument].bytes = data.values[number];
    } else {
      std::ranges::copy(data.values[number], &held_[one.argument][one.start]);
    }
  }
}

void PreparedLaunch::collect() {
  for (std::size_t number = 0; number < data_.values.size(); ++number) {
    if (const Quantity& one = interface_.quantities[number]; !one.is_behind_pointer()) {
      std::copy_n(&held_[one.argument][one.start], data_.values[number].size(),
                  data_.values[number].begin());
    }
  }
}

}  // namespace ulpscope::routine

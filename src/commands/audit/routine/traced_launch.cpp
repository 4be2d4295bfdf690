#include "src/commands/audit/routine/traced_launch.h"

#include <fmt/format.h>

#include "src/arrays/array_file.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

class TracedArrays {
 public:
  explicit TracedArrays(ArrayFile file) : file_(std::move(file)) {}

  const Array* find(const std::string& name) const {
    const auto found = std::ranges::find(file_.arrays, name, &Array::name);
    return found == file_.arrays.end() || found->format == nullptr ? nullptr : &*found;
  }

  /// The array of a variable, which has its namespaces in its name. Empty if there is none.
  std::string variable_named(const std::string& name) const {
    std::vector<std::string> found;
    for (const Array& array : file_.arrays) {
      if (array.name == "variable." + name + ".before") {
        return array.name;
      }
      if (array.name.ends_with("::" + name + ".before")) {
        found.push_back(array.name);
      }
    }
    if (found.size() > 1) {
      throw Error("it is not clear which of {} is {}", join(found, " and "), name);
    }
    return found.empty() ? "" : found.front();
  }

  /// Empty if it is not there.
  routine::Bytes bytes_of(const std::string& name) const {
    const Array* array = find(name);
    routine::Bytes bytes(array == nullptr ? 0 : array->values() * array->format->storage_bytes());
    if (!bytes.empty()) {
      array->open()(0, array->values(), bytes.data());
    }
    return bytes;
  }

  std::vector<std::uint64_t> numbers_of(const std::string& name) const {
    std::vector<std::uint64_t> numbers;
    if (const Array* array = find(name)) {
      const BitArray values = load(*array, u64, 4096);
      for (std::size_t index = 0; index < values.size(); ++index) {
        numbers.push_back(static_cast<std::uint64_t>(values[index]));
      }
    }
    return numbers;
  }

  Dimensions dimensions_of(const std::string& name) const {
    const auto sizes = numbers_of(name);
    if (sizes.size() != 3 || std::ranges::min(sizes) == 0 || std::ranges::max(sizes) > INT_MAX) {
      throw Error("{} must be three whole numbers above 0", name);
    }
    return {static_cast<unsigned>(sizes[0]), static_cast<unsigned>(sizes[1]),
            static_cast<unsigned>(sizes[2])};
  }

 private:
  ArrayFile file_;
};

std::string traced_name(const routine::Interface& interface, std::size_t argument) {
  const routine::Holder& holder = interface.holders[argument];

  if (!holder.address_place) {
    return fmt::format("arg{}", argument + 1);
  }
  const auto& [owner, offset] = *holder.address_place;
  if (interface.holders[owner].kind != routine::Holder::Kind::parameter) {
    throw Error("{} is reached through a pointer in memory, which trace does not save",
                holder.name);
  }
  const bool is_member = interface.holders[owner].initial.size() > sizeof(void*);
  return fmt::format("arg{}{}.before", owner + 1, is_member ? fmt::format(".at{}", offset) : "");
}

void require_same_parameters(const TracedArrays& arrays, const routine::Reading& kernel) {
  std::vector<std::uint64_t> sizes;
  for (const routine::Holder& holder : kernel.interface.holders) {
    if (holder.kind == routine::Holder::Kind::parameter) {
      sizes.push_back(holder.initial.size());
    }
  }
  if (const auto traced = arrays.numbers_of("launch.sizes"); traced != sizes) {
    throw Error(
        "it is a launch of another kernel, whose parameters take [{}] bytes where those of {} take "
        "[{}]",
        fmt::join(traced, ", "), kernel.name, fmt::join(sizes, ", "));
  }
}

SlotValues traced_values(const TracedArrays& arrays, const routine::Interface& interface,
                         const routine::Quantity& quantity) {
  const routine::Holder& holder = interface.holders[quantity.argument];
  const auto name = holder.is_variable() ? arrays.variable_named(holder.name)
                                         : traced_name(interface, quantity.argument);
  if (name.empty() && holder.has_initializer) {
    return {};  // The compiler has made it part of the code.
  }
  const auto bytes = arrays.bytes_of(name);
  const std::size_t needed = quantity.is_behind_pointer()
                                 ? quantity.stride
                                 : quantity.bytes_for(quantity.count * quantity.fields.size());
  if (bytes.size() < quantity.start + needed) {
    throw Error("it lacks the values of {}, which may have been a null pointer", quantity.name);
  }
  return values_in(quantity, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

std::optional<TracedLaunch> traced_launch_in(const std::string& path, const Sides& sides,
                                             const std::vector<Slot>& slots) {
  if (!std::filesystem::is_regular_file(path) ||
      ArraySource(path).container({}) != Container::npz) {
    return std::nullopt;
  }
  ReadOptions options;
  options.format = &bf16;  // The one type that the file cannot name.
  const TracedArrays arrays(read_array_file(path, options));
  if (arrays.find("launch.grid") == nullptr) {
    return std::nullopt;
  }
  try {
    const std::size_t version = sides.versions.back()->is_kernel ? sides.versions.size() - 1 : 0;
    const routine::Reading& kernel = *sides.versions[version];
    if (!kernel.is_kernel) {
      throw Error("it is the launch of a kernel, and {} is a function", kernel.name);
    }
    require_same_parameters(arrays, kernel);
    const auto shared = arrays.numbers_of("launch.shared");
    TracedLaunch launch{arrays.dimensions_of("launch.grid"),
                        arrays.dimensions_of("launch.block"),
                        shared.empty() ? 0 : shared.front(),
                        {}};
    for (const Slot& slot : slots) {
      SlotValues& values = launch.values.emplace_back();
      if (const routine::Quantity* quantity = slot.quantities[version]) {
        values = traced_values(arrays, kernel.interface, *quantity);
      }
    }
    return launch;
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

}  // namespace ulpscope::audit

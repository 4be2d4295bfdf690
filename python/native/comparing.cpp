#include <algorithm>
#include <cmath>
#include <cstring>

#include "python/native/requests.h"
#include "reference/measures.h"
#include "src/arrays/conversion.h"
#include "src/arrays/storage.h"
#include "src/cli/comparison_options.h"
#include "src/commands/diff/common_format.h"
#include "src/targets/format_names.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::python {
namespace {

const Format& stored_format(const std::string& name) {
  for (const Format* format : {&i16, &u16}) {
    if (own_format_name(name) == format->name) {
      return *format;
    }
  }
  return format_named(name);
}

Array array_of(const ArrayInMemory& given) {
  const Format& format = stored_format(given.format);
  const Reader reader = [&format, values = reinterpret_cast<const std::byte*>(given.address)](
                            std::uint64_t first, std::size_t count, std::byte* into) {
    const auto size = format.storage_bytes();
    std::memcpy(into, values + first * size, count * size);
    normalise(format, false, count, into);
  };
  Array array{given.name, &format, given.shape};
  array.column_major = given.column_major;
  array.is_complex = given.is_complex;
  array.holds_strings = given.holds_strings;
  array.open = [reader] { return reader; };
  return array;
}

std::optional<ArrayFile> held_arrays(const Compared& given) {
  if (!given.arrays) {
    return std::nullopt;
  }
  ArrayFile file{given.name, Container::npz};
  for (const ArrayInMemory& array : *given.arrays) {
    file.arrays.push_back(array_of(array));
    file.has_names = file.has_names || !array.name.empty();
  }
  return file;
}

/// The command line's own options read the values, so both refuse the same ones.
diff::Options options_from(const std::vector<Setting>& settings) {
  diff::Options chosen;
  Options options;
  add_limit_options(options, chosen);
  add_reference_limit(options, chosen);
  add_variable_options(options, chosen);
  add_reading_options(options, chosen);
  options.threads(chosen.threads);
  for (const Setting& setting : settings) {
    const auto option = std::ranges::find_if(
        options.all(), [&](const Option& one) { return one.names.ends_with(setting.option); });
    if (option == options.all().end()) {
      throw Error("there is no option {}", setting.option);
    }
    option->store(setting.value);
  }
  return chosen;
}

/// As in a report of diff, any NaN equals any NaN, and a change of class is no number of steps.
double distance_between(const Format& format, Bits a, Bits b) {
  const auto is_finite = [&](Bits bits) {
    return format.is_integer() || steps_from_zero(format, bits) <= format.max_steps;
  };
  if (is_finite(a) && is_finite(b)) {
    return static_cast<double>(ulp_distance(format, a, b));
  }
  return same_but_for_payload(format, a, b) ? 0 : INFINITY;
}

}  // namespace

std::string answer(const DiffRequest& request) {
  auto options = options_from(request.settings);
  options.files = {request.a.name, request.b.name, {}, {}};
  options.held = {held_arrays(request.a), held_arrays(request.b)};
  if (request.ref) {
    options.files.ref = request.ref->name;
    options.held.ref = held_arrays(*request.ref);
  }
  if (request.noise) {
    options.files.noise = request.noise->name;
    options.held.noise = held_arrays(*request.noise);
  }
  const auto record = diff::run(options, current_context());
  if (!record.not_done.empty()) {
    throw Error("{}", join(record.not_done, "; "));
  }
  return record_as_json(record);
}

std::string answer(const DistanceRequest& request) {
  constexpr std::uint64_t block = 16384;
  const auto options = options_from(request.settings);
  const diff::Side a("A", array_of(request.a));
  const diff::Side b("B", array_of(request.b));
  std::vector<std::string> notes;
  const Format& format =
      diff::common_format(a, b, options.reading[0].format, options.threads, notes);
  const Reader read_a = converted(a.read, *a.array.format, format);
  const Reader read_b = converted(b.read, *b.array.format, format);
  const auto count = a.array.values();
  auto* distances = reinterpret_cast<double*>(request.distances);
  run_in_parallel((count + block - 1) / block, options.threads, [&](std::size_t piece) {
    const auto first = piece * block;
    BitArray x(format, std::min(block, count - first));
    BitArray y = x;
    read_a(first, x.size(), x.bytes().data());
    read_b(first, y.size(), y.bytes().data());
    for (std::size_t index = 0; index < x.size(); ++index) {
      distances[first + index] = distance_between(format, x[index], y[index]);
    }
  });
  return std::string(format.name);
}

}  // namespace ulpscope::python

#include "src/program/source/given_points.h"

#include <algorithm>

#include "reference/rounding.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

void leave_out(const Input& input, Words& point, const std::vector<std::string>& names) {
  if (!input.unsaid.empty()) {
    std::ranges::copy(input.unsaid, point.data() + input.first);
  } else if (input.is_global) {
    throw Error(
        "the global {0} is still 0, since the code that sets it is not run; give its value too, as "
        "{0}=...",
        input.name);
  } else {
    throw Error("{} has no value; the inputs are {}", input.name, join(names, ", "));
  }
}

Words filled_in(const std::vector<Assignment>& values, const InputDomain& domain) {
  Words point(domain.words);
  std::vector<std::string> names;
  std::ranges::transform(domain.inputs, std::back_inserter(names), &Input::name);
  const auto given = [&](const Input& input) {
    return std::ranges::find(values, input.name, &Assignment::name);
  };
  for (const auto& assignment : values) {
    const auto input = std::ranges::find(domain.inputs, assignment.name, &Input::name);
    if (input == domain.inputs.end()) {
      throw Error("there is no input '{}'; the inputs are {}", excerpt(assignment.name),
                  join(names, ", "));
    }
    if (assignment.values.size() > input->capacity) {
      throw Error("{} holds {}, not {}", input->name,
                  input->capacity == 1 ? "one value" : fmt::format("{} values", input->capacity),
                  assignment.values.size());
    }
    std::ranges::transform(
        assignment.values, point.data() + input->first,
        [&](const TypedValue& typed) { return typed_word(input->name, *input->format, typed); });
  }
  for (const Input& input : domain.inputs) {
    const auto sized = std::ranges::find_if(domain.inputs, [&](const Input& array) {
      return array.length_words == std::vector{input.first} && given(array) != values.end();
    });
    if (given(input) == values.end() && sized != domain.inputs.end()) {
      point[input.first] = given(*sized)->values.size() / sized->fixed_length;
    } else if (given(input) == values.end()) {
      leave_out(input, point, names);
    }
  }
  for (const Input& input : domain.inputs) {
    auto needed = static_cast<double>(input.fixed_length);
    for (const auto word : input.length_words) {
      needed *= static_cast<double>(point[word]);
    }
    const auto present =
        given(input) == values.end() ? input.capacity : given(input)->values.size();
    if (needed > static_cast<double>(present)) {
      throw Error("{} needs {} values, and has {}", input.name, needed, present);
    }
  }
  return point;
}

}  // namespace

Bits typed_word(const std::string& name, const Format& format, const TypedValue& typed) {
  if (typed.pattern) {
    if (format.is_integer() ? *typed.pattern > low_bits(format.width)
                            : typed.pattern_width != format.width) {
      throw Error("{} is {}, and {} is no bit pattern of its width", name, format.name,
                  excerpt(typed.text));
    }
    return *typed.pattern;
  }
  const auto rounded = round_to(format, typed.number, Rounding::nearest);
  if (format.is_integer() && (rounded.flags != 0 || !rounded.representable)) {
    throw Error("{} is an integer ({}), and cannot be {}", name, format.name, excerpt(typed.text));
  }
  return rounded.bits;
}

Words words_of(const GivenPoint& point, const InputDomain& domain) {
  try {
    return filled_in(point.values, domain);
  } catch (const Error& error) {
    throw Error("{}: {}", point.place, error.what());
  }
}

}  // namespace ulpscope

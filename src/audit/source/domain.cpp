#include "src/audit/source/domain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "src/expression/typed_value.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using enum Parameter::Passing;

constexpr double usual_largest_integer = 32;
constexpr double usual_largest_side = 6;  // Of a matrix.
constexpr std::size_t most_words = 1 << 15;

bool is_scalar_integer(const DeclaredParameter& one) {
  return one.parameter.passing == value && one.parameter.format->is_integer() &&
         one.parameter.format != &boolean;
}

Interval interval_in(const std::string& text, const std::string& ends) {
  const auto colon = ends.find(':');
  const auto low = read_value(ends.substr(0, colon));
  const auto high = colon == ends.npos ? low : read_value(ends.substr(colon + 1));
  if (!low || !high || low->pattern || high->pattern ||
      !(to_double(low->number) <= to_double(high->number))) {
    throw Error("--range {}: write NAME=LO:HI, with two numbers of which the lower comes first",
                excerpt(text));
  }
  const auto nearest = [](const Real& number) {
    return to_double(decode(f64, encode(f64, number)));
  };
  return {nearest(low->number), nearest(high->number)};
}

class DomainBuilder {
 public:
  DomainBuilder(CDeclaration& declaration, const DomainRequest& request)
      : parameters_(declaration.parameters), request_(request) {}

  InputDomain build() {
    read_options();
    for (auto& declared : parameters_) {
      if (declared.parameter.passing == pointer && declared.length.empty()) {
        declared.length = {guessed_length(declared)};
        domain_.has_guessed_length = true;
      }
    }
    for (auto& declared : parameters_) {
      declared.parameter.elements = capacity_of(declared);
    }
    for (const auto& declared : parameters_) {
      add_input(declared);
    }
    for (Input& input : domain_.inputs) {
      for (const auto& factor : find(input.name, "").length) {
        if (const auto other = std::ranges::find(domain_.inputs, factor, &Input::name);
            other != domain_.inputs.end()) {
          input.length_words.push_back(other->first);
        } else {
          input.fixed_length *= number_in(factor);
        }
      }
    }
    return std::move(domain_);
  }

 private:
  DeclaredParameter& find(const std::string& name, std::string_view option) {
    std::vector<std::string> names;
    for (auto& declared : parameters_) {
      if (declared.parameter.name == name) {
        return declared;
      }
      if (declared.parameter.passing != returned) {
        names.push_back(declared.parameter.name);
      }
    }
    throw Error("{}: there is no parameter '{}'; the parameters are {}", option, excerpt(name),
                join(names, ", "));
  }

  static std::size_t number_in(const std::string& factor) {
    return std::min<std::size_t>(std::strtoul(factor.c_str(), nullptr, 0), most_words + 1);
  }

  void read_options() {
    for (const auto& text : split(join(request_.ranges, ","), ",")) {
      const auto sign = text.find('=');
      const std::string name(sign == text.npos ? "" : trim(text.substr(0, sign)));
      ranges_[name.empty() ? name : find(name, "--range").parameter.name] =
          interval_in(text, text.substr(sign + 1));
    }
    for (const auto& text : split(join(request_.lengths, ","), ",")) {
      auto words = split(text, "=* ");
      if (words.size() < 2 || find(words[0], "--length").parameter.passing != pointer) {
        throw Error("--length {}: write a pointer's name and its length, as in x=3, x=n or a=n*n",
                    excerpt(text));
      }
      find(words[0], "--length").length.assign(words.begin() + 1, words.end());
    }
  }

  std::size_t given_length(const std::string& name) const {
    std::size_t longest = 0;
    for (const auto& [array, length] : request_.given) {
      longest = std::max(longest, array == name ? length : 0);
    }
    return longest;
  }

  /// The integer whose name says most that it is this array's length, or else the nearest after it.
  std::string guessed_length(const DeclaredParameter& array) const {
    const auto name = lower_case(array.parameter.name);
    const auto rank = [&](const DeclaredParameter& one) {
      const auto other = lower_case(one.parameter.name);
      const auto has = [&](const char* part) { return other.find(part) != other.npos; };
      const bool counts =
          other.starts_with('n') || has("len") || has("size") || has("count") || has("dim");
      const bool is_own =
          counts && other != name &&
          (other == "n" + name || other.ends_with("_" + name) || other.starts_with(name + "_"));
      return std::tuple(!is_scalar_integer(one), !is_own, !counts, &one < &array);
    };
    const auto best = std::ranges::min_element(parameters_, {}, rank);
    if (is_scalar_integer(*best)) {
      return best->parameter.name;
    }
    if (const auto length = given_length(array.parameter.name); length != 0) {
      return std::to_string(length);
    }
    throw Error("the source does not say how long {0} is; add --length {0}=N",
                array.parameter.name);
  }

  std::size_t capacity_of(const DeclaredParameter& declared) {
    const auto& name = declared.parameter.name;
    double capacity = 1;
    for (const auto& factor : declared.length) {
      if (number_in(factor) != 0) {
        capacity *= static_cast<double>(number_in(factor));
        continue;
      }
      if (!is_scalar_integer(find(factor, "the length of " + name))) {
        throw Error("the length of {} is {}, which is not an integer parameter", name, factor);
      }
      const double usual = declared.length.size() > 1 ? usual_largest_side : usual_largest_integer;
      const auto range = ranges_.emplace(factor, Interval{1, usual}).first->second;
      if (range.low < 0) {
        throw Error("--range: {} is the length of {}, and cannot be negative", factor, name);
      }
      // A point may be longer than any that the search draws, and so are then the other arrays.
      double longest = range.high;
      for (const auto& other : parameters_) {
        longest = std::max(longest, other.length == std::vector{factor}
                                        ? static_cast<double>(given_length(other.parameter.name))
                                        : 0);
      }
      capacity *= std::max(std::floor(longest), 1.0);
      lengths_.push_back(factor);
    }
    if (declared.length.size() > 1) {
      capacity = std::max(capacity, static_cast<double>(given_length(name)));
    }
    total_ += capacity;
    if (total_ > most_words) {
      throw Error("with {}, the arrays hold more than the limit of {} values", name,
                  with_commas(most_words));
    }
    return static_cast<std::size_t>(capacity);
  }

  std::optional<Interval> range_of(const Parameter& parameter) const {
    const Format& format = *parameter.format;
    const auto found =
        ranges_.find(ranges_.contains(parameter.name) || format.is_integer() ? parameter.name : "");
    if (found == ranges_.end()) {
      return format.is_integer()
                 ? std::optional(Interval{0, format == boolean ? 1 : usual_largest_integer})
                 : std::nullopt;
    }
    auto [low, high] = found->second;
    if (!format.is_integer()) {
      return Interval{value_of(format, word_of(format, low)),
                      value_of(format, word_of(format, high))};
    }
    constexpr double largest_drawn = 0x1p53;
    low = std::max({std::ceil(low), to_double(extreme_value(format, true)), -largest_drawn});
    high = std::min({std::floor(high), to_double(extreme_value(format)), largest_drawn});
    if (low > high) {
      throw Error("--range: {} is an integer, and has no value in that range", parameter.name);
    }
    return Interval{low, high};
  }

  void add_input(const DeclaredParameter& declared) {
    const Parameter& parameter = declared.parameter;
    if (parameter.is_input) {
      domain_.inputs.push_back({.name = parameter.name,
                                .format = parameter.format,
                                .first = domain_.words,
                                .capacity = parameter.elements,
                                .is_array = parameter.passing == pointer &&
                                            declared.length != std::vector<std::string>{"1"},
                                .is_length = std::ranges::count(lengths_, parameter.name) != 0,
                                .is_also_output = parameter.is_output,
                                .range = range_of(parameter)});
      domain_.words += parameter.elements;
    }
  }

  std::vector<DeclaredParameter>& parameters_;
  const DomainRequest& request_;
  std::map<std::string, Interval> ranges_;
  std::vector<std::string> lengths_;
  double total_ = 0;
  InputDomain domain_;
};

}  // namespace

double value_of(const Format& format, std::uint64_t word) {
  return format == f64   ? std::bit_cast<double>(word)
         : format == f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(word))
                         : to_double(decode(format, word));
}

std::uint64_t word_of(const Format& format, double value) {
  return format == f64   ? std::bit_cast<std::uint64_t>(value)
         : format == f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                         : static_cast<std::uint64_t>(encode(format, from_double(value)));
}

std::uint64_t stepped(const Format& format, std::uint64_t word, std::int64_t places) {
  if (format.is_integer()) {
    return word_of(format, value_of(format, word) + static_cast<double>(places));
  }
  const auto steps = static_cast<__int128>(steps_from_zero(format, word));
  const auto moved = ((word & format.sign_mask()) != 0 ? -steps : steps) + places;
  return static_cast<std::uint64_t>(from_steps(
      format, moved < 0, std::min<Bits>(moved < 0 ? -moved : moved, format.max_steps + 1)));
}

std::size_t Input::length(WordSpan point) const {
  auto length = fixed_length;
  for (const auto word : length_words) {
    length *= std::min<std::size_t>(point[word], capacity);
  }
  return std::min(length, capacity);
}

void InputDomain::trim(std::span<std::uint64_t> point) const {
  for (const Input& input : inputs) {
    if (!input.length_words.empty()) {
      std::ranges::fill(point.subspan(input.first, input.capacity).subspan(input.length(point)), 0);
    }
  }
}

bool InputDomain::admits(WordSpan point) const {
  bool is_inside = true;
  for_each_word(point, [&](const Input& input, std::size_t word) {
    is_inside = is_inside && input.admits(value_of(*input.format, point[word]));
  });
  return is_inside && (!precondition || precondition(point));
}

bool InputDomain::is_extreme(WordSpan point) const {
  bool found = false;
  for_each_word(point, [&](const Input& input, std::size_t word) {
    const double size = std::abs(value_of(*input.format, point[word]));
    const double limit = *input.format == f32 ? 0x1p30 : 0x1p70;
    found =
        found || (!input.format->is_integer() && size != 0 && !(size > 1 / limit && size < limit));
  });
  return found;
}

InputDomain domain_of(CDeclaration& declaration, const DomainRequest& request) {
  return DomainBuilder(declaration, request).build();
}

std::vector<Output> outputs_of(const Signature& signature) {
  std::vector<Output> outputs;
  for (const auto& parameter : signature.parameters) {
    for (std::size_t index = 0; parameter.is_output && index < parameter.elements; ++index) {
      outputs.push_back(
          {parameter.elements == 1 ? parameter.name : fmt::format("{}[{}]", parameter.name, index),
           parameter.format});
    }
  }
  return outputs;
}

}  // namespace ulpscope

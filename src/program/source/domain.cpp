#include "src/program/source/domain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "src/program/expression/typed_value.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using enum Parameter::Passing;

constexpr double usual_largest_integer = 32;
constexpr double usual_largest_side = 6;  // Of a matrix.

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

DeclaredParameter& parameter_named(CDeclaration& declaration, const std::string& name,
                                   std::string_view option) {
  std::vector<std::string> names;
  for (auto& declared : declaration.parameters) {
    if (declared.parameter.passing == returned) {
      continue;
    }
    if (declared.parameter.name == name) {
      return declared;
    }
    names.push_back(declared.parameter.name);
  }
  throw Error("{}: there is no parameter '{}'; the parameters are {}", option, excerpt(name),
              join(names, ", "));
}

std::size_t number_in(const std::string& factor) {
  return std::min<std::size_t>(std::strtoul(factor.c_str(), nullptr, 0), most_array_values + 1);
}

class DomainBuilder {
 public:
  DomainBuilder(CDeclaration& declaration, const DomainRequest& request)
      : declaration_(declaration),
        parameters_(declaration.parameters),
        request_(request),
        ranges_(ranges_in(request.ranges)) {
    for (const auto& name : request.zeros) {
      ranges_.emplace(name, Interval{0, 0});
    }
  }

  InputDomain build() {
    for (const auto& declared : parameters_) {
      choose_length_ranges(declared.length);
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
    return parameter_named(declaration_, name, option);
  }

  Interval chosen_range(const std::string& name, Interval usual) const {
    if (request_.highest.contains(name)) {
      usual.high = std::max(request_.highest.at(name), usual.low);
    }
    if (request_.lowest.contains(name)) {
      usual.low =
          usual.low > 0 ? std::max(request_.lowest.at(name), usual.low) : request_.lowest.at(name);
    }
    return {usual.low, std::max(usual.low, usual.high)};
  }

  void choose_length_ranges(std::vector<std::string> factors) {
    std::erase_if(factors, [](const std::string& factor) { return number_in(factor) != 0; });
    const double usual = factors.size() > 1 ? usual_largest_side : usual_largest_integer;
    for (const auto& factor : factors) {
      const auto range =
          ranges_.contains(factor) ? ranges_.at(factor) : chosen_range(factor, {1, usual});
      auto& kept = lengths_.emplace(factor, range).first->second;
      kept.high = std::min(kept.high, range.high);
    }
  }

  std::size_t capacity_of(const DeclaredParameter& declared) {
    const auto& name = declared.parameter.name;
    if (!declared.parameter.is_input && !declared.parameter.is_output) {
      return declared.parameter.elements;
    }
    double capacity = 1;
    for (const auto& factor : declared.length) {
      if (number_in(factor) != 0) {
        capacity *= static_cast<double>(number_in(factor));
        continue;
      }
      if (!can_be_length(find(factor, "the length of " + name).parameter)) {
        throw Error("the length of {} is {}, which is not an integer parameter", name, factor);
      }
      const auto range = lengths_.at(factor);
      if (range.low < 0) {
        throw Error("--range: {} is the length of {}, and cannot be negative", factor, name);
      }
      // A point may be longer than any that the search draws, and so are then the other arrays.
      double longest = range.high;
      for (const auto& other : parameters_) {
        longest =
            std::max(longest, other.length == std::vector{factor}
                                  ? static_cast<double>(request_.given_length(other.parameter.name))
                                  : 0);
      }
      capacity *= std::max(std::floor(longest), 1.0);
    }
    if (declared.length.size() > 1) {
      capacity = std::max(capacity, static_cast<double>(request_.given_length(name)));
    }
    total_ += capacity;
    if (total_ > most_array_values) {
      throw Error("with {}, the arrays hold more than the limit of {} values", name,
                  with_commas(most_array_values));
    }
    return static_cast<std::size_t>(capacity);
  }

  std::optional<Interval> range_of(const DeclaredParameter& declared) const {
    const auto& name = declared.parameter.name;
    const Format& format = *declared.parameter.format;
    if (!format.is_integer()) {
      const auto found = ranges_.find(ranges_.contains(name) ? name : "");
      if (found == ranges_.end()) {
        return std::nullopt;
      }
      return Interval{value_of(format, word_of(format, found->second.low)),
                      value_of(format, word_of(format, found->second.high))};
    }
    auto [low, high] = chosen_range(name, {0, usual_largest_integer});
    if (const auto found = ranges_.find(name); found != ranges_.end()) {
      std::tie(low, high) = std::tie(found->second.low, found->second.high);
    } else if (lengths_.contains(name)) {
      std::tie(low, high) = std::tie(lengths_.at(name).low, lengths_.at(name).high);
    }
    // A short travels as an int.
    const bool is_signed = format.encoding == Encoding::signed_integer;
    const double size = declared.bytes == 2 ? (is_signed ? 0x1p15 : 0x1p16) : 0x1p65;
    low = std::max({std::ceil(low), to_double(extreme_value(format, true)), -size});
    high = std::min({std::floor(high), highest_integer(format), size - 1});
    if (low > high) {
      throw Error("--range: {} is an integer, and has no value in that range", name);
    }
    return Interval{low, high};
  }

  void add_input(const DeclaredParameter& declared) {
    const Parameter& parameter = declared.parameter;
    if (!parameter.is_input) {
      return;
    }
    const bool is_global = parameter.passing == global;
    const bool is_set = std::ranges::count(declared.initial, 0) != std::ssize(declared.initial);
    Input input{
        .name = parameter.name,
        .format = parameter.format,
        .first = domain_.words,
        .capacity = parameter.elements,
        .is_array = !declared.length.empty() && declared.length != std::vector<std::string>{"1"},
        .is_length = lengths_.contains(parameter.name),
        .is_free_integer = parameter.format->is_integer() && parameter.format != &boolean &&
                           !ranges_.contains(parameter.name),
        .is_global = is_global,
        .seems_unread = !parameter.is_seen_read && !lengths_.contains(parameter.name),
        .range = range_of(declared)};
    if ((parameter.is_output && parameter.is_seen_written) || input.seems_unread || is_set) {
      input.unsaid = declared.initial;
      input.unsaid.resize(parameter.elements);
    }
    domain_.inputs.push_back(std::move(input));
    domain_.words += parameter.elements;
  }

  CDeclaration& declaration_;
  std::vector<DeclaredParameter>& parameters_;
  const DomainRequest& request_;
  std::map<std::string, Interval> ranges_;
  std::map<std::string, Interval> lengths_;  // The integers that are lengths, with their ranges.
  double total_ = 0;
  InputDomain domain_;
};

}  // namespace

std::map<std::string, Interval> ranges_in(const std::vector<std::string>& texts) {
  std::map<std::string, Interval> ranges;
  for (const auto& text : split(join(texts, ","), ",")) {
    const auto sign = text.find('=');
    ranges[std::string(sign == text.npos ? "" : trim(text.substr(0, sign)))] =
        interval_in(text, text.substr(sign + 1));
  }
  return ranges;
}

double value_of(const Format& format, Bits word) {
  if (format == f64) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(word));
  }
  if (format == f32) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(word));
  }
  const Real value = decode(format, word);
  return format.is_integer() ? to_double(value) : value_of(f64, encode(f64, value));
}

Bits word_of(const Format& format, double value) {
  if (format == f64) {
    return std::bit_cast<std::uint64_t>(value);
  }
  return format == f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                       : encode(format, from_double(value));
}

double highest_integer(const Format& format) {
  const double highest = to_double(extreme_value(format));
  return highest > 0x1p53 ? std::nextafter(std::exp2(std::round(std::log2(highest))), 0) : highest;
}

Bits stepped(const Format& format, Bits word, std::int64_t places) {
  if (format.is_integer()) {
    return word_of(format, value_of(format, word) + static_cast<double>(places));
  }
  const auto steps =
      static_cast<__int128>(std::min(steps_from_zero(format, word), format.max_steps + 1));
  const auto moved = ((word & format.sign_mask()) != 0 ? -steps : steps) + places;
  return from_steps(format, moved < 0,
                    std::min<Bits>(moved < 0 ? -moved : moved, format.max_steps + 1));
}

std::size_t Input::length(WordSpan point) const {
  auto length = fixed_length;
  for (const auto word : length_words) {
    length *= std::min<std::size_t>(point[word], capacity);
  }
  return std::min(length, capacity);
}

bool Input::goes_unsaid(WordSpan point) const {
  return seems_unread &&
         std::equal(unsaid.begin(), unsaid.begin() + static_cast<std::ptrdiff_t>(length(point)),
                    point.begin() + static_cast<std::ptrdiff_t>(first));
}

void InputDomain::trim(std::span<Bits> point) const {
  for (const Input& input : inputs) {
    if (!input.length_words.empty()) {
      std::ranges::fill(point.subspan(input.first, input.capacity).subspan(input.length(point)), 0);
    }
  }
}

bool InputDomain::admits(WordSpan point) const {
  bool is_inside = true;
  for_each_word(point, [&](const Input& input, std::size_t word) {
    is_inside =
        is_inside && (input.seems_unread || input.admits(value_of(*input.format, point[word])));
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

void apply_options(CDeclaration& declaration, const std::vector<std::string>& lengths,
                   const DomainRequest& request) {
  std::set<std::string> named;
  for (const auto& [name, range] : ranges_in(request.ranges)) {
    named.insert(name.empty() ? name
                              : parameter_named(declaration, name, "--range").parameter.name);
  }
  for (const auto& text : split(join(lengths, ","), ",")) {
    const auto words = split(text, "=* ");
    auto* const array =
        words.size() < 2 ? nullptr : &parameter_named(declaration, words[0], "--length");
    if (array == nullptr || array->parameter.passing != pointer) {
      throw Error("--length {}: write a pointer's name and its length, as in x=3, x=n or a=n*n",
                  excerpt(text));
    }
    array->length.assign(words.begin() + 1, words.end());
    named.insert(words.begin() + 1, words.end());
  }
  for (auto& declared : declaration.parameters) {
    if (Parameter& one = declared.parameter; one.passing == global) {
      one.is_input = named.contains(one.name) || request.given_length(one.name) != 0;
    }
  }
}

bool can_be_length(const Parameter& parameter) {
  const bool is_single = parameter.passing == value ||
                         (parameter.passing == reference && parameter.is_const) ||
                         (parameter.passing == global && parameter.elements == 1);
  return is_single && parameter.is_input && parameter.format->is_integer() &&
         parameter.format != &boolean;
}

InputDomain domain_of(CDeclaration& declaration, const DomainRequest& request) {
  return DomainBuilder(declaration, request).build();
}

std::vector<Output> outputs_of(const Signature& signature) {
  std::vector<Output> outputs;
  std::size_t word = 0;
  for (const auto& parameter : signature.parameters) {
    for (std::size_t index = 0; parameter.is_output && index < parameter.elements; ++index) {
      outputs.push_back(
          {parameter.elements == 1 ? parameter.name : fmt::format("{}[{}]", parameter.name, index),
           parameter.format, word, parameter.is_seen_written});
      word += parameter.words();
    }
  }
  return outputs;
}

}  // namespace ulpscope

#include "src/commands/audit/search/drawing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace ulpscope::audit {
namespace {

constexpr int most_tries = 24;
constexpr int ordinary_exponent = 10;

class Drawer {
 public:
  Drawer(const InputDomain& domain, Random& random) : domain_(domain), random_(random) {}

  void draw(Style style, std::span<Bits> point) {
    used_.clear();
    // Mostly one kind of value throughout, since it takes several simple values to cancel.
    int kinds = 10;
    if (style != Style::extreme) {
      kinds = style == Style::ordinary ? 1 : 6;
    }
    const int usual = random_.between(0, kinds - 1);
    draw_lengths(style, point);
    // What seems unread is still drawn now and then, in case some rare path reads it.
    const bool draws_all =
        std::ranges::none_of(domain_.inputs, &Input::seems_unread) || random_.between(0, 7) == 0;
    domain_.for_each_word(point, [&](const Input& input, std::size_t word) {
      if (input.seems_unread && !draws_all) {
        point[word] = input.unsaid[word - input.first];
      } else if (!input.is_length) {
        point[word] = fitted(input, of_kind(input, kinds > 1 && random_.between(0, 2) == 0
                                                       ? random_.between(0, kinds - 1)
                                                       : usual));
        point[word] = with_all_bits(input, point[word]);
        used_.push_back({&input, word});
      }
    });
    keep_samples_positive_at_times(point);
    const int relations = style == Style::ordinary || used_.size() < 2
                              ? 0
                              : random_.between(0, std::min(static_cast<int>(used_.size()), 8));
    for (int made = 0; made < relations; ++made) {
      relate(point);
    }
    domain_.trim(point);
  }

  void nudge(std::span<Bits> point) {
    used_.clear();
    domain_.for_each_word(
        point, [&](const Input& input, std::size_t word) { used_.push_back({&input, word}); });
    for (int changes = used_.empty() ? 0 : random_.between(1, 2); changes > 0; --changes) {
      const auto [input, word] = any();
      const int reach = input->format->is_integer()
                            ? 1
                            : random_.between(0, std::min(input->format->precision, 62));
      const auto places = static_cast<std::int64_t>(random_.bits(reach) + 1);
      if (random_.between(0, 7) == 0) {
        relate(point);
      } else {
        point[word] = stepped(*input->format, point[word], random_.coin() ? places : -places);
      }
    }
    domain_.trim(point);
  }

 private:
  struct Place {
    const Input* input;
    std::size_t word;
  };

  /// Integers of both signs cancel, and their sum then never grows large enough to round.
  void keep_samples_positive_at_times(std::span<Bits> point) {
    std::optional<bool> keeps;
    for (const auto& [input, word] : used_) {
      if (!input->is_array || input->format->encoding != Encoding::signed_integer) {
        continue;
      }
      keeps = keeps ? *keeps : random_.between(0, 3) == 0;
      if (const double size = -value_of(*input->format, point[word]);
          *keeps && size > 0 && input->admits(size)) {
        point[word] = fitted(*input, size);
      }
    }
  }

  void draw_lengths(Style style, std::span<Bits> point) {
    // One long array and strides of 1 is the case for which a compiler makes vector code.
    const auto count = std::ranges::count_if(domain_.inputs, &Input::is_length);
    const bool has_one_long = style == Style::structured && count > 1 && random_.between(0, 3) == 0;
    int before_long = has_one_long ? random_.between(0, static_cast<int>(count) - 1) : 0;
    for (const Input& input : domain_.inputs) {
      if (input.is_length && has_one_long) {
        point[input.first] = fitted(input, before_long-- == 0 ? ordinary(input) : 1);
      } else if (input.is_length) {
        const bool is_short = style != Style::ordinary && random_.coin();
        point[input.first] = fitted(input, is_short ? random_.between(0, 5) : ordinary(input));
      }
    }
  }

  /// The format whose edges the values come from. None is wider than the doubles that hold them.
  static const Format& drawn_format(const Input& input) {
    return input.format->is_integer() || *input.format == f32 ? f32 : f64;
  }

  /// Gives a long double or a large integer the bits beyond a double's, unless it is a simple
  /// number.
  Bits with_all_bits(const Input& input, Bits word) {
    const Format& format = *input.format;
    if (format.width < 64 || format == f64) {
      return word;
    }
    const double value = value_of(format, word);
    if (!std::isfinite(value) || value == 0) {
      return word;
    }
    const int more =
        (format.is_integer() ? std::ilogb(value) + 1 : format.precision) - f64.precision;
    const bool is_at_end = input.range && (value == input.range->low || value == input.range->high);
    return more <= 0 || is_at_end || ((word >> more) & 0xff) == 0 ? word
                                                                  : word | random_.bits(more);
  }

  Place any() { return used_[random_.between(0, static_cast<int>(used_.size()) - 1)]; }
  double with_sign(double value) { return random_.coin() ? value : -value; }
  static double power_of_two(int exponent) {
    return std::bit_cast<double>(std::uint64_t(1023 + exponent) << 52);
  }
  double scaled(int low, int high) {
    const double significand = 1 + random_.fraction();
    return with_sign(significand * power_of_two(random_.between(low, high)));
  }

  double ordinary(const Input& input) {
    const double unbounded = scaled(-ordinary_exponent, ordinary_exponent - 1);
    if (!input.range) {
      return unbounded;
    }
    const auto [low, high] = *input.range;
    // Nearly all values of a whole type are huge, so half are spread over its magnitudes.
    if (input.is_free_integer && high - low > 0x1p20 && random_.coin()) {
      const double end = low < 0 && random_.coin() ? low : high;
      const double size = std::floor(std::pow(std::abs(end), random_.fraction()));
      return std::clamp(std::copysign(size, end), low, high);
    }
    if (input.format->is_integer()) {
      return std::min(std::floor(low + random_.fraction() * (high - low + 1)), high);
    }
    if (std::isinf(low) || std::isinf(high)) {
      if (input.admits(unbounded)) {
        return unbounded;
      }
      return std::isinf(low) ? high - std::abs(unbounded) : low + std::abs(unbounded);
    }
    const double share = random_.fraction();
    // Evenly spaced values would all but miss the low end of a range such as 1e-9:1.
    const bool spans_decades = (low > 0 && high > 1000 * low) || (high < 0 && low < 1000 * high);
    return spans_decades
               ? std::copysign(
                     std::exp(std::lerp(std::log(std::abs(low)), std::log(std::abs(high)), share)),
                     low)
               : std::lerp(low, high, share);
  }

  double special(const Input& input) {
    using Double = std::numeric_limits<double>;
    const Format& format = drawn_format(input);
    const double smallest = power_of_two(format.min_exponent);
    const std::array values{0.0,
                            0.0,
                            1.0,
                            Double::infinity(),
                            Double::quiet_NaN(),
                            smallest,
                            smallest / 2,
                            value_of(format, 1),
                            value_of(format, static_cast<std::uint64_t>(format.max_steps)),
                            power_of_two(format.fraction_bits),
                            0x1p31,
                            0x1p32,
                            0x1p63};
    const double value = values[random_.between(0, values.size() - 1)];
    return std::isnan(value) ? value : with_sign(value);
  }

  double near(const Input& input, double value) {
    const int places = random_.coin() ? 0 : random_.between(-2, 2);
    return value_of(*input.format, stepped(*input.format, word_of(*input.format, value), places));
  }

  double of_kind(const Input& input, int kind) {
    const Format& format = drawn_format(input);
    const int reach = format == f32 ? 26 : 56;
    const auto& constants = domain_.constants;
    switch (kind) {
      case 0:
        return ordinary(input);
      case 1:
        return random_.coin() ? random_.between(-3, 10) : std::round(ordinary(input));
      case 2: {
        const double scale = random_.coin() ? 10 : 100;
        return (random_.coin() ? random_.between(1, 30) : std::round(ordinary(input) * scale)) /
               scale;
      }
      case 3:
        return near(input, with_sign(power_of_two(random_.between(-reach, reach))));
      case 4:
        return scaled(-reach, reach);
      case 5:
        if (input.range && random_.coin()) {
          const double end = random_.coin() ? input.range->low : input.range->high;
          return std::isinf(end) ? ordinary(input) : near(input, end);
        }
        return near(
            input,
            with_sign(constants.empty()
                          ? 1
                          : constants[random_.between(0, static_cast<int>(constants.size()) - 1)]));
      case 6:
      case 7:
        return special(input);
      case 8: {  // Where a value or a square underflows or overflows.
        // One draw a statement, since compilers evaluate arguments in different orders.
        const int end = random_.coin() ? format.min_exponent : format.max_exponent;
        const int exponent = end / random_.between(1, 2);
        return std::ldexp(scaled(-format.precision, 2), exponent);
      }
      default: {
        const double value =
            value_of(format, static_cast<std::uint64_t>(random_.bits(format.width)));
        return std::isnan(value) ? special(input) : value;
      }
    }
  }

  Bits fitted(const Input& input, double value) {
    const auto word = word_of(*input.format, value);
    return input.admits(value) && input.admits(value_of(*input.format, word))
               ? word
               : word_of(*input.format,
                         std::clamp(ordinary(input), input.range->low, input.range->high));
  }

  /// Makes one value equal or next to another, a power of two times it, or what cancels two others.
  void relate(std::span<Bits> point) {
    const std::array places{any(), any(), any()};
    const auto [input, word] = places[0];
    const double a = value_of(*places[1].input->format, point[places[1].word]);
    const double b = value_of(*places[2].input->format, point[places[2].word]);
    const double ratio = power_of_two(random_.between(-3, 3));
    const std::array related{a, a, a, -a, a * ratio, a * b, -a * b, a + b, a * a};
    double value = related[random_.between(0, related.size() - 1)];
    value = random_.between(0, 3) == 0 ? near(*input, value) : value;
    if (!input->is_length && input->admits(value) && !std::isnan(value)) {
      point[word] = word_of(*input->format, value);
    }
  }

  const InputDomain& domain_;
  Random& random_;
  static inline thread_local std::vector<Place> used_;
};

}  // namespace

Points draw_points(const InputDomain& domain, Style style, std::uint64_t seed, std::uint64_t first,
                   std::size_t count) {
  Points points{domain.words};
  points.all.reserve(count * domain.words);
  Words point(domain.words);
  for (auto index = first; index < first + count; ++index) {
    Random random(3 * seed + static_cast<std::uint64_t>(style), index);
    Drawer drawer(domain, random);
    for (int tries = 0; tries < most_tries; ++tries) {
      // An example shows where a precondition holds, or a loop converges.
      const bool near_example =
          !domain.examples.empty() && (index % 2 == 0 || tries > most_tries / 2);
      if (near_example) {
        point = domain.examples.front();
        for (auto nudges = std::min<std::uint64_t>(index, domain.words); nudges > 0; --nudges) {
          drawer.nudge(point);
        }
      } else {
        drawer.draw(style, point);
      }
      if (near_example ? domain.admits(point)
                       : !domain.precondition || domain.precondition(point)) {
        points.add(point);
        break;
      }
    }
  }
  return points;
}

Points draw_mixed(const InputDomain& domain, std::uint64_t seed, std::size_t count) {
  Points points{domain.words};
  for (const Style style : {Style::ordinary, Style::structured, Style::extreme}) {
    const auto part = draw_points(domain, style, seed, 0, (count + 2) / 3);
    points.all.insert(points.all.end(), part.all.begin(), part.all.end());
    points.count += part.count;
  }
  return points;
}

void add_neighbour(Points& points, const InputDomain& domain, WordSpan point, Random& random) {
  Words moved(point.begin(), point.end());
  Drawer(domain, random).nudge(moved);
  if (domain.admits(moved)) {
    points.add(moved);
  }
}

}  // namespace ulpscope::audit

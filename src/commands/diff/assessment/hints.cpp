#include "src/commands/diff/assessment/hints.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/rounding.h"
#include "src/commands/diff/assessment/precision.h"
#include "src/commands/diff/layout_hints.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

using Category = Difference::Category;

std::optional<DiffHint> flush_hint(const Compared& input, Category category) {
  const Format& format = input.streams.format;
  const bool is_a = category == Category::flushed_in_a;
  const auto& [count, first] = input.scan.specials[static_cast<std::size_t>(category)];
  // Ordinary underflow also gives zeros, but then other values nearby are usually subnormal.
  constexpr std::uint64_t reach = 1 << 19;
  const auto start = first.position - std::min(first.position, reach);
  // A narrow format's subnormals are so large that cancellation to zero often meets one.
  const auto is_cancelled = [&](const Value& value) {
    return (is_a ? value.a : value.b) == 0 && std::ilogb(value.size()) >= format.min_exponent;
  };
  if (count == 0 || (format.min_exponent > f32.min_exponent &&
                     (count < 8 || std::ranges::any_of(input.sample.data, is_cancelled)))) {
    return std::nullopt;
  }
  BitArray values(format, std::min(2 * reach, input.streams.count - start));
  (is_a ? input.streams.a : input.streams.b)(start, values.size(), values.bytes().data());

  for (std::size_t index = 0; index < values.size(); ++index) {
    if (steps_from_zero(format, values[index]) - 1 < bit(format.fraction_bits) - 1) {
      return std::nullopt;
    }
  }
  return DiffHint{
      "flush-to-zero",
      fmt::format(
          "{} is zero where {} has {}, and shows none of its own. It may have run with "
          "flush-to-zero, which --use_fast_math, --ftz and linking with -ffast-math turn on.",
          is_a ? "A" : "B", is_a ? "B" : "A", counted(count, "subnormal"))};
}

std::optional<DiffHint> digits_hint(const Compared& input, const Values& pairs) {
  const Format& format = input.streams.format;
  double most_ulps = 0;
  const Side* coarser = nullptr;
  for (const Value& pair : pairs) {
    const double ulp = std::ldexp(
        1.0, std::max(std::ilogb(pair.size()), format.min_exponent) - format.fraction_bits);
    const double in_a = printing_error(input.a, pair.size());
    const double in_b = printing_error(input.b, pair.size());
    // Reading each text rounds once more, by up to half a ULP.
    const int texts = int{in_a > 0} + int{in_b > 0};
    if (pair.distance() > (in_a + in_b + ulp * (0.5 * texts)) * (1 + 1e-9)) {
      return std::nullopt;
    }
    if (const double ulps = std::max(in_a, in_b) / ulp; pair.distance() > 0 && ulps > most_ulps) {
      most_ulps = ulps;
      coarser = in_a >= in_b ? &input.a : &input.b;
    }
  }
  // With one or two digits, the text more likely holds round numbers.
  if (most_ulps <= 0.5 || coarser->array.printing->digits < 3) {
    return std::nullopt;
  }
  const int digits = coarser->array.printing->digits;
  return DiffHint{
      "too-few-digits",
      fmt::format("{} is printed with {}, which moves these values by up to {:.3g} ULPs, and the "
                  "differences are no larger than printing can cause. Print {} significant digits, "
                  "or hex floats.{}",
                  coarser->label,
                  digits < digits_needed(format)
                      ? counted(digits, "significant digit")
                      : counted(std::abs(coarser->array.printing->last_place), "decimal"),
                  std::round(most_ulps), digits_needed(format),
                  format == f64 && !input.has_stated_format && digits <= digits_needed(f32)
                      ? " If the values were f32 (float), give --format f32."
                      : "")};
}

std::optional<DiffHint> widened_hint(const Compared& input, const Values& pairs) {
  if (input.streams.format != f64 || input.has_stated_format) {
    return std::nullopt;
  }
  std::vector<std::string> sides;
  for (const auto& [side, value] : {std::pair{&input.a, &Value::a}, {&input.b, &Value::b}}) {
    // Small whole numbers and halves also fit binary32, so they are no evidence.
    const auto fills_binary32 = [member = value](const Value& pair) {
      return (std::bit_cast<std::uint64_t>(pair.*member) & low_bits(52 - 17)) != 0;
    };
    if (std::ranges::any_of(pairs, fills_binary32) && side->fits(f32, input.threads)) {
      sides.emplace_back(side->label);
    }
  }
  const auto is_short_text = [](const Side& side) {
    return side.array.printing && side.array.printing->digits <= digits_needed(f32);
  };
  if (sides.empty() && is_short_text(input.a) && is_short_text(input.b) &&
      std::ranges::all_of(pairs, [](const Value& pair) {
        return rounded_to(f32, pair.a) == rounded_to(f32, pair.b);
      })) {
    return DiffHint{"widened",
                    "The two texts may spell the same f32 (float) numbers. If that was their type, "
                    "give --format f32."};
  }
  if (sides.empty()) {
    return std::nullopt;
  }
  return DiffHint{
      "widened",
      fmt::format("Every value of {} is an f32 (float) stored as f64 (double), where one f32 "
                  "step is 536,870,912 ULPs. Give --format f32 to count in f32 steps.",
                  join(sides, " and "))};
}

/// Floats are printed with 6 to 9 digits, and their last place is then billions of f64 steps.
std::optional<DiffHint> short_text_hint(const Compared& input) {
  const auto& a = input.a.array.printing;
  const auto& b = input.b.array.printing;
  const int digits = a && b ? std::max(a->digits, b->digits) : 0;
  if (input.streams.format != f64 || input.has_stated_format || digits < 6 ||
      digits > digits_needed(f32)) {
    return std::nullopt;
  }
  return DiffHint{
      "widened",
      fmt::format("Text does not give its type, so ULPs were counted in f64 (double). These "
                  "numbers have at most {} digits. If they were f32 (float), give --format f32.",
                  digits)};
}

std::optional<DiffHint> narrowing_hint(const Compared& input, bool may_be_narrowed) {
  const Values& pairs = input.sample.data;
  const auto error_at = [&](double share) {
    return quantile_of(pairs, share, std::mem_fn(&Value::relative_gap));
  };
  const double median = error_at(0.5);
  if (pairs.size() < 8 || median == 0) {
    return std::nullopt;
  }
  struct Size {
    const char* kind;
    const char* words;
    const char* test;
    std::vector<const Format*> formats;
    int lowest;  // The median relative error is from 2^lowest to 2^highest.
    int highest;
  };
  // Rounding to p bits has a median relative error near 2^-(p+1.6). A sum of products of rounded
  // operands has up to four times that, and less where the terms have one sign.
  for (const auto& [kind, words, test, formats, lowest, highest] :
       {Size{"tf32-sized",
             "TF32 or FP16",
             "To tell, run again with TF32 off.",
             {&f16, &tf32},
             -16,
             -10},
        Size{"bf16-sized", "BF16", "To tell, run again without BF16.", {&bf16}, -10, -7},
        Size{"f32-sized", "f32", "Look for a float, or a literal like 0.1f.", {&f32}, -27, -21}}) {
    // A constant factor gives the same error everywhere, which rounding does not.
    if (formats.front()->precision + 8 > input.streams.format.precision ||
        median < std::ldexp(1.0, lowest) || median >= std::ldexp(1.0, highest) ||
        error_at(0.75) < 1.25 * error_at(0.25) || error_at(0.75) > 16 * median) {
      continue;
    }
    for (const Format* format : formats) {
      for (const bool is_a : {true, false}) {
        if (std::ranges::all_of(pairs, [&](const Value& pair) {
              return is_a ? pair.a == rounded_to(*format, pair.b)
                          : pair.b == rounded_to(*format, pair.a);
            })) {
          return DiffHint{kind, fmt::format("In the {} looked at, {} is {} rounded to {}.",
                                            counted(pairs.size(), "value"), is_a ? "A" : "B",
                                            is_a ? "B" : "A", format->name)};
        }
      }
    }
    const bool is_declared =
        std::min(input.a.array.format->precision, input.b.array.format->precision) <=
        formats.front()->precision;
    // A few values could be of any size by chance, and many small faults are of these sizes.
    const bool are_too_few = formats.front() != &f32 && pairs.size() < 128;
    if (!may_be_narrowed || is_declared || are_too_few) {
      return std::nullopt;
    }
    return DiffHint{kind,
                    fmt::format("The median relative difference is {:.2g}. The values do not show "
                                "why: a step in {} gives this size, and so do other faults. {}",
                                median, words, test)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<DiffHint> hints_from(const Compared& input, bool may_be_narrowed) {
  std::vector<DiffHint> hints;
  const auto add = [&](std::optional<DiffHint> hint) {
    if (hint) {
      hints.push_back(*hint);
    }
    return hint.has_value();
  };
  const Format& format = input.streams.format;
  const bool has_text = input.a.array.printing || input.b.array.printing;
  if (add(transpose_hint(input.a, input.b)) ||
      (!has_text && add(byte_order_hint(format, input.sample.bits))) || format.is_integer()) {
    return hints;
  }
  add(flush_hint(input, Category::flushed_in_a));
  add(flush_hint(input, Category::flushed_in_b));
  if (!input.scan.worst_absolute) {
    return hints;
  }
  Values with_worst = input.sample.data;
  with_worst.push_back(input.furthest());
  with_worst.push_back(value_of(format, input.scan.worst.front()));
  std::erase_if(with_worst, [](const Value& value) { return value.size() == 0; });
  bool is_widened = add(widened_hint(input, with_worst));
  if (!(has_text && add(digits_hint(input, with_worst)))) {
    is_widened = is_widened || add(short_text_hint(input));
    if (const auto hint = narrowing_hint(input, may_be_narrowed);
        hint && !(is_widened && hint->kind == "f32-sized")) {
      add(hint);
    }
  }
  return hints;
}

}  // namespace ulpscope::diff

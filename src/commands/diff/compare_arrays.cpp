#include "src/commands/diff/compare_arrays.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reference/rounding.h"
#include "src/arrays/conversion.h"
#include "src/arrays/layout.h"
#include "src/commands/diff/against_reference.h"
#include "src/commands/diff/assessment/assessment.h"
#include "src/commands/diff/assessment/precision.h"
#include "src/commands/diff/complex_limit.h"
#include "src/commands/diff/difference_map.h"
#include "src/commands/diff/element.h"
#include "src/commands/diff/layout_hints.h"
#include "src/commands/diff/record/words.h"
#include "src/commands/diff/shapes.h"
#include "src/judge/causes.h"
#include "support/context.h"
#include "support/error.h"

namespace ulpscope::diff {
namespace {

using Category = Difference::Category;

void add_deviations(DiffResult& result, const Scan& found,
                    const std::function<DiffElement(const ValuePair&)>& element) {
  constexpr std::array kinds{Kind::class_change, Kind::flushed_result, Kind::flushed_result,
                             Kind::signed_zero, Kind::nan_payload};
  for (std::size_t category = 0; category < kinds.size(); ++category) {
    const auto& [count, first] = found.specials[category];
    if (count > 0 && !result.deviations.empty() &&
        result.deviations.back().kind == name_of(kinds[category])) {
      result.deviations.back().count += count;
    } else if (count > 0) {
      result.deviations.push_back({std::string(name_of(kinds[category])), count, element(first)});
    }
  }
}

void add_measures(DiffResult& result, const Scan& found,
                  const std::function<DiffElement(const ValuePair&)>& element) {
  add_deviations(result, found, element);
  result.scale = found.scale;
  if (found.worst_absolute) {
    std::ranges::transform(found.worst, std::back_inserter(result.worst_elements), element);
    result.worst = result.worst_elements.front();
    result.worst_absolute = element(*found.worst_absolute);
    result.max_ulp_distance = *result.worst->ulp_distance;
    result.max_absolute_error = *result.worst_absolute->absolute_error;
    result.max_relative_error = found.max_rel;
    // The scale is 0 where there is none, and may be infinite in a format wider than binary64.
    result.max_scaled_error = std::min(found.max_rel, result.max_absolute_error / found.scale);
  } else if (result.differing > 0) {
    result.worst = result.deviations.front().witness;
  }
  for (std::size_t bits = 1; bits < found.histogram.size(); ++bits) {
    if (found.histogram[bits] > 0) {
      result.histogram.push_back({static_cast<int>(bits), found.histogram[bits]});
    }
  }
}

/// Opens the array of --ref or --noise with the shape and order of `model`.
Side open_like(const Array& model, Array array, const char* option) {
  if (Array copy = model; !agree_on_shape(array, copy) || array.holds_strings) {
    throw Error("the array of {} is {}, and the others are {}", option, describe_shape(array),
                describe_shape(model));
  }
  array.shape = model.shape;
  return {option, in_order(array, model.column_major)};
}

NoiseComparison against_noise(const Streams& streams, const Scan& found, const DiffResult& result,
                              const Side& rerun, unsigned threads, Progress& progress) {
  const Format& format = streams.format;
  const Scan spread =
      scan({format, streams.count, streams.a, converted(rerun.read, *rerun.array.format, format)},
           {.threads = threads}, progress);
  NoiseComparison noise{spread.differing()};
  if (spread.worst_absolute) {
    noise.max_ulp_distance = static_cast<double>(
        Difference(format, spread.worst.front().a, spread.worst.front().b).distance);
    noise.max_absolute_error =
        Difference(format, spread.worst_absolute->a, spread.worst_absolute->b).abs;
  }
  // The factor 2 allows for chance: another rerun's largest error is often somewhat larger.
  noise.within =
      result.max_absolute_error <= 2 * noise.max_absolute_error &&
      (result.differing == 0 || noise.differing > 0) &&
      found.count_of(Category::class_change) <= 2 * spread.count_of(Category::class_change);
  return noise;
}

bool allows_a_difference(const Tolerance& tolerance) {
  return tolerance.max_ulp > 0 || tolerance.abs > 0 || tolerance.rel > 0 || tolerance.rtol > 0 ||
         tolerance.atol > 0;
}

/// Adapts the limits to values that are stored as integers or are packed.
Tolerance as_stored(Tolerance tolerance, const ArrayPair& pair, const Format& format,
                    std::vector<std::string>& notes) {
  if (format.is_integer()) {
    // Counts and indices have no rounding error for ULPs to excuse.
    tolerance.max_ulp.reset();
  }
  const double factor = std::max(pair.a.scale_factor, pair.b.scale_factor);
  for (const auto limit : {&Tolerance::abs, &Tolerance::atol}) {
    if (auto& value = tolerance.*limit; value && factor != 1 && factor > 0) {
      *value /= factor;
      notes.push_back(
          fmt::format("the values are packed, so {} is divided by their scale_factor, {}",
                      option_for(limit), factor));
    }
  }
  for (const auto limit : {&Tolerance::rel, &Tolerance::rtol}) {
    if (auto& value = tolerance.*limit; value && (pair.a.has_offset || pair.b.has_offset)) {
      value.reset();
      notes.push_back(
          fmt::format("the values are packed with an add_offset, so {} does not apply; use --abs",
                      option_for(limit)));
    }
  }
  return tolerance;
}

Limits limits_for_counts(Tolerance tolerance, const Format& format) {
  tolerance.max_ulp = 0;
  return {tolerance, format};
}

/// Whole numbers in text are counts, so those that passed only by --max-ulp are made to fail.
void fail_counts(const Array& a, const Array& b, const Streams& streams, Scan& found,
                 DiffResult& result) {
  constexpr std::size_t block = 16384;
  const auto& worst = found.worst_absolute;
  if (!result.tolerance.max_ulp || !a.is_count || !b.is_count || !worst ||
      Difference(streams.format, worst->a, worst->b).abs < 1) {
    return;
  }
  const Limits given(result.tolerance, streams.format);
  const Limits without_ulps = limits_for_counts(result.tolerance, streams.format);
  const auto before = found.failing;
  for (std::uint64_t first = 0; first < streams.count; first += block) {
    throw_if_interrupted();
    for (const ValuePair& pair : pairs_from(streams, first, block)) {
      if (pair.a == pair.b || !a.is_count(pair.position) || !b.is_count(pair.position)) {
        continue;
      }
      if (const Difference difference(streams.format, pair.a, pair.b);
          given.passes(difference) && !without_ulps.passes(difference)) {
        ++found.failing;
        if (!found.first_failure || pair.position < found.first_failure->position) {
          found.first_failure = pair;
        }
      }
    }
  }
  if (found.failing > before) {
    result.notes.emplace_back(
        "--max-ulp excuses no difference between whole numbers; if they are floats, give --rel");
  }
}

/// Counts the failures again under the limits that go by more than one pair of values: numpy's for
/// complex numbers, and the one against a `reference`, which may be null.
void apply_wider_limits(const Array& a, const Array& b, const Streams& streams,
                        const Side* reference, Tolerance tolerance, unsigned threads, Scan& found) {
  const NumpyLimit numpy(tolerance, streams.format);
  const bool goes_by_modulus = a.is_complex && numpy.is_given;
  if (goes_by_modulus) {
    tolerance.rtol = tolerance.atol = std::nullopt;
  }
  const Limits given(tolerance, streams.format);
  const Limits for_counts = limits_for_counts(tolerance, streams.format);
  const auto passes_alone = [&](const ValuePair& pair) {
    const bool is_count =
        a.is_count && b.is_count && a.is_count(pair.position) && b.is_count(pair.position);
    return (is_count ? for_counts : given).passes({streams.format, pair.a, pair.b});
  };
  const auto passes = [&](const ValuePair& pair) {
    return passes_alone(pair) ||
           (goes_by_modulus && is_close_as_complex(streams, numpy, pair.position));
  };
  Failures failures{found.failing, found.first_failure};
  if (goes_by_modulus) {
    failures = beyond_complex_limit(streams, found, numpy, passes_alone, threads);
  }
  if (reference != nullptr && tolerance.ref_factor && failures.count > 0) {
    failures = beyond_reference_limit(streams, *reference, *tolerance.ref_factor, passes, threads);
  }
  found.failing = failures.count;
  found.first_failure = failures.first;
}

std::optional<DiffProblem> type_or_shape_problem(Comparison& comparison) {
  auto& [name, a, b, is_whole] = comparison.pair;
  if (a.holds_strings != b.holds_strings) {
    return DiffProblem{"type", name,
                       fmt::format("'{}' holds words in {} and numbers in {}", name,
                                   a.holds_strings ? comparison.a_name : comparison.b_name,
                                   a.holds_strings ? comparison.b_name : comparison.a_name)};
  }
  if (a.time_unit != b.time_unit && !a.time_unit.empty() && !b.time_unit.empty()) {
    return DiffProblem{"type", name,
                       fmt::format("'{}' counts time in {} in {}, and in {} in {}", name,
                                   a.time_unit, comparison.a_name, b.time_unit, comparison.b_name)};
  }
  if (agree_on_shape(a, b)) {
    return std::nullopt;
  }
  DiffProblem problem{
      "shape", name,
      fmt::format("'{}' has different shapes: {} in {}, and {} in {}", name, describe_shape(a),
                  comparison.a_name, describe_shape(b), comparison.b_name)};
  if (std::ranges::equal(a.shape, b.shape | std::views::reverse)) {
    if (const auto hint = transpose_hint({"A", in_order(a, false)}, {"B", in_order(b, false)})) {
      problem.hints.push_back(*hint);
    }
  }
  return problem;
}

}  // namespace

std::variant<DiffResult, DiffProblem> compare_arrays(Comparison comparison, const Options& options,
                                                     Progress& progress) {
  if (auto problem = type_or_shape_problem(comparison)) {
    return *problem;
  }
  const ArrayPair& pair = comparison.pair;
  const bool column_major = pair.a.column_major && pair.b.column_major;
  const Side a("A", in_order(pair.a, column_major));
  const Side b("B", in_order(pair.b, column_major));
  const bool holds_strings = a.array.holds_strings;
  const Format* stated = options.reading[0].format;

  DiffResult result;
  const Format& format =
      holds_strings ? u64 : common_format(a, b, stated, options.threads, result.notes);
  const Streams streams{format, a.array.values(), converted(a.read, *a.array.format, format),
                        converted(b.read, *b.array.format, format)};
  result.name = pair.name;
  result.format = holds_strings ? "string" : format.name;
  result.shape = a.array.shape;
  result.elements = streams.count;
  result.tolerance =
      holds_strings ? Tolerance{} : as_stored(comparison.tolerance, pair, format, result.notes);
  if (!comparison.ref) {
    result.tolerance.ref_factor.reset();
  }
  if (pair.a.scale_factor != 1 || pair.b.scale_factor != 1 || pair.a.has_offset ||
      pair.b.has_offset) {
    result.packed = true;
  }
  ScanRequest request{result.tolerance,
                      options.worst,
                      (a.array.fill_value == Array{""}.fill_value ? b : a).array.fill_value,
                      {},
                      options.threads};
  if (comparison.wants_map && !holds_strings && streams.count > 0) {
    request.map = empty_map(a.array);
  }
  progress.begin("comparing " + pair.name,
                 streams.count * (1 + (comparison.ref ? 1 : 0) + (comparison.noise ? 1 : 0)));
  Scan found = scan(streams, request, progress);
  fail_counts(a.array, b.array, streams, found, result);
  if (comparison.ref && !holds_strings) {
    const Side reference = open_like(a.array, *comparison.ref, "--ref");
    result.ref = against_reference(streams, reference, options.threads, progress);
    apply_wider_limits(a.array, b.array, streams, &reference, result.tolerance, options.threads,
                       found);
  } else {
    apply_wider_limits(a.array, b.array, streams, nullptr, result.tolerance, options.threads,
                       found);
  }
  if (!a.array.has_scale && !b.array.has_scale) {
    found.scale = 0;
  }

  const auto element = [&](const ValuePair& values) {
    return element_at(values, format, a.array, b.array);
  };
  result.differing = found.differing();
  result.identical = result.elements - result.differing - found.count_of(Category::nan_payload);
  result.failing = found.failing;
  result.passed = found.failing == 0 && a.array.defect.empty() && b.array.defect.empty();
  if (!a.array.defect.empty() || !b.array.defect.empty()) {
    result.notes.emplace_back("unreadable fields are counted as NaN");
  }
  if (found.first_failure) {
    result.first_failure = element(*found.first_failure);
  }
  result.assessment = no_difference;
  if (holds_strings && result.differing > 0) {
    result.assessment = beyond_rounding;
    result.evidence = {"words", "they are in words, not numbers"};
  }
  if (holds_strings) {
    return result;
  }
  add_measures(result, found, element);
  if (found.map && result.differing > 0) {
    result.map = as_shown(*found.map, a.array);
  }
  if (result.differing > 0) {
    assess({a, b, streams, found, Sample(streams, found.scale), stated != nullptr, options.threads},
           result);
  }
  if (!a.array.defect.empty() || !b.array.defect.empty()) {
    result.assessment = unclear;
    result.evidence = {"unreadable", "some of the values could not be read"};
    result.suggested_tolerance.reset();
  }
  if (a.array.printing && b.array.printing && !format.is_integer()) {
    const int digits = std::max(a.array.printing->digits, b.array.printing->digits);
    if (result.differing == 0 && digits > 3 && a.array.printing->last_place < 0 &&
        digits < digits_needed(stated != nullptr ? format : f32) - 1) {
      result.notes.push_back(fmt::format(
          "the values are equal as printed, but {} digits may hide a difference in the last bits",
          digits));
    } else if (result.differing == 0 && stated == nullptr &&
               !allows_a_difference(result.tolerance) &&
               a.array.printing->excess_digest != b.array.printing->excess_digest) {
      throw Error(
          "'{}' differs between {} and {} only beyond the 34 digits that can be compared; --format "
          "f128 sets the later digits aside",
          pair.name, comparison.a_name, comparison.b_name);
    }
  }
  if (comparison.noise) {
    result.noise =
        against_noise(streams, found, result, open_like(a.array, *comparison.noise, "--noise"),
                      options.threads, progress);
  }
  return result;
}

}  // namespace ulpscope::diff

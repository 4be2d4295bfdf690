#include "src/commands/diff/assessment/assessment.h"

#include <fmt/format.h>

#include "src/commands/diff/assessment/amplification.h"
#include "src/commands/diff/assessment/hints.h"
#include "src/commands/diff/assessment/patterns.h"
#include "src/commands/diff/assessment/small_values.h"
#include "src/commands/diff/complex_limit.h"
#include "src/commands/diff/element.h"
#include "src/commands/diff/record/spread.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

struct Reason {
  std::string_view assessment;
  const char* kind;
  std::string text;
};

constexpr double headroom = 1.5;  // Of a suggested tolerance, since the next run will differ anew.

/// One significant digit, and never below `value`.
double rounded_up(double value) {
  if (value == 0 || std::isinf(value)) {
    return value;
  }
  value = std::max(value, std::numeric_limits<double>::min());
  const int exponent = static_cast<int>(std::floor(std::log10(value)));
  const auto text = fmt::format("{}e{}", std::ceil(value / std::pow(10.0, exponent)), exponent);
  return std::strtod(text.c_str(), nullptr);
}

/// Weighs the evidence on two arrays of floats.
class Assessor {
 public:
  explicit Assessor(const Compared& compared)
      : compared_(compared),
        noise_(compared),
        is_gross_(noise_.typical > noise_.limits.gross),
        rtol_(find_rtol()),
        outliers_(has_close_part() ? find_outliers(compared, noise_, rtol_)
                                   : Outliers(compared.a.array)),
        region_(outliers_.region.name()),
        one_way_(one_way_hint(compared)),
        trend_(trend_in(compared, noise_)),
        narrow_sum_(narrow_sum_hint(compared, noise_)),
        moved_(moved_hint(compared, noise_, wrong_values(), outliers_.region)),
        small_(is_gross_ ? std::nullopt
                         : doubt_small_values(compared, noise_, outliers_.region.count())) {}

  void report(DiffResult& result) const {
    auto reason = beyond_rounding_reason();
    if (reason && class_changes() == 0 && !moved_) {
      reason = excuse().value_or(*reason);
    }
    reason = reason ? reason : doubt();
    if (!reason) {
      reason = Reason{rounding_sized, "small", small_text()};
    }
    result.assessment = reason->assessment;
    result.evidence = {reason->kind, reason->text, std::string(noise_.precision.format->name),
                       noise_.typical};
    if (has_close_part() && (!is_gross_ || region_)) {
      result.evidence->outliers = outliers_.region.count();
      result.evidence->where = region_ ? std::optional(region_->where) : std::nullopt;
    }
    const double both_parts = std::sqrt(static_cast<double>(compared_.a.array.parts()));
    const Tolerance tolerance{.rtol = rounded_up(headroom * rtol_),
                              .atol = rounded_up(headroom * both_parts * outliers_.atol)};
    const bool is_small_throughout = reason->assessment == unclear && !is_gross_ && !small_ &&
                                     outliers_.region.count() == 0 &&
                                     result.max_scaled_error <= largest_small_share;
    if (std::isfinite(*tolerance.atol) && (reason->assessment == rounding_sized ||
                                           is_small_throughout || sets_outliers_apart(tolerance))) {
      result.suggested_tolerance = tolerance;
    }
    add_hints(result);
  }

 private:
  std::uint64_t class_changes() const {
    return compared_.scan.count_of(Difference::Category::class_change);
  }

  /// Whether any part of the array is close enough for the rest to stand out from it.
  bool has_close_part() const {
    return !is_gross_ || quantile(noise_.sample_steps, 0.1) <= noise_.limits.least_outlier / 4;
  }

  bool is_usually_small() const {
    return noise_.typical <= noise_.limits.usual || compared_.scan.max_rel <= noise_.step;
  }

  /// Whether there is a rounding-sized part to pass, and the worst outlier would still fail.
  bool sets_outliers_apart(const Tolerance& tolerance) const {
    if (outliers_.most_steps == 0 || !is_usually_small() || small_ ||
        outliers_.region.count() == compared_.scan.differing()) {
      return false;
    }
    const NumpyLimit limit(tolerance, compared_.streams.format);
    if (compared_.a.array.is_complex) {
      return !is_close_as_complex(compared_.streams, limit, outliers_.worst_position);
    }
    const Value worst = compared_.at(outliers_.worst_position);
    return !limit.passes(worst.distance(), std::abs(worst.b));
  }

  double find_rtol() const {
    const double most = compared_.scan.max_rel;
    // An absolute limit would not suit a log's unrelated numbers.
    const double printed = compared_.has_scale() ? 0 : 1e-5;
    return most <= std::clamp(noise_.threshold * noise_.step, printed, 0.25)
               ? most / (1 - most) * 1.1  // The segments' bounds are rounded up by as much.
               : std::max(2.0, 4 * noise_.typical) * noise_.step;
  }

  Values wrong_values() const {
    if (!is_gross_) {
      return outliers_.examples;
    }
    Values wrong;
    const auto& values = compared_.sample.data;
    for (std::size_t index = 0; index < values.size();
         index += 1 + values.size() / Outliers::most_examples) {
      if (noise_.sample_steps[index] > noise_.limits.gross) {
        wrong.push_back(values[index]);
      }
    }
    return wrong;
  }

  std::string place_of(std::uint64_t position) const {
    return position_text(element_at(position, compared_.a.array, compared_.b.array));
  }

  std::string format_name() const { return std::string(noise_.precision.format->name); }

  std::string size_text(double steps) const {
    return fmt::format("{} of the size of the {}", share_text(steps * noise_.step),
                       compared_.has_scale() ? "data" : "values");
  }

  std::string typical_text() const {
    return fmt::format("they are typically {}, or {} steps of {}", size_text(noise_.typical),
                       amount_text(noise_.typical), format_name());
  }

  std::string small_text() const {
    if (!compared_.scan.worst_absolute) {
      return "only the signs of zeros differ";
    }
    const bool is_printed = noise_.typical < 1 && noise_.mean > 0 &&
                            (noise_.precision.is_assumed || noise_.mean > noise_.limits.usual);
    if (is_printed) {
      return "as far as the printed digits show, they are typically within the last digit or a "
             "step of " +
             format_name() + ", and none stands out";
    }
    return fmt::format(
        "at the size of the data they are typically {} of {}{}, and none stands out",
        noise_.typical < 1.5 ? "a step or less" : amount_text(noise_.typical) + " steps",
        format_name(), noise_.precision.is_assumed ? ", if that was their type" : "");
  }

  std::string outlier_text() const {
    const auto count = outliers_.region.count();
    std::string subject;
    if (region_) {
      subject = fmt::format("{}, all {}, stand out", counted(count, "value"), region_->text);
    } else if (count <= 3) {
      std::vector<std::string> places;
      for (const Value& value : outliers_.examples) {
        places.push_back(place_of(value.position));
      }
      subject = fmt::format(
          fmt::runtime(count == 1 ? "the value at {} stands out" : "the values at {} stand out"),
          listed(places));
    } else {
      subject = fmt::format("{} stand out, most of all the one at {}", counted(count, "value"),
                            place_of(outliers_.worst_position));
    }
    const bool has_rest = count < compared_.scan.differing();

    return fmt::format(
        "{}, by {}{}{}", subject, count == 1 ? "" : "up to ", size_text(outliers_.most_steps),
        has_rest && is_usually_small() && !small_ ? ". The rest look like rounding" : "");
  }

  std::string small_value_text() const {
    const Value& value = small_->example;
    const auto share = share_text(value.relative_gap());
    if (small_->is_alone) {
      return fmt::format(
          "the small value at {} differs by {} of its own size, while others as "
          "small agree",
          place_of(value.position), share);
    }
    return fmt::format(
        "they are tiny against the large values, but small values {}differ{} by much of their own "
        "size, as the one at {} does by {}",
        small_->region ? small_->region->text + " " : "", small_->is_one_way ? " all one way" : "",
        place_of(value.position), share);
  }

  bool has_gross_outliers() const {
    const double gross = std::max(noise_.limits.gross_outlier, 2 * noise_.threshold);
    const bool stand_apart = outliers_.stand_apart();
    return (outliers_.most_steps_of_data > gross && (stand_apart || region_)) ||
           (outliers_.most_steps > gross && stand_apart && region_);
  }

  std::optional<Reason> beyond_rounding_reason() const {
    if (const auto count = class_changes(); count > 0) {
      const bool is_placed = region_ && outliers_.region.count() == count;
      return Reason{
          beyond_rounding, "class-change",
          fmt::format("only one file has a NaN or an infinity in {}{}", counted(count, "place"),
                      is_placed ? ", all " + region_->text : "")};
    }
    if (is_gross_ ? region_.has_value() : has_gross_outliers() || moved_) {
      return Reason{beyond_rounding, "outliers", outlier_text()};
    }
    const bool has_cause = narrow_sum_ || (trend_ && trend_->steps > noise_.limits.gross / 4);
    if (is_gross_ || (has_cause && noise_.typical > std::max(2.0, noise_.limits.usual))) {
      return Reason{beyond_rounding, "large", typical_text()};
    }
    if (small_ && small_->is_one_way) {
      return Reason{beyond_rounding, "small-values", small_value_text()};
    }
    return std::nullopt;
  }

  /// A way in which rounding alone gives differences that look too large for it.
  std::optional<Reason> excuse() const {
    if (small_ && small_->is_one_way) {
      return std::nullopt;
    }
    const Values differing =
        is_gross_ ? those_of(compared_.sample.data, [](const Value& one) { return one.gap != 0; })
                  : outliers_.examples;
    const bool are_all_seen =
        !compared_.has_scale() && differing.size() == outliers_.region.count();
    const bool are_scattered = differing.size() >= 16 && !region_;
    const bool may_be_offset = is_gross_ && (!trend_ || trend_->hint.kind == "offset");
    if ((!trend_ && (is_gross_ || are_all_seen || are_scattered) &&
         may_be_remainders(compared_, noise_, differing)) ||
        (may_be_offset && lie_on_a_coarse_grid(compared_, noise_))) {
      return Reason{unclear, "remainders",
                    "they are large against these values, but the values may be only what is left "
                    "after larger terms cancelled, as a residual is"};
    }
    if (grows_steadily(compared_, noise_)) {
      return Reason{unclear, "growth",
                    "they start at the size of rounding and grow by degrees along the first axis, "
                    "as rounding errors do in a system that amplifies them"};
    }
    if (!is_gross_ && may_be_roots_of_remainders(compared_, noise_, outliers_)) {
      return Reason{
          unclear, "roots",
          outlier_text() +
              ". Those that stand out are near zero, and as large as the "
              "square root of a rounding error, as a distance that should be zero can be"};
    }
    if (is_gross_ && !trend_ && !narrow_sum_ && !region_ &&
        are_small_and_smooth(compared_, noise_)) {
      return Reason{unclear, "smooth",
                    typical_text() +
                        ", and vary smoothly. That could come from solving an "
                        "ill-conditioned system, or from a small fault"};
    }
    return std::nullopt;
  }

  std::string pattern_text() const {
    if (narrow_sum_) {
      return "bear the marks of a sum in a narrow type";
    }
    return trend_ ? "follow from the values themselves" : "nearly all point one way";
  }

  bool has_differing_count() const {
    const auto& is_count_a = compared_.a.array.is_count;
    const auto& is_count_b = compared_.b.array.is_count;
    const auto& worst = compared_.scan.worst_absolute;
    return worst && is_count_a && is_count_b && is_count_a(worst->position) &&
           is_count_b(worst->position);
  }

  std::optional<Reason> doubt() const {
    if (outliers_.region.count() > 0) {
      return Reason{unclear, "outliers", outlier_text()};
    }
    if (!is_usually_small()) {
      const char* cause = noise_.precision.is_narrow() ? "a sum kept in that type"
                                                       : "a long or sensitive computation";
      return Reason{
          unclear, "large",
          fmt::format("{}. That could come from {}, or from a small fault", typical_text(), cause)};
    }
    if (small_) {
      return Reason{unclear, "small-values", small_value_text()};
    }
    if (has_differing_count()) {
      return Reason{unclear, "whole-numbers", "they are small, but whole numbers differ"};
    }
    // The share of last digits that differ tells how large the unprinted differences are.
    if (outliers_.coarsely_spelt ||
        noise_.mean * noise_.step > std::max(1e-5, noise_.threshold * noise_.step)) {
      return Reason{unclear, "few-digits",
                    "they are within the last printed digit, but so few digits could hide a fault"};
    }
    if (const Side* side = noise_.precision.unexpected) {
      return Reason{unclear, "narrow-values",
                    fmt::format("they are the size of rounding to {0}, and the values of {1} that "
                                "were looked at are {0} numbers, though its type is wider",
                                format_name(), side->label)};
    }
    const bool is_narrow = noise_.precision.is_narrow();
    const bool is_widespread = 10 * compared_.scan.differing() > compared_.streams.count;
    if (trend_ || narrow_sum_ || (one_way_ && (is_narrow ? is_widespread : noise_.typical > 4))) {
      return Reason{unclear, "pattern",
                    "they are no larger than rounding errors, but " + pattern_text()};
    }
    return std::nullopt;
  }

  void add_hints(DiffResult& result) const {
    const bool may_be_narrowed =
        (noise_.typical > noise_.limits.usual || noise_.precision.unexpected != nullptr) &&
        !trend_ && !one_way_ && !narrow_sum_ && !moved_ && !region_ &&
        !lie_on_a_coarse_grid(compared_, noise_) && has_random_differences(compared_, noise_);
    result.hints = hints_from(compared_, may_be_narrowed);
    if (has_hint(result, "transpose") || has_hint(result, "byte-order")) {
      return;
    }
    // Each of these says more than the next.
    for (const auto& hint :
         {moved_, narrow_sum_, trend_ ? std::optional(trend_->hint) : std::nullopt, one_way_}) {
      if (hint) {
        result.hints.push_back(*hint);
        return;
      }
    }
  }

  const Compared& compared_;
  Noise noise_;
  bool is_gross_;
  double rtol_;
  Outliers outliers_;
  std::optional<RegionName> region_;
  std::optional<DiffHint> one_way_;
  std::optional<Trend> trend_;
  std::optional<DiffHint> narrow_sum_;
  std::optional<DiffHint> moved_;
  std::optional<SmallValueDoubt> small_;
};

/// For the arrays that `Assessor` cannot weigh.
std::optional<Reason> plain_reason(const Compared& compared, const DiffResult& result) {
  const Format& format = compared.streams.format;
  if (format.is_integer() && result.max_absolute_error <= 1) {
    return Reason{unclear, "whole-numbers",
                  "whole numbers differ by one, as when a value near a boundary is rounded to "
                  "either side, or a count is wrong"};
  }
  if (format.is_integer()) {
    return Reason{beyond_rounding, "whole-numbers", "whole numbers differ by more than one"};
  }
  const auto is_beyond_binary64 = [&](const ValuePair& pair) {
    const Value value = value_of(format, pair);
    return value.size() < 0x1p-900 || std::isinf(value.gap);
  };
  if (format.width > f64.width && compared.scan.worst_absolute &&
      (is_beyond_binary64(*compared.scan.worst_absolute) ||
       is_beyond_binary64(compared.scan.worst.front()))) {
    return Reason{unclear, "range", "the values are too large or too small to be assessed"};
  }
  return std::nullopt;
}

}  // namespace

void assess(const Compared& compared, DiffResult& result) {
  if (const auto reason = plain_reason(compared, result)) {
    result.assessment = reason->assessment;
    result.evidence = {reason->kind, reason->text};
    result.hints = hints_from(compared, false);
    return;
  }
  Assessor(compared).report(result);
}

}  // namespace ulpscope::diff

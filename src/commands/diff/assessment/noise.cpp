#include "src/commands/diff/assessment/noise.h"

namespace ulpscope::diff {
namespace {

/// Sums in a narrow format are mostly kept in binary32, so their results differ by fewer steps.
StepLimits limits_for(const Format& format) {
  constexpr std::array<std::pair<int, StepLimits>, 4> by_precision{
      {{4, {0.5, 2, 2, 4}},
       {bf16.precision, {0.5, 5, 4, 10}},
       {f16.precision, {0.5, 12, 4, 24}},
       {f32.precision, {24, 384, 32, 1024}}}};
  for (const auto& [precision, limits] : by_precision) {
    if (format.precision <= precision) {
      return limits;
    }
  }
  return {2048, 0x1p22, 4096, 0x1p24};
}

}  // namespace

double Noise::printed_error(const Value& value, bool by_spelling) const {
  double own = by_spelling ? HUGE_VAL : 0;
  for (const double number : {value.a, value.b}) {
    if (by_spelling && number != 0) {
      own = std::min(own, spelling_error(compared_.streams.format, number));
    }
  }
  double error = 0;
  for (const Side* side : {&compared_.a, &compared_.b}) {
    error += side->array.printing ? std::max(own, printing_error(*side, value.size())) : 0;
  }
  return error;
}

double Noise::excess(const Value& value) const {
  const double gap = value.distance();
  if (gap == 0 || value.size() == 0) {
    return gap;
  }
  if (gap < least_normal_ && value.lesser_size() == 0 && data_size * step > least_normal_) {
    return 0;
  }
  // Each number of a log may have its own count of digits.
  return has_text_ ? std::max(0.0, gap - printed_error(value, !compared_.has_scale())) : gap;
}

bool Noise::has_coarse_spelling(const Value& value) const {
  if (compared_.has_scale() || value.gap == 0 || value.size() == 0) {
    return false;
  }
  const double allowed = std::max(1e-5, threshold * step) * value.size();
  return value.distance() > allowed && excess(value) <= allowed;
}

double Noise::size_of(std::span<const Value> run) const {
  double sum = 0;
  int count = 0;
  // A huge value that both sides share may have nothing to do with its neighbours.
  const double most = 16 * data_size;
  for (const Value& value : run) {
    const double size = compared_.sample.is_data(value) ? value.lesser_size() : 0;
    sum += (value.gap == 0 ? std::min(size, most) : size) * (1.0 / run_values);
    count += size > 0 ? 1 : 0;
  }
  return count == 0 || !compared_.has_scale() ? 0 : sum / count * run_values;
}

/// The median, or the root mean square of the values that differ, if that is more.
double Noise::find_data_size() const {
  const Values data =
      those_of(compared_.sample.data, [](const Value& value) { return value.lesser_size() > 0; });
  const Values differing = those_of(data, [](const Value& value) { return value.gap != 0; });
  const auto size = std::mem_fn(&Value::lesser_size);
  const double largest = quantile_of(differing, 1, size);
  double squares = 0;
  for (const Value& value : differing) {
    squares += (size(value) / largest) * (size(value) / largest);
  }
  const double mean_square =
      squares / static_cast<double>(std::max<std::size_t>(differing.size(), 1));
  // The sample may have missed a peak.
  const double peak = compared_.scan.worst_absolute ? size(compared_.furthest()) : 0;
  return std::max({quantile_of(data, 0.5, size), largest * std::sqrt(mean_square),
                   peak / std::sqrt(static_cast<double>(compared_.streams.count))});
}

/// As in the spectrum of a few tones, where the rest is the peaks' rounding errors.
bool Noise::has_peaks_over_noise() const {
  const Values& values = compared_.sample.data;
  const Scan& scan = compared_.scan;
  const auto shared_peaks = std::ranges::count_if(values, [&](const Value& value) {
    return value.gap == 0 && value.size() > scan.scale / 100;
  });
  const Values lost =
      those_of(values, [](const Value& value) { return value.relative_gap() > 0.1; });
  return !precision.is_narrow() && scan.worst_absolute && values.size() >= 64 &&
         compared_.sample.has_few_marks() &&
         compared_.furthest().distance() <= 4 * step * scan.scale &&
         shared_peaks <= std::max<std::ptrdiff_t>(8, std::ssize(values) / 20) &&
         10 * lost.size() > values.size() && are_noise(lost);
}

Noise::Noise(const Compared& compared)
    : precision(compared),
      step(std::ldexp(1.0, -precision.format->fraction_bits)),
      limits(limits_for(*precision.format)),
      compared_(compared),
      least_normal_(std::ldexp(1.0, std::max(precision.format->min_exponent, f64.min_exponent))),
      has_text_(compared.a.array.printing || compared.b.array.printing) {
  data_size = compared.has_scale() ? find_data_size() : 0;
  const bool has_peaks = compared.has_scale() && has_peaks_over_noise();
  if (has_peaks) {
    const auto count = static_cast<double>(compared.streams.count);
    data_size = std::max(data_size, compared.scan.scale / std::sqrt(count));
  }
  if (precision.is_assumed) {
    least_normal_ = std::numeric_limits<double>::min();
  }
  const std::span runs(compared.sample.runs);
  std::vector<double> of_large_values;
  for (std::size_t first = 0; first < runs.size(); first += run_values) {
    const auto run = runs.subspan(first, std::min(run_values, runs.size() - first));
    const double least_size = std::max(size_of(run), data_size);
    for (const Value& value : run) {
      if (compared.sample.is_data(value)) {
        sample_steps.push_back(steps(value, least_size));
        mean += value.distance() / std::max({value.size(), least_size, least_normal_}) / step;
        if (value.lesser_size() >= data_size / 2) {
          of_large_values.push_back(sample_steps.back());
        }
      }
    }
  }
  mean /= static_cast<double>(std::max<std::size_t>(sample_steps.size(), 1));
  // Where most values are tiny, only the large ones show how far apart the sides are.
  typical = std::max(quantile(sample_steps, 0.5),
                     of_large_values.size() < 8 ? 0 : quantile(of_large_values, 0.5));
  if ((!compared.has_scale() || compared.streams.count < 16) && step <= 0x1p-23) {
    // With no neighbours to go by, a sum may have cancelled unseen.
    limits.gross *= 8;
    limits.gross_outlier *= 8;
  }
  // The largest of 2^28 normal errors is 9 times their median. Errors also vary in size.
  constexpr double tail = 24;
  threshold = typical > limits.gross ? limits.gross_outlier
                                     : std::max(limits.least_outlier, tail * typical);
  const Values& data = compared.sample.data;
  const double small = quantile_of(data, 0.1, std::mem_fn(&Value::size));
  const double gap_of_small =
      quantile_of(those_of(data, [&](const Value& value) { return value.size() <= small; }), 0.5,
                  [&](const Value& value) { return excess(value); });
  floor = std::clamp(gap_of_small / step / std::clamp(typical, 0.5, limits.usual), data_size / 32,
                     data_size);
  floor = std::max(floor, has_peaks ? compared.scan.scale / 16 : 0);
}

}  // namespace ulpscope::diff

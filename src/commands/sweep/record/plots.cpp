#include "src/commands/sweep/record/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "reference/format.h"
#include "src/commands/sweep/record/findings.h"
#include "src/judge/bounds.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

constexpr std::int64_t binade_size = std::int64_t{1} << f32.fraction_bits;
constexpr std::int64_t zero_place = std::int64_t{1} << 31;

struct Peak {
  double error;
  double allowed;
  std::string input;
};

using Peaks = std::map<std::int64_t, Peak>;

const Profile* profile_in(const SweepSeries& series) {
  const auto& census = series.result->census;
  return census && census->profile && !census->profile->inputs.empty() ? &*census->profile
                                                                       : nullptr;
}

/// Places are numbered along the number line.
std::int64_t place_of(std::uint32_t bits) {
  return bits < zero_place ? zero_place + bits : 2 * zero_place - 1 - bits;
}

/// The finite input that is nearest to a place.
double input_at(std::int64_t place) {
  constexpr std::int64_t largest = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::max());
  const double size = std::bit_cast<float>(
      static_cast<std::uint32_t>(std::min(std::abs(place - zero_place), largest)));
  return place < zero_place ? -size : size;
}

/// The largest error in each bin. Bins are numbered along the number line.
Peaks peaks_of(const Profile& profile, std::int64_t bin_size) {
  Peaks peaks;
  for (std::size_t index = 0;
       index < std::min({profile.inputs.size(), profile.errors.size(), profile.allowed.size()});
       ++index) {
    const auto bits = static_cast<std::uint32_t>(from_hex(profile.inputs[index]).value_or(0));
    const Peak peak{profile.errors[index], profile.allowed[index], to_hex(f32, bits)};
    auto& known = peaks.try_emplace(place_of(bits) / bin_size, peak).first->second;
    known = peak.error > known.error ? peak : known;
  }
  return peaks;
}

/// Round decimals, evenly spaced.
std::vector<Tick> decimal_ticks(std::int64_t first_place, std::int64_t places) {
  const double low = input_at(first_place);
  const double high = input_at(first_place + places);
  std::vector<Tick> ticks;
  if (high <= low) {
    return ticks;
  }
  const double decade = std::pow(10, std::floor(std::log10((high - low) / 2)));
  const double step = high - low > 10 * decade ? 5 * decade : decade;
  for (auto count = std::lround(std::ceil(low / step)); static_cast<double>(count) * step <= high;
       ++count) {
    const double input = static_cast<double>(count) * step;
    const auto place = place_of(std::bit_cast<std::uint32_t>(static_cast<float>(input)));
    ticks.push_back(
        {std::clamp(static_cast<double>(place - first_place) / static_cast<double>(places), 0.0,
                    1.0),
         fmt::format("{}{:g}", count < 0 ? "−" : "", std::abs(input))});
  }
  return ticks;
}

/// Zero, then the powers of two with the roundest exponents first, then eighths of the binades
/// near 1. A range that holds too few of these gets decimals.
std::vector<Tick> input_ticks(std::int64_t first_place, std::int64_t places) {
  std::multimap<int, Tick> by_rank;
  constexpr int parts = 8;
  for (auto place = std::int64_t{0}; place <= 2 * zero_place; place += binade_size / parts) {
    const auto magnitude = std::abs(place - zero_place);
    const auto exponent = static_cast<int>(magnitude / binade_size) - f32.max_exponent;
    const auto part = static_cast<unsigned>(magnitude % binade_size / (binade_size / parts));
    const bool is_narrow = places <= 8 * binade_size;
    if (place < first_place || place > first_place + places ||
        (magnitude > 0 && magnitude < binade_size) ||
        (part != 0 && !is_narrow && (std::abs(exponent) > 7 || part % 2 != 0))) {
      continue;
    }
    auto size = fmt::format("{:.4g}", std::ldexp(1 + part / double{parts}, exponent));
    int rank = -std::countr_zero(static_cast<unsigned>(exponent));
    if (magnitude == 0) {
      size = "0";
      rank = -64;
    } else if (part != 0) {
      rank = parts - std::countr_zero(part);
    } else if (exponent < -3 || exponent > 10) {
      size = power_text(2, exponent);
    }
    by_rank.emplace(rank,
                    Tick{static_cast<double>(place - first_place) / static_cast<double>(places),
                         (place < zero_place ? "−" : "") + size});
  }
  if (by_rank.size() < 3) {
    return decimal_ticks(first_place, places);
  }
  std::vector<Tick> ticks;
  for (auto& [rank, tick] : by_rank) {
    ticks.push_back(std::move(tick));
  }
  return ticks;
}

/// High enough for the errors, and for a bound unless that would flatten them.
Scale scale_for(const std::vector<Peaks>& all) {
  double highest = 0.5;
  double bound_there = 0;
  for (const Peaks& peaks : all) {
    const auto worst =
        std::ranges::max_element(peaks, {}, [](const auto& one) { return one.second.error; });
    if (worst != peaks.end()) {
      highest = std::max(highest, worst->second.error);
      bound_there = worst->second.allowed > 4 * std::max(worst->second.error, 0.5)
                        ? bound_there
                        : std::max(bound_there, worst->second.allowed);
    }
  }
  highest = std::max(highest, bound_there) * 1.05;
  return highest <= 20 ? Scale::linear(highest) : Scale::logarithmic(0.1, highest);
}

/// A bound, and the targets that are held to it.
struct Limit {
  const BoundVerdict* bound;
  std::vector<std::string> labels{};
  std::map<int, double> allowed{};  // By slot.
};

std::vector<Limit> limits_of(const std::vector<SweepSeries>& series,
                             const std::vector<Peaks>& peaks, std::int64_t first_bin) {
  std::vector<Limit> limits;
  for (std::size_t index = 0; index < series.size(); ++index) {
    if (const auto& bound = series[index].result->bound) {
      const auto same = std::ranges::find(limits, bound->bound,
                                          [](const Limit& one) { return one.bound->bound; });
      Limit& limit = same == limits.end() ? limits.emplace_back(Limit{&*bound}) : *same;
      limit.labels.push_back(series[index].label);
      for (const auto& [bin, peak] : peaks[index]) {
        if (std::isfinite(peak.allowed)) {
          limit.allowed.try_emplace(static_cast<int>(bin - first_bin), peak.allowed);
        }
      }
    }
  }
  std::erase_if(limits, [](const Limit& limit) { return limit.allowed.empty(); });
  return limits;
}

void draw_limit(Plot& plot, const Limit& limit, const Scale& scale, int style, bool is_of_all) {
  Trace trace{"", style};
  std::optional<double> least_above;
  for (const auto& [slot, allowed] : limit.allowed) {
    trace.bins.push_back({slot, scale(allowed)});
    if (scale(allowed) >= 1) {
      least_above = std::min(allowed, least_above.value_or(allowed));
    }
  }
  std::string name = is_own_limit(limit.bound->source) ? "bound" : "documented bound";
  if (!is_of_all) {
    name += " of " + listed(limit.labels);
  }
  if (least_above) {
    name += fmt::format("; along the top it is off the scale, at {:.3g} or more", *least_above);
  }
  plot.keys.push_back({name, style, Key::Shape::line});
  plot.traces.insert(plot.traces.begin(), std::move(trace));
}

/// Each bound after the first takes a style that no target has, and is not drawn if none is left.
void add_limits(Plot& plot, const std::vector<Limit>& limits, const Scale& scale,
                std::size_t targets) {
  for (int style = limit_style; const Limit& limit : limits) {
    const bool is_drawn = style == limit_style || style >= static_cast<int>(targets);
    if (is_drawn) {
      draw_limit(plot, limit, scale, style--, limit.labels.size() == targets);
    }
    plot.caption +=
        fmt::format(" The bound of {} is {} ({}){}.", listed(limit.labels), limit.bound->bound,
                    limit.bound->source, is_drawn ? "" : ", and is not drawn");
  }
  if (!limits.empty()) {
    plot.caption +=
        " A bound is drawn as the error that it allows, which is half a ULP more if it counts from "
        "the correctly rounded result.";
  }
}

}  // namespace

std::optional<Plot> profile_plot(const std::string& subject, const std::vector<SweepSeries>& all,
                                 std::uint64_t coarseness) {
  std::vector<SweepSeries> series;
  std::ranges::copy_if(all, std::back_inserter(series), profile_in);
  std::int64_t bin_size = 1 << 16;
  for (const auto& one : series) {
    bin_size =
        std::max(bin_size,
                 static_cast<std::int64_t>(
                     std::min<std::uint64_t>(profile_in(one)->bin_size, binade_size) * coarseness));
  }
  std::vector<Peaks> peaks;
  std::int64_t first = 2 * zero_place;
  std::int64_t last = -1;
  for (const auto& one : series) {
    if (const auto& its = peaks.emplace_back(peaks_of(*profile_in(one), bin_size)); !its.empty()) {
      first = std::min(first, its.begin()->first);
      last = std::max(last, its.rbegin()->first);
    }
  }
  if (last < first) {
    return std::nullopt;
  }
  const auto scale = scale_for(peaks);
  Plot plot{"Error of " + subject,
            fmt::format("Each step is the largest error among {} neighbouring inputs. Results that "
                        "are flushed to zero, "
                        "or are wrongly finite, infinite or NaN, are not drawn.",
                        with_commas(static_cast<std::uint64_t>(bin_size))),
            {"input", input_ticks(first * bin_size, (last - first + 1) * bin_size)},
            scale.axis("error, ULP")};
  plot.slots = static_cast<int>(last - first + 1);
  for (std::size_t index = 0; index < series.size(); ++index) {
    const auto& [label, request, result] = series[index];
    Trace errors{label,
                 static_cast<int>(index) % series_styles,
                 {},
                 replay_command(*request, *result, {{input_placeholder}, "", ""})};
    for (const auto& [bin, peak] : peaks[index]) {
      errors.bins.push_back({static_cast<int>(bin - first), scale(peak.error),
                             fmt::format("{:.4g}", peak.error), peak.input});
    }
    plot.keys.push_back({label, errors.style, Key::Shape::line});
    plot.traces.push_back(std::move(errors));
  }
  add_limits(plot, limits_of(series, peaks, first), scale, series.size());
  return plot;
}

std::optional<Plot> distance_plot(const std::string& subject, const std::vector<SweepSeries>& all) {
  std::vector<std::string> labels;
  std::vector<Bar> bins;
  for (const auto& [label, request, result] : all) {
    if (result->census) {
      const auto& histogram = result->census->histogram;
      labels.push_back(label);
      bins.resize(std::max(bins.size(), histogram.size()));
      for (std::size_t index = 0; index < bins.size(); ++index) {
        bins[index].counts.resize(labels.size());
        if (index < histogram.size()) {
          bins[index].name = histogram[index].ulp_distance;
          bins[index].counts.back() = static_cast<double>(histogram[index].count);
        }
      }
    }
  }
  while (bins.size() > 3 && std::ranges::max(bins.back().counts) == 0) {
    bins.pop_back();
  }
  return bins.empty()
             ? std::nullopt
             : std::optional(histogram_plot(
                   fmt::format("Distance of {} from the correctly rounded result", subject), "ULPs",
                   labels, bins));
}

}  // namespace ulpscope::sweep

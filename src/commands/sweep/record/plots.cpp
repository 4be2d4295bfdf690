#include "src/commands/sweep/record/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "reference/format.h"
#include "src/commands/sweep/record/findings.h"
#include "src/judge/bounds.h"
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

/// The largest error in each bin. Bins are numbered along the number line.
Peaks peaks_of(const Profile& profile, std::int64_t bin_size) {
  Peaks peaks;
  for (std::size_t index = 0;
       index < std::min({profile.inputs.size(), profile.errors.size(), profile.allowed.size()});
       ++index) {
    const auto bits = static_cast<std::uint32_t>(from_hex(profile.inputs[index]).value_or(0));
    const std::int64_t place = bits < zero_place ? zero_place + bits : 2 * zero_place - 1 - bits;
    const Peak peak{profile.errors[index], profile.allowed[index], to_hex(f32, bits)};
    auto& known = peaks.try_emplace(place / bin_size, peak).first->second;
    known = peak.error > known.error ? peak : known;
  }
  return peaks;
}

/// Zero, then the powers of two with the roundest exponents first, then eighths of the binades
/// near 1.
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
  std::vector<std::string> bounds;
  std::optional<double> least_above;
  bool are_documented = true;
  for (std::size_t index = 0; index < series.size(); ++index) {
    const auto& [label, request, result] = series[index];
    Trace errors{label,
                 static_cast<int>(index) % series_styles,
                 {},
                 replay_command(*request, *result, {{input_placeholder}, "", ""})};
    Trace limit{"", limit_style};
    for (const auto& [bin, peak] : peaks[index]) {
      const auto slot = static_cast<int>(bin - first);
      errors.bins.push_back(
          {slot, scale(peak.error), fmt::format("{:.4g}", peak.error), peak.input});
      if (std::isfinite(peak.allowed)) {
        least_above = scale(peak.allowed) < 1
                          ? least_above
                          : std::min(peak.allowed, least_above.value_or(peak.allowed));
        limit.bins.push_back({slot, scale(peak.allowed)});
      }
    }
    plot.keys.push_back({label, errors.style, Key::Shape::line});
    plot.traces.push_back(std::move(errors));
    if (result->bound && !limit.bins.empty() &&
        std::ranges::count(bounds, result->bound->bound) == 0) {
      bounds.push_back(result->bound->bound);
      are_documented = are_documented && !is_own_limit(result->bound->source);
      plot.traces.insert(plot.traces.begin(), std::move(limit));
      plot.caption += fmt::format(" The bound of {} is {} ({}).", label, result->bound->bound,
                                  result->bound->source);
    }
  }
  if (!bounds.empty()) {
    const std::string name = are_documented ? "documented bound" : "bound";
    plot.keys.push_back(
        {least_above ? fmt::format("{}; along the top it is off the scale, at {:.3g} or more", name,
                                   *least_above)
                     : name,
         limit_style, Key::Shape::line});
    plot.caption +=
        " A bound is drawn as the error that it allows, which is half a ULP more if it counts from "
        "the correctly rounded result.";
  }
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

#include "src/output/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr double most_intervals = 5;

std::string count_text(double count) { return with_commas(static_cast<std::uint64_t>(count)); }

std::vector<Key> keys_for(const std::vector<std::string>& series) {
  std::vector<Key> keys;
  for (const auto& name : series.size() > 1 ? series : std::vector<std::string>{}) {
    keys.push_back({name, static_cast<int>(keys.size()) % series_styles, Key::Shape::box});
  }
  return keys;
}

}  // namespace

Scale Scale::linear(double highest) {
  const double least = std::clamp(highest, 1e-300, 1e300) / most_intervals;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  double step = 10 * decade;
  for (const double multiple : {5, 2, 1}) {
    if (least <= multiple * decade) {
      step = multiple * decade;
    }
  }
  return {false, 0, std::ceil(least * most_intervals / step) * step, step};
}

Scale Scale::logarithmic(double lowest, double highest) {
  const double low = std::floor(std::log10(std::clamp(lowest, 1e-300, 1e300)));
  const double span =
      std::max(std::ceil(std::log10(std::clamp(highest, 1e-300, 1e300))) - low, 1.0);
  const double step = std::ceil(span / most_intervals);
  return {true, low, low + std::ceil(span / step) * step, step};
}

double Scale::operator()(double value) const {
  const double place = is_logarithmic_ ? std::log10(std::max(value, 0.0)) : value;
  return std::clamp((place - low_) / (high_ - low_), 0.0, 1.0);
}

Axis Scale::axis(std::string title) const {
  Axis axis{std::move(title)};
  const auto intervals = std::lround((high_ - low_) / step_);
  for (long index = 0; index <= intervals; ++index) {
    const double place = low_ + static_cast<double>(index) * step_;
    auto label = fmt::format("{:g}", is_logarithmic_ ? std::pow(10, place) : place);
    if (is_logarithmic_ && std::abs(place) > 2) {
      label = power_text(10, static_cast<int>(place));
    }
    axis.ticks.push_back({(place - low_) / (high_ - low_), label});
  }
  return axis;
}

std::string power_text(int base, int exponent) {
  constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  auto text = std::to_string(base);
  for (const char c : std::to_string(exponent)) {
    text += c == '-' ? "⁻" : digits.at(static_cast<std::size_t>(c - '0'));
  }
  return text;
}

Plot histogram_plot(std::string title, std::string bin_title,
                    const std::vector<std::string>& series, const std::vector<Bar>& bins) {
  double most = 1;
  for (const Bar& bin : bins) {
    most = std::max(most, std::ranges::max(bin.counts));
  }
  // A count of 1 still has a bar, and the longest leaves room for its figure.
  const auto length = [&](double count) {
    return count == 0 ? 0 : 0.6 * std::log10(2 * count) / std::log10(2 * most);
  };
  const auto lanes = static_cast<double>(series.size()) + 0.4;
  const double lane = 1 / (lanes * static_cast<double>(bins.size()));
  Plot plot{std::move(title)};
  plot.x.title = "count, on a logarithmic scale";
  plot.y.title = std::move(bin_title);
  plot.height = static_cast<int>(17 / lane);
  plot.keys = keys_for(series);
  double top = 1 - 0.2 * lane;
  for (const auto& [name, counts] : bins) {
    plot.y.ticks.push_back({top - (lanes - 0.4) * lane / 2, name});
    for (std::size_t index = 0; index < series.size(); ++index, top -= lane) {
      const double right = length(counts[index]);
      plot.boxes.push_back({0, right, top - 0.92 * lane, top - 0.08 * lane,
                            static_cast<int>(index) % series_styles, series[index]});
      plot.labels.push_back({right + 0.01, top - lane / 2, count_text(counts[index])});
    }
    top -= 0.4 * lane;
  }
  return plot;
}

Plot share_plot(std::string title, const std::vector<std::string>& series,
                const std::vector<Bar>& rows) {
  Plot plot{std::move(title)};
  plot.x.ticks = {{0, "0%"}, {1, "100%"}, {0.5, "50%"}, {0.25, "25%"}, {0.75, "75%"}};
  plot.height = 42 * static_cast<int>(rows.size());
  plot.keys = keys_for(series);
  const double lane = 1 / static_cast<double>(rows.size());
  double top = 1;
  for (const auto& [name, counts] : rows) {
    const double total = std::max(std::accumulate(counts.begin(), counts.end(), 0.0), 1.0);
    const auto share = [&](double count) {
      return describe_share(static_cast<std::uint64_t>(count), static_cast<std::uint64_t>(total));
    };
    plot.labels.push_back(
        {0.005, top - 0.24 * lane, fmt::format("{}: {}", name, share(counts.front()))});
    double left = 0;
    for (std::size_t index = 0; index < series.size(); ++index) {
      const double right = left + counts[index] / total;
      plot.boxes.push_back({left, right, top - 0.88 * lane, top - 0.48 * lane,
                            static_cast<int>(index),
                            fmt::format("{}: {} ({})", series[index], count_text(counts[index]),
                                        share(counts[index]))});
      left = right;
    }
    top -= lane;
  }
  return plot;
}

}  // namespace ulpscope

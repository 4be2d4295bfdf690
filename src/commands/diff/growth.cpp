#include "src/commands/diff/growth.h"

#include <cmath>
#include <set>

#include "src/arrays/text/number.h"

namespace ulpscope::diff {
namespace {

/// The slope of the least-squares line, if that line accounts for three quarters of the variance.
std::optional<double> steady_slope(const std::vector<std::pair<double, double>>& points) {
  const auto count = static_cast<double>(points.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const auto& [x, y] : points) {
    mean_x += x / count;
    mean_y += y / count;
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const auto& [x, y] : points) {
    xx += (x - mean_x) * (x - mean_x);
    xy += (x - mean_x) * (y - mean_y);
    yy += (y - mean_y) * (y - mean_y);
  }
  return count >= 3 && xy * xy > 0.75 * xx * yy ? std::optional(xy / xx) : std::nullopt;
}

}  // namespace

bool rises_by_degrees(const std::vector<double>& errors, double least) {
  const double start = std::max(errors.front(), least);
  double highest = start;
  double steepest = 1;
  double last_counted = start;
  int doublings = 0;
  for (const double error : errors) {
    steepest = std::max(steepest, error / highest);
    highest = std::max(highest, error);
    if (highest >= 2 * last_counted) {
      last_counted = highest;
      ++doublings;
    }
  }
  return doublings >= 4 && std::log(steepest) <= 0.4 * std::log(highest / start);
}

void trace_growth(FolderSummary& summary, const std::vector<DiffProblem>& problems) {
  std::set<std::string> unread;
  for (const auto& problem : problems) {
    if (problem.is_shortfall() && problem.file) {
      unread.insert(*problem.file);
    }
  }
  std::vector<std::pair<double, double>> points;
  std::set<std::string> series;  // The names without their digits.
  for (std::size_t index = 0; index < summary.files.size(); ++index) {
    const FileSummary& file = summary.files[index];
    const bool fails = !file.passed && (file.differing > 0 || !unread.contains(file.file));
    if (!summary.first_difference && (file.differing > 0 || fails)) {
      summary.first_difference = file.file;
    }
    if (!summary.first_failure && fails) {
      summary.first_failure = file.file;
    }
    if (file.max_scaled_error > 0) {
      points.emplace_back(static_cast<double>(index), std::log(file.max_scaled_error));
      auto name = file.file;
      std::erase_if(name, is_digit);
      series.insert(name);
    }
  }
  if (const auto slope = series.size() == 1 ? steady_slope(points) : std::nullopt) {
    summary.growth_per_file = std::exp(*slope);
  }
}

}  // namespace ulpscope::diff

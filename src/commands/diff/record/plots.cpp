#include "src/commands/diff/record/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "src/commands/diff/record/words.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::array<std::pair<int, const char*>, shades> shade_limits{{{1, "1 ULP or less"},
                                                                        {4, "up to 15"},
                                                                        {10, "up to 1,023"},
                                                                        {20, "up to a million"},
                                                                        {128, "more"}}};

int style_for(int ulp_bits) {
  const auto* shade =
      std::ranges::find_if(shade_limits, [&](const auto& one) { return ulp_bits <= one.first; });
  return shade == shade_limits.end() ? limit_style
                                     : first_shade + static_cast<int>(shade - shade_limits.begin());
}

double share(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// Indices at about each quarter, on the edges of cells.
Axis axis_of(const std::vector<int>& axes, const std::vector<std::uint64_t>& edges,
             bool runs_down) {
  Axis axis{axes.size() == 1 ? fmt::format("index on axis {}", axes[0])
                             : fmt::format("index over axes {}", fmt::join(axes, ", "))};
  for (std::size_t cell = 0; cell + 1 < edges.size(); cell += (edges.size() + 2) / 4) {
    // A cell of one element has its number at its middle.
    const double at = share(2 * edges[cell] + 1, 2 * edges.back());
    axis.ticks.push_back({runs_down ? 1 - at : at, with_commas(edges[cell])});
  }
  return axes.empty() ? Axis{} : axis;
}

std::string span_text(const std::vector<std::uint64_t>& edges, std::size_t cell) {
  return edges[cell + 1] == edges[cell] + 1
             ? std::to_string(edges[cell])
             : fmt::format("{}-{}", edges[cell], edges[cell + 1] - 1);
}

struct Stage {
  std::string name;
  double error;
  bool passed;
  bool is_jump = false;
};

std::optional<Plot> stage_plot(const std::vector<Stage>& stages, const std::string& noun) {
  std::vector<double> errors;
  for (const Stage& stage : stages) {
    if (stage.error > 0) {
      errors.push_back(stage.error);
    }
  }
  if (errors.empty()) {
    return std::nullopt;
  }
  const auto x = Scale::linear(std::max(5.0, static_cast<double>(stages.size())));
  const auto y = Scale::logarithmic(std::ranges::min(errors), std::ranges::max(errors));
  Plot plot{fmt::format("The difference from {0} to {0}", noun),
            fmt::format("The first is {}. A {} with no finite difference has no point.",
                        stages.front().name, noun),
            x.axis(noun + ", in natural order"), y.axis("difference / largest value")};
  plot.keys = {{"passes", 0, Key::Shape::point}, {"fails", 1, Key::Shape::point}};
  double number = 0;
  for (const auto& [name, error, passed, is_jump] : stages) {
    ++number;
    if (error > 0) {
      plot.points.push_back({x(number), y(error), passed ? 0 : 1, name + ": " + figure(error)});
      if (is_jump) {
        plot.labels.push_back({x(number), y(error), "jumps at " + name});
      }
    }
  }
  return plot;
}

}  // namespace

std::optional<Plot> map_plot(const DiffResult& result) {
  if (!result.map || result.differing == 0 || result.elements < 2) {
    return std::nullopt;
  }
  const auto& [row_axes, column_axes, rows, columns, differing, ulp_bits] = *result.map;
  if (rows.size() < 2 || columns.size() < 2 || rows.back() == 0 || columns.back() == 0 ||
      differing.size() != (rows.size() - 1) * (columns.size() - 1) ||
      ulp_bits.size() != differing.size()) {
    return std::nullopt;
  }
  Plot plot{fmt::format("Where the values of '{}' differ", label_of(result)),
            "Each cell shows its largest difference in ULPs, the steps between neighbouring "
            "numbers. A blank cell has no difference.",
            axis_of(column_axes, columns, false), axis_of(row_axes, rows, true),
            std::clamp(static_cast<int>(rows.size() - 1) * 40, 60, 320)};
  std::set<int> styles;
  for (std::size_t cell = 0; cell < differing.size(); ++cell) {
    const auto row = cell / (columns.size() - 1);
    const auto column = cell % (columns.size() - 1);
    if (differing[cell] > 0) {
      plot.boxes.push_back(
          {share(columns[column], columns.back()), share(columns[column + 1], columns.back()),
           1 - share(rows[row + 1], rows.back()), 1 - share(rows[row], rows.back()),
           *styles.insert(style_for(ulp_bits[cell])).first,
           fmt::format("[{}{}]: {} differ", row_axes.empty() ? "" : span_text(rows, row) + ", ",
                       span_text(columns, column), with_commas(differing[cell]))});
    }
  }
  for (const auto& [bits, name] : shade_limits) {
    plot.keys.push_back({name, style_for(bits), Key::Shape::box});
  }
  if (styles.contains(limit_style)) {
    plot.keys.push_back({deviation_text("class-change"), limit_style, Key::Shape::box});
  }
  return plot;
}

std::optional<Plot> growth_plot(const Record& record) {
  const DiffResult* at_jump = result_at_jump(record);
  std::vector<Stage> stages;
  if (record.folders && at_jump == nullptr) {
    for (const FileSummary& file : record.folders->files) {
      stages.push_back({printable(file.file), file.max_scaled_error, file.passed});
    }
  } else if (record.series) {
    for (const auto index : record.series->results) {
      if (index < record.results.size()) {
        const DiffResult& result = record.results[index];
        stages.push_back(
            {label_of(result), result.max_scaled_error, result.passed, &result == at_jump});
      }
    }
  }
  return stage_plot(stages, record.folders ? "file" : "variable");
}

}  // namespace ulpscope::diff

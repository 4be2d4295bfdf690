#include "src/commands/audit/search/realistic_points.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "src/commands/audit/search/drawing.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t fewest_numbers = 6;

enum class Sort : std::uint8_t { positive, small, near_one, shares, ascending, positive_definite };

/// Symmetric, and with a diagonal that outweighs the rest of its row.
void make_positive_definite(std::vector<double>& values) {
  const auto side = static_cast<std::size_t>(std::sqrt(values.size()));
  for (std::size_t row = 0; row < side && side * side == values.size(); ++row) {
    values[row * side + row] = (1 + values[row * side + row]) / 2;
    for (std::size_t column = 0; column < row; ++column) {
      values[row * side + column] /= 2 * static_cast<double>(side);
      values[column * side + row] = values[row * side + column];
    }
  }
}

std::vector<double> values_of(Sort sort, std::size_t count, int smallness, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) {
    const double share = random.fraction();
    const double small = std::ldexp(2 * share - 1, -smallness);
    if (sort == Sort::small) {
      value = small;
    } else {
      value = sort == Sort::near_one ? 1 + small / 2 : share;
    }
  }
  if (sort == Sort::shares && count > 1) {
    const double total = std::accumulate(values.begin(), values.end(), 0.0);
    std::ranges::for_each(values, [&](double& value) { value /= total; });
  } else if (sort == Sort::ascending) {
    std::ranges::sort(values);
  } else if (sort == Sort::positive_definite) {
    make_positive_definite(values);
  }
  return values;
}

/// What the function only reads comes back as it went in, and tells nothing.
bool tells_something(std::span<const Output> outputs, WordSpan results, bool zero_tells) {
  for (std::size_t place = 0; place < outputs.size(); ++place) {
    const Format& format = *outputs[place].format;
    const double value = value_of(format, results[place]);
    if (outputs[place].is_seen_written &&
        (format.is_integer() || (std::isfinite(value) && (value != 0 || zero_tells)))) {
      return true;
    }
  }
  return false;
}

}  // namespace

Points draw_realistic_points(const InputDomain& domain, std::uint64_t seed, std::size_t count) {
  std::size_t numbers = 0;
  for (const Input& input : domain.inputs) {
    numbers += input.format->is_integer() ? 0 : input.capacity;
  }
  const Points starts =
      draw_points(domain, Style::ordinary, seed, 0, numbers < fewest_numbers ? 0 : count);
  Random random(seed);
  Points points{domain.words};
  for (std::size_t index = 0; index < starts.count; ++index) {
    Words point(starts[index].begin(), starts[index].end());
    const auto sort =
        static_cast<Sort>(random.between(0, static_cast<int>(Sort::positive_definite)));
    const int smallness = random.between(0, 8);
    for (const Input& input : domain.inputs) {
      if (input.format->is_integer() || input.goes_unsaid(point)) {
        continue;
      }
      auto word = input.first;
      for (const double value : values_of(sort, input.length(point), smallness, random)) {
        const Bits bits = word_of(*input.format, value);
        point[word] = input.admits(value_of(*input.format, bits)) ? bits : point[word];
        ++word;
      }
    }
    if (domain.admits(point)) {
      points.add(point);
    }
  }
  return points;
}

bool gives_only_trivial_results(const AuditedFunction& function, Build& build, double patience,
                                std::uint64_t seed, std::size_t count) {
  const InputDomain& domain = function.domain;
  const auto is_number = [](const Input& input) { return !input.format->is_integer(); };
  const bool has_range = std::ranges::any_of(
      domain.inputs, [&](const Input& input) { return is_number(input) && input.range; });
  if (std::ranges::none_of(domain.inputs, is_number)) {
    return false;
  }
  std::size_t finished = 0;
  std::size_t telling = 0;
  for (const Points& points :
       {draw_mixed(domain, seed, count), draw_realistic_points(domain, seed, count)}) {
    const Answers answers = build.run(points, patience);
    for (std::size_t index = 0; index < points.count; ++index) {
      if (answers.finished(index)) {
        ++finished;
        telling += tells_something(function.outputs, answers.words(index), has_range) ? 1 : 0;
      }
    }
  }
  return 100 * telling < finished;
}

}  // namespace ulpscope::audit

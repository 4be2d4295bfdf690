// Measures a GPU's special-function unit, and prints device/model/special_function_rows.inc.
//
//   derive_tables [TARGET [FUNCTION...]]
//
// Each result confines its row's sum to an interval, since the rest of the model is monotonic in
// the sum. Least squares then comes within a few units of the slope and the curvature, and the
// whole numbers that satisfy every interval are taken. A unit that is built differently from the
// model's leaves a row with no solution, and that is an error.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "device/model/special_function_unit.h"
#include "src/targets/operation_build.h"
#include "support/error.h"
#include "support/parallel.h"

namespace {

using namespace ulpscope;

/// Stands in for the tables: notes what it was asked, and answers with a given sum.
struct Probe {
  std::int64_t sum;
  std::uint32_t* place;

  std::int64_t operator()(std::uint32_t first, std::uint32_t asked) const {
    *place = (first << sfu::offset_bits) + asked;
    return sum;
  }
};

constexpr std::uint32_t from_one(std::uint32_t index) { return sfu::one + index; }
constexpr std::uint32_t from_half(std::uint32_t index) { return sfu::one - (1U << 23) + index; }
constexpr std::uint32_t from_tanh_start(std::uint32_t index) {
  return sfu::one - (8U << 23) + 4 * index;
}

/// Two to each phase, so that rounding misses few.
std::uint32_t in_first_quadrant(std::uint32_t index) {
  return std::bit_cast<std::uint32_t>(
      static_cast<float>(std::ldexp(index * std::numbers::pi, -25)));
}

struct Function {
  std::string name;
  std::string instruction;
  std::uint32_t first_row;
  std::uint32_t end_row;
  std::uint32_t inputs;
  std::uint32_t (*input_at)(std::uint32_t);
  std::uint32_t (*model)(std::uint32_t, Probe);
};

std::vector<Function> all_functions() {
  namespace row = sfu::first_row;
  return {
      {"rcp", "rcp.approx.ftz", row::rcp, row::rsqrt, 1U << 23, from_one, sfu::rcp},
      {"rsqrt", "rsqrt.approx.ftz", row::rsqrt, row::sqrt, 2U << 23, from_one, sfu::rsqrt},
      {"sqrt", "sqrt.approx.ftz", row::sqrt, row::ex2, 2U << 23, from_one, sfu::sqrt},
      {"ex2", "ex2.approx.ftz", row::ex2, row::lg2, 1U << 23, from_one, sfu::ex2},
      {"lg2", "lg2.approx.ftz", row::lg2, row::sin, 2U << 23, from_half, sfu::lg2},
      {"sin", "sin.approx.ftz", row::sin, row::tanh, (2U << 23) - 8, in_first_quadrant, sfu::sin},
      {"tanh", "tanh.approx", row::tanh, row::end, 11U << 21, from_tanh_start, sfu::tanh},
  };
}

std::vector<std::uint32_t> measure(const Target& target, const Function& function) {
  const Kernel kernel{.operation = "measured",
                      .operand = &f32,
                      .result = &f32,
                      .arity = 1,
                      .statement = fmt::format(R"(asm("{}.f32 %0, %1;" : "=f"(result) : "f"(a)))",
                                               function.instruction)};
  const auto module = target.compile({kernel});
  std::vector<std::uint32_t> results;
  while (results.size() < function.inputs) {
    Cases cases(f32, 1, std::min(max_batch, function.inputs - results.size()));
    for (std::size_t index = 0; index < cases.size(); ++index) {
      cases.set(index, std::array{Bits{function.input_at(results.size() + index)}});
    }
    const auto batch = module->run(kernel, cases, false).results;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      results.push_back(static_cast<std::uint32_t>(batch[index]));
    }
  }
  return results;
}

/// The sums from `low` to `high` give the measured result at `offset`.
struct Constraint {
  std::int64_t offset;
  std::int64_t low;
  std::int64_t high;
};

Constraint constraint_for(const Function& function, std::uint32_t input, float measured) {
  std::uint32_t place = 0;
  const auto least_sum_where = [&](auto holds) {
    std::int64_t sum = -1;
    for (std::int64_t step = std::int64_t{1} << 42; step > 0; step /= 2) {
      sum += holds(std::bit_cast<float>(function.model(input, {sum + step, &place}))) ? 0 : step;
    }
    return sum + 1;
  };
  const auto low = least_sum_where([&](float result) { return result >= measured; });
  const auto high = least_sum_where([&](float result) { return result > measured; }) - 1;
  return {place % sfu::row_length, low, high};
}

/// The slope and the curvature that come nearest the intervals' middles.
std::array<double, 2> least_squares(const std::vector<Constraint>& constraints) {
  using Wide = long double;
  const auto point = [](const Constraint& one) {
    return std::array<Wide, 3>{static_cast<Wide>(one.offset),
                               static_cast<Wide>(sfu::truncated_squares[one.offset]),
                               (one.low + one.high) / 2.0L};
  };
  std::array<Wide, 3> mean{};
  std::array<std::array<Wide, 3>, 2> moment{};
  for (const auto& one : constraints) {
    std::ranges::transform(mean, point(one), mean.begin(),
                           [&](Wide sum, Wide term) { return sum + term / constraints.size(); });
  }
  for (const auto& one : constraints) {
    const auto at = point(one);
    for (std::size_t cell = 0; cell < 6; ++cell) {
      moment[cell / 3][cell % 3] +=
          (at[cell / 3] - mean[cell / 3]) * (at[cell % 3] - mean[cell % 3]);
    }
  }
  const auto& [x, q] = moment;
  const Wide determinant = x[0] * q[1] - x[1] * q[0];
  return {static_cast<double>((x[2] * q[1] - q[2] * x[1]) / determinant),
          static_cast<double>((q[2] * x[0] - x[2] * q[0]) / determinant)};
}

/// Of equivalent rows, the one with the least coefficients.
std::optional<sfu::Row> fit(const std::vector<Constraint>& constraints) {
  constexpr int reach = 4;
  const auto [slope_near, curvature_near] = least_squares(constraints);
  for (int trial = 0; trial < (2 * reach + 1) * (2 * reach + 1); ++trial) {
    const int slope = static_cast<int>(std::lround(slope_near)) + trial / (2 * reach + 1) - reach;
    const int curvature =
        static_cast<int>(std::lround(curvature_near)) + trial % (2 * reach + 1) - reach;
    auto least = std::numeric_limits<std::int64_t>::min();
    auto most = std::numeric_limits<std::int64_t>::max();
    const bool fits = std::ranges::all_of(constraints, [&](const Constraint& one) {
      const auto rest =
          slope * one.offset + std::int64_t{curvature} * sfu::truncated_squares[one.offset];
      least = std::max(least, one.low - rest);
      most = std::min(most, one.high - rest);
      return least <= most;
    });
    if (fits) {
      return sfu::Row{least, slope, curvature};
    }
  }
  return std::nullopt;
}

void derive(const Target& target, const Function& function) {
  const auto results = measure(target, function);
  std::vector<std::vector<std::uint32_t>> indices_by_row(function.end_row - function.first_row);
  for (std::uint32_t index = 0; index < function.inputs; ++index) {
    constexpr std::uint32_t unasked = ~0U;
    std::uint32_t place = unasked;
    function.model(function.input_at(index), {0, &place});
    if (place != unasked) {
      indices_by_row.at((place >> sfu::offset_bits) - function.first_row).push_back(index);
    }
  }
  std::vector<std::optional<sfu::Row>> rows(indices_by_row.size());
  run_in_parallel(rows.size(), 0, [&](std::size_t row) {
    std::vector<Constraint> constraints;
    for (const auto index : indices_by_row[row]) {
      constraints.push_back(
          constraint_for(function, function.input_at(index), std::bit_cast<float>(results[index])));
    }
    rows[row] = fit(constraints);
  });
  fmt::print("// {}\n", function.name);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row]) {
      throw Error("no quadratic gives row {} of {}", row, function.name);
    }
    fmt::print("{{{}, {}, {}}},\n", rows[row]->constant, rows[row]->slope, rows[row]->curvature);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const auto spec = parse_target(argc > 1 ? argv[1] : "cuda");
  const auto target = open_target(spec);
  const std::vector<std::string> chosen(argv + std::min(argc, 2), argv + argc);
  fmt::print("// Written by tools/derive_tables from {} results: {}.\n",
             target->description().origin == Origin::measured ? "measured" : "modelled",
             target->description().device);
  for (const auto& function : all_functions()) {
    if (chosen.empty() || std::ranges::count(chosen, function.name) != 0) {
      derive(*target, function);
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "derive_tables: {}\n", error.what());
  return 2;
}

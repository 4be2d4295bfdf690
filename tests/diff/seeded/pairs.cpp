#include "tests/diff/seeded/pairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "src/arrays/conversion.h"
#include "src/commands/diff/compare_arrays.h"

namespace ulpscope::test::seeded {
namespace {

template <class Choices>
auto one_of(const Choices& choices, Random& random) {
  return choices[random.next() % choices.size()];
}

Machine drawn_machine(const Format* format, Random& random) {
  Machine machine{format, static_cast<Machine::Order>(random.next() % 4), random.coin(),
                  random.coin()};
  if (random.next() % 3 == 0) {
    machine.working = format;
  }
  return machine;
}

std::string drawn_bug(const Computation& computation, const Format* format, Random& random) {
  if (random.fraction() < 0.6) {
    return one_of(computation.bugs, random);
  }
  std::vector<const char*> bugs{"one value off", "a few values stale", "tail not written",
                                "rows swapped", "shifted"};
  if (computation.has_long_sums) {
    bugs.insert(bugs.end(), 2, "narrow sum");
    bugs.insert(bugs.end(), format->precision >= f32.precision ? 2 : 0, "narrow factors");
  }
  return one_of(bugs, random);
}

void spoil_output(Matrix& out, const std::string& bug, Random& random) {
  Numbers& values = out.values;
  const int count = static_cast<int>(values.size());
  if (bug == "one value off") {
    const double share = std::pow(10, -3 * random.fraction());
    values[random.between(0, count - 1)] *= 1 + share;
  }
  for (int turn = 0; bug == "a few values stale" && turn < 5; ++turn) {
    values[random.between(0, count - 1)] = 0;
  }
  if (bug == "tail not written") {
    std::fill(values.begin() + std::ptrdiff_t{count - 1} / 8 * 8, values.end(), 0);
  }
  if (bug == "rows swapped" && out.rows > 1) {
    const int row = random.between(0, out.rows - 2);
    std::swap_ranges(&out(row, 0), &out(row + 1, 0), &out(row + 1, 0));
  }
  if (bug == "shifted") {
    std::rotate(values.begin(), values.begin() + 1, values.end());
  }
}

Matrix result_of(const Computation& computation, Machine machine, std::uint64_t inputs,
                 const std::string& bug, Random random) {
  const Format* narrower = machine.stored == &f64 ? &f32 : one_of(std::array{&f16, &bf16}, random);
  if (bug == "narrow sum") {
    machine.sums = machine.stored->precision < f32.precision ? machine.stored : narrower;
  }
  if (bug == "narrow factors") {
    machine.factors = narrower == &f16 ? &tf32 : narrower;
  }
  Run run{machine, Random(inputs), bug};
  Matrix out = computation.compute(run);
  spoil_output(out, bug, random);
  for (double& value : out.values) {
    value = machine.store(value);
  }
  return out;
}

bool exceeds_rounding(const Pair& pair) {
  double harmless = 0;
  for (std::size_t index = 0; index < pair.a.values.size(); ++index) {
    harmless = std::max(harmless, std::abs(pair.a.values[index] - pair.sound.values[index]));
  }
  double squares = 0;
  for (const double value : pair.sound.values) {
    squares += value * value;
  }
  const double size = std::sqrt(squares / static_cast<double>(pair.sound.values.size()));
  return !std::ranges::equal(pair.b.values, pair.sound.values, [&](double b, double sound) {
    const double step = std::ldexp(std::max(size, std::abs(sound)), -pair.format->fraction_bits);
    return std::abs(b - sound) <= 2 * std::max(harmless, step);
  });
}

Array array_of(const Matrix& matrix, const Format& format) {
  const Reader doubles = [&matrix](std::uint64_t first, std::size_t count, std::byte* into) {
    std::memcpy(into, matrix.values.data() + first, count * sizeof(double));
  };
  Shape shape{static_cast<std::uint64_t>(matrix.rows), static_cast<std::uint64_t>(matrix.columns)};
  shape.resize(matrix.columns == 1 ? 1 : 2);
  return {.name = "array", .format = &format, .shape = shape, .open = [doubles, &format] {
            return converted(doubles, f64, format);
          }};
}

}  // namespace

PairSet draw_pairs(const std::vector<Computation>& computations, std::uint64_t seed, int count) {
  PairSet set;
  for (std::uint64_t draw = 0; std::ssize(set.pairs) < count; ++draw) {
    const Computation& computation = computations[set.pairs.size() / 2 % computations.size()];
    Random random(seed, draw);
    const Format* format = computation.runs_in_16_bits
                               ? one_of(std::array{&f64, &f32, &f32, &f16, &bf16}, random)
                               : one_of(std::array{&f64, &f32}, random);
    const Machine first = drawn_machine(format, random);
    const Machine second = drawn_machine(format, random);
    const auto inputs = random.next();
    const auto bug = set.pairs.size() % 2 == 0 ? "" : drawn_bug(computation, format, random);
    const Matrix sound = result_of(computation, second, inputs, "", random);
    Pair pair{fmt::format("{} in {}, draw {}{}", computation.name, format->name, draw,
                          bug.empty() ? "" : ": " + bug),
              bug,
              format,
              result_of(computation, first, inputs, "", random),
              bug.empty() ? sound : result_of(computation, second, inputs, bug, random),
              sound};
    if (bug.empty() ? pair.a.values != pair.b.values : exceeds_rounding(pair)) {
      set.pairs.push_back(std::move(pair));
    } else if (pair.b.values != sound.values) {
      ++set.faint_bugs;
    }
  }
  return set;
}

diff::DiffResult compare(const Matrix& a, const Matrix& b, const Format& format,
                         const diff::Tolerance& tolerance, unsigned threads) {
  diff::Options options;
  options.threads = threads;
  Progress progress;
  return std::get<diff::DiffResult>(diff::compare_arrays(
      {{"array", array_of(a, format), array_of(b, format)}, "a", "b", tolerance}, options,
      progress));
}

}  // namespace ulpscope::test::seeded

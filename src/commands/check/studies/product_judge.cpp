#include "src/commands/check/studies/product_judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include "device/model/tensor_core.h"
#include "reference/exact_sum.h"
#include "reference/measures.h"
#include "support/context.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "vectors/sampler.h"

namespace ulpscope::check {
namespace {

/// A product with one 1 in each column of b returns a's elements as the multiplier saw them. It has
/// the shape of the real one, since a library chooses its kernel by shape. Empty if no candidate
/// gives every bit.
std::optional<Narrowing> find_narrowing(const Multiplier& multiply, Matrix a, Matrix b) {
  using enum Rounding;
  std::vector<Narrowing> candidates{{&f32},           {&tf32, away},   {&tf32, nearest},
                                    {&tf32, zero},    {&f16, nearest}, {&f16, zero},
                                    {&bf16, nearest}, {&bf16, zero}};
  std::ranges::fill(b.bits, 0);
  for (std::size_t column = 0; column < b.columns; ++column) {
    b.at(column % b.rows, column) = std::bit_cast<std::uint32_t>(1.0F);
  }
  Random random(0);
  // A small product shows too few elements at once to tell the candidates apart.
  for (std::size_t shown = 0; shown < 256; shown += a.rows * std::min(b.rows, b.columns)) {
    for (std::uint32_t& bits : a.bits) {
      // Down to where binary16 is subnormal, and often on a tie of 11 or of 8 bits.
      const int exponent = random.between(-20, 4);
      const int dropped = std::array{0, 12, 15}[random.next() % 3];
      const Bits significand = (bit(23) | random.bits(23)) >> dropped | 1;
      bits = static_cast<std::uint32_t>(
          encode(f32, Real::scaled(random.coin(), significand, exponent - 23 + dropped)));
    }
    const Matrix seen = multiply(a, b);
    std::erase_if(candidates, [&](const Narrowing& narrow) {
      for (std::size_t index = 0; index < seen.bits.size(); ++index) {
        const auto element = a.at(index / seen.columns, index % seen.columns % b.rows);
        if (!same_value(f32, seen.bits[index], encode(f32, narrow(element)))) {
          return true;
        }
      }
      return false;
    });
  }
  return candidates.empty() ? std::nullopt : std::optional(candidates.front());
}

/// A row of a or a column of b.
struct Line {
  std::vector<Real> given;
  std::vector<Real> narrowed;
  std::vector<float> values;  // The narrowed ones.
  std::vector<float> given_values;
};

std::vector<Line> lines_of(const Matrix& matrix, bool by_rows, const Narrowing& narrow) {
  std::vector<Line> lines(by_rows ? matrix.rows : matrix.columns);
  for (std::size_t index = 0; index < matrix.bits.size(); ++index) {
    Line& line = lines[by_rows ? index / matrix.columns : index % matrix.columns];
    line.given.push_back(decode(f32, matrix.bits[index]));
    line.given_values.push_back(std::bit_cast<float>(matrix.bits[index]));
    line.narrowed.push_back(narrow(matrix.bits[index]));
    line.values.push_back(static_cast<float>(to_double(line.narrowed.back())));
  }
  return lines;
}

Real exact_product(std::span<const Real> a, std::span<const Real> b) {
  ExactSum sum;
  for (std::size_t index = 0; index < a.size(); ++index) {
    sum.add_product(a[index], b[index]);
  }
  return sum.value();
}

struct Seen {
  std::uint64_t count = 0;
  Best first;
};

struct ProductTally {
  ErrorTally errors;
  Best worst;
  double operand_error = 0;
  double accumulation_error = 0;
  std::uint64_t as_fma_chain = 0;
  std::uint64_t as_tensor_core = 0;
  std::map<Cause, Seen> causes;

  void merge(const ProductTally& other) {
    errors.merge(other.errors);
    worst.merge(other.worst);
    operand_error = std::max(operand_error, other.operand_error);
    accumulation_error = std::max(accumulation_error, other.accumulation_error);
    as_fma_chain += other.as_fma_chain;
    as_tensor_core += other.as_tensor_core;
    for (const auto& [cause, seen] : other.causes) {
      causes[cause].count += seen.count;
      causes[cause].first.merge(seen.first);
    }
  }

  void add(std::uint64_t index, Bits got, const Line& a, const Line& b, const Format& operands,
           const TensorCore* core) {
    double magnitude = 0;
    double given_magnitude = 0;  // Narrowing may take a term to zero or to infinity.
    float chain = 0;
    for (std::size_t k = 0; k < a.values.size(); ++k) {
      magnitude += std::abs(double{a.values[k]} * b.values[k]);
      given_magnitude += std::abs(double{a.given_values[k]} * b.given_values[k]);
      chain = std::fma(a.values[k], b.values[k], chain);
    }
    magnitude = std::max(magnitude, std::ldexp(1.0, f32.min_exponent));
    given_magnitude = std::max(given_magnitude, std::ldexp(1.0, f32.min_exponent));
    const Real exact = exact_product(a.given, b.given);
    const Real of_narrowed = operands == f32 ? exact : exact_product(a.narrowed, b.narrowed);
    const Example example{index, {}, got, encode(f32, exact)};
    const double ulps = errors.add(f32, got, exact, example.expected, given_magnitude);
    if (worst.would_take(-ulps, index)) {
      worst.take(-ulps, example);
    }
    const Real value = decode(f32, got);
    // In any order, each term and each partial sum loses less than one last place.
    const double bound = std::ldexp(2.0 * static_cast<double>(a.values.size()), -f32.fraction_bits);
    const bool may_overflow = !(magnitude * (1 + bound) < std::numeric_limits<float>::max());
    const bool is_finite = value.is_finite() && of_narrowed.is_finite();
    double accumulation = HUGE_VAL;
    if (is_finite) {
      accumulation = scaled_difference(value, of_narrowed) / magnitude;
    } else if (may_overflow && !value.is_finite()) {
      accumulation = 0;
    }
    operand_error =
        std::max(operand_error, of_narrowed.is_finite()
                                    ? scaled_difference(of_narrowed, exact) / given_magnitude
                                    : HUGE_VAL);
    if (!value.is_finite() && !same_value(f32, got, example.expected)) {
      errors.max_scaled_error = HUGE_VAL;
    }
    accumulation_error = std::max(accumulation_error, accumulation);

    const bool is_chain = got == std::bit_cast<std::uint32_t>(chain);
    const bool is_tensor =
        core != nullptr && got == tensor_dot(*core, a.narrowed, b.narrowed, Real::zero());
    as_fma_chain += is_chain ? 1 : 0;
    as_tensor_core += is_tensor ? 1 : 0;
    const auto note = [&](Cause cause) {
      if (causes[cause].count++ == 0) {
        causes[cause].first.take(0, example);
      }
    };
    const Bits best_possible = encode(f32, of_narrowed);
    if (!same_value(f32, got, example.expected) && best_possible != example.expected) {
      note(Cause::narrowed_operands);
    }
    if (accumulation > bound) {
      note(Cause::unexplained);
    } else if (!same_value(f32, got, best_possible) && (is_tensor || is_chain)) {
      note(is_tensor ? Cause::truncated_accumulation : Cause::order_dependent);
    }
  }
};

Witness witness_of(const Best& best, const Matrix& a, const Matrix& b) {
  const Example& example = *best.example();
  Witness witness{{}, to_hex(f32, example.got), to_hex(f32, example.expected)};
  for (std::size_t k = 0; k < a.columns; ++k) {
    witness.inputs.push_back(to_hex(f32, a.at(example.index / b.columns, k)));
  }
  for (std::size_t k = 0; k < b.rows; ++k) {
    witness.inputs.push_back(to_hex(f32, b.at(k, example.index % b.columns)));
  }
  return witness;
}

std::uint64_t digest_of(const Matrix& matrix, std::uint64_t seed = 0) {
  return hash64(std::as_bytes(std::span(matrix.bits)), seed);
}

}  // namespace

Result examine_multiplier(const StudyRun& run, const Multiplier& multiply, const Matrix& a,
                          const Matrix& b, bool may_narrow, int capability) {
  const auto found = find_narrowing(multiply, a, b);
  const Narrowing narrow = found.value_or(Narrowing{&f32});
  const TensorCore* core =
      find_tensor_core(capability, {Instruction::mma_sync, narrow.format, &f32});
  const Matrix product = multiply(a, b);
  const auto rows = lines_of(a, true, narrow);
  const auto columns = lines_of(b, false, narrow);

  ProductTally total;
  std::mutex merging;
  run_in_parallel(rows.size(), run.threads, [&](std::size_t row) {
    ProductTally tally;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      tally.add(row * columns.size() + column, product.at(row, column), rows[row], columns[column],
                *narrow.format, core);
    }
    run.progress.advance();
    const std::lock_guard lock(merging);
    total.merge(tally);
  });
  throw_if_interrupted();

  const bool on_tensor_cores = total.as_tensor_core > total.as_fma_chain;
  std::string operands = "undetermined";
  if (found) {
    operands = *narrow.format == f32
                   ? "f32"
                   : fmt::format("{} {}", narrow.format->name, name_of(narrow.rounding));
  }
  const ProductFacts facts{
      a.columns,
      operands,
      total.operand_error,
      total.accumulation_error,
      on_tensor_cores ? fmt::format("sm_{} tensor core", capability) : "fma in order",
      on_tensor_cores ? total.as_tensor_core : total.as_fma_chain};
  Result result;
  result.op = "matmul";
  result.family = "product";
  result.format = result.result_format = f32.name;
  result.rounding = name_of(Rounding::nearest);
  result.bound = "2 n 2^-23 sum |a||b| for the accumulation";
  result.study = {.variant = fmt::format("{}x{}x{}", a.rows, a.columns, b.columns),
                  .product = facts};
  total.errors.fill(result);
  result.worst = witness_of(total.worst, a, b);
  // Where a few elements agree with the other way of adding, they do so by chance.
  total.causes.erase(on_tensor_cores ? Cause::order_dependent : Cause::truncated_accumulation);
  for (const auto& [cause, seen] : total.causes) {
    const char* source = "";
    if (cause == Cause::narrowed_operands) {
      source = may_narrow ? "the mode asks for it" : "";
    } else if (cause != Cause::unexplained) {
      source = "BLAS leaves the way of adding open";
    }
    result.deviations.push_back(
        deviation_of(cause, seen.count, source, witness_of(seen.first, a, b)));
  }
  result.inputs_digest = digest_text(digest_of(a, digest_of(b)));
  result.results_digest = digest_text(digest_of(product));
  return result;
}

}  // namespace ulpscope::check

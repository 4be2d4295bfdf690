#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "reference/arithmetic.h"

namespace ulpscope {

enum class Family : std::uint8_t {
  // IEEE 754 prescribes the result of these. Together they are the basic operations.
  arithmetic,
  sign,
  selection,
  comparison,
  integral,
  conversion,
  // Several operations in source text; correct is rounding after each one, as written.
  pattern,
  matrix,
  // Accuracy is the vendor's choice.
  library,
  intrinsic,
};

std::string_view name_of(Family family);

constexpr bool is_basic(Family family) { return family <= Family::conversion; }
constexpr bool is_compound(Family family) {
  return family == Family::pattern || family == Family::matrix;
}
constexpr bool is_approximated(Family family) { return family >= Family::library; }

/// What a platform must have in order to run an operation.
enum class Provider : std::uint8_t { operators, c_library, cuda_library };

/// Where a function is mostly used; generators sample it densely.
struct Interval {
  double low = -10;
  double high = 10;
};

inline constexpr std::size_t dot_length = 16;
inline constexpr std::size_t max_arity = 2 * dot_length;
/// Each run of this many `matmul` cases is one 16 x 8 result, row by row.
inline constexpr std::size_t tile_rows = 16;
inline constexpr std::size_t tile_columns = 8;

struct Operation {
  std::string name;
  Family family;
  std::size_t arity;
  Formula formula;
  Provider provider = Provider::operators;
  Interval usual{};
  const Format* result = nullptr;        // Null: the operands' format.
  const Format* only_operand = nullptr;  // Null: any format.
  Flags checked_flags = 0;               // The flags that both IEEE 754 and C prescribe.
  bool follows_rounding = true;          // False: the result is the same in every mode.
  Formula in_real_arithmetic = nullptr;  // Of a compound: its value with no rounding at all.
  unsigned relative_cost = 1;            // Slow references get this many times fewer cases.

  bool accepts(const Format& operand) const;
};

std::span<const Operation> all_operations();

/// Null if there is no operation of that name.
const Operation* find_operation(std::string_view name);

/// What a CPU runs in place of one of CUDA's intrinsics. Any other operation stays as it is.
const Operation& ordinary_form(const Operation& operation);

/// One row of a report, less the target.
struct Subject {
  const Operation* operation;
  const Format* format;
  Rounding rounding = Rounding::nearest;

  const Format& result_format() const {
    return operation->result != nullptr ? *operation->result : *format;
  }

  friend bool operator==(const Subject&, const Subject&) = default;
};

}  // namespace ulpscope

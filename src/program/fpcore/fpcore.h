#pragma once

#include <functional>
#include <optional>
#include <span>

#include "reference/operation.h"
#include "src/program/fpcore/s_expression.h"

// FPBench's FPCore 2.0, translated to C so that the real compilers can be run on it.
namespace ulpscope {

using Condition = std::function<bool(std::span<const double> arguments)>;

struct Benchmark {
  std::string name;
  std::string refusal{};  // If not empty, why the rest is missing.
  std::string
      source{};  // Of a C function named `benchmark_function`, with the FPCore file's lines.
  std::vector<std::string> arguments{};  // As C names them.
  std::vector<Interval> ranges{};        // For each argument; infinite where :pre sets no bound.
  Condition precondition{};              // Null without :pre.
  std::vector<double> example{};
};
inline constexpr const char* benchmark_function = "benchmark";

/// Throws, naming the line, unless the text is a series of FPCore forms.
std::vector<Benchmark> read_benchmarks(std::string_view text);

// The rest is shared by the files that do the reading.

/// A number or a named constant, as a decimal, a hex float or a ratio. Empty for any other atom.
std::optional<Real> fpcore_number(const std::string& atom);

/// The names that C can use for FPCore's.
std::vector<std::string> c_names(const std::vector<std::string>& names);

/// The C function for a body. Each argument is a name or (! :precision P name).
std::string fpcore_as_c(const SExpression& arguments, const SExpression& body,
                        const std::string& precision);

/// Fills in the ranges and the precondition from :pre, and the example from :example.
void read_conditions(Benchmark& benchmark, const std::vector<std::string>& arguments,
                     const SExpression* pre, const SExpression* example);

}  // namespace ulpscope

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/kernels/enclosure_filter.h"
#include "src/commands/sweep/true_expression.h"
#include "src/commands/sweep/twins.h"

namespace ulpscope::sweep {

/// Empty for a format that the filters cannot describe.
std::optional<filter::Grid> grid_of(const Format& format, Rounding rounding);

/// The members of a GPU's formula that give a subject's formats and arity. Empty if there are no
/// grids for them.
std::string formats_source(const Subject& subject);

/// An operation or an expression in the arithmetic of kernels/enclosure.h. The CPU runs its steps,
/// and a GPU compiles the same steps from their text.
class EnclosedFormula {
 public:
  /// Null if a format or a step has no such form. `expression` may be null.
  static std::shared_ptr<const EnclosedFormula> of(const Subject& subject,
                                                   const TrueExpression* expression);

  filter::Grid operand_grid() const { return operand_grid_; }
  filter::Grid result_grid() const { return result_grid_; }
  int arity() const { return arity_; }
  filter::Enclosure operator()(const filter::Enclosure* operands) const;

  /// Those four members, for a GPU.
  const std::string& source() const { return source_; }

  using Enclose = filter::Enclosure (*)(const filter::Grid&, filter::Enclosure, filter::Enclosure,
                                        filter::Enclosure);

 private:
  /// One of the first three is set, or it is a constant.
  struct Part {
    std::optional<std::size_t> variable{};
    Enclose enclose = nullptr;
    const Twin* twin = nullptr;
    filter::Outline outline{};
    filter::Enclosure constant{};
    std::array<std::size_t, 3> operands{};
  };

  /// Returns the step's text, or nothing if it has no such form.
  std::optional<std::string> add_call(const Step& step);

  filter::Grid operand_grid_{};
  filter::Grid result_grid_{};
  int arity_ = 0;
  std::vector<Part> parts_;
  std::string source_;
};

}  // namespace ulpscope::sweep

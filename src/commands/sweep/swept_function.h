#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/kernels/sweep_filter.h"
#include "src/commands/common/findings.h"
#include "src/commands/sweep/true_expression.h"
#include "src/commands/sweep/twins.h"
#include "src/targets/operation_build.h"

namespace ulpscope::sweep {

/// One case as MPFR judges it.
struct Judged {
  std::vector<Bits> operands;
  Bits got = 0;
  Expected expected;
  filter::Verdict verdict;
};

/// One function built for one target.
class SweptFunction {
 public:
  /// Throws `Error` if it does not build. An `expression` stands in for the subject's operation.
  SweptFunction(const Subject& subject, const TargetRecipe& recipe,
                const std::shared_ptr<const Target>& target, Kernel kernel, std::size_t devices = 1,
                std::shared_ptr<const TrueExpression> expression = nullptr);

  const Subject& subject() const { return subject_; }
  const Kernel& kernel() const { return kernel_; }
  OperationBuild& build() { return build_; }
  Module& module() { return build_.module_of(subject_); }
  const TrueExpression* expression() const { return expression_.get(); }
  bool has_judge(std::string_view name) const;
  bool flushes() const { return flushes_; }

  /// Cuts `count` items into a piece for each device behind the target, and has `run(first, size)`
  /// take them all at once. Returns the most seconds that one reports.
  double on_each_device(std::size_t count,
                        const std::function<double(std::size_t, std::size_t)>& run) const;

  /// The result for a zero of that sign, which a unary function also gives for a flushed input.
  Bits result_at_zero(bool negative) const { return result_at_zero_[negative ? 1 : 0]; }

  BitArray run(const Cases& cases) { return build_.run(subject_, cases, false).results; }

  Expected expected(std::span<const Bits> operands) const {
    return expected_of(subject_, expression(), operands);
  }
  std::vector<Expected> expected(const Cases& cases) const;

  filter::Verdict verdict_on(std::span<const Bits> operands, Bits got,
                             const Expected& expected) const;
  Judged judge(std::vector<Bits> operands, Bits got) const;
  std::vector<Judged> run_and_judge(const std::vector<std::vector<Bits>>& operands);

 private:
  Bits result_if_flushed(std::span<const Bits> operands) const;
  filter::Finding finding_in(std::span<const Bits> operands, Bits got, Bits correct) const;

  std::shared_ptr<const TrueExpression> expression_;
  Subject subject_;
  Kernel kernel_;
  OperationBuild build_;
  std::size_t devices_;
  bool flushes_ = false;
  std::array<Bits, 2> result_at_zero_{};
};

Cases cases_of(const Subject& subject, std::span<const std::vector<Bits>> operands);

}  // namespace ulpscope::sweep

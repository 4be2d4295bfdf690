#pragma once

#include <atomic>
#include <mutex>

#include "src/commands/audit/builds/answers.h"
#include "src/commands/audit/builds/target_library.h"
#include "src/commands/audit/builds/target_source.h"
#include "src/targets/target_build.h"

namespace ulpscope::audit {

/// The function as one target compiles it. Any thread may use it.
class Build : public TargetBuild {
 public:
  /// Compiles it at once, and never throws `Error`. `failure` says why it did not open or compile,
  /// or stopped running.
  Build(const AuditedFunction& function, const TargetRecipe& recipe);

  /// Whether its failure only says that this target cannot stand for the user's own build, or that
  /// it was too slow. It is then no finding.
  bool is_unfit() const { return is_unfit_; }

  /// A CPU gives up on a case after `patience` seconds, and a model after as much work. A GPU
  /// cannot, so both leave out the cases that did not finish in one of `before`. After a failure no
  /// case is run. One point that took long with full patience is remembered.
  Answers run(const Points& points, double patience, std::span<const Answers* const> before = {});

  Build& control(const FlagChange& change) {
    return static_cast<Build&>(TargetBuild::control(change));
  }

  const MacroValues& macros();
  /// The function as the reference reads it under those macros. It lives as long as the build.
  const AuditedFunction& source_under(const MacroValues& macros);

  /// See `OwnResult`.
  std::optional<Real> own_result(const Operation& operation, const Format& format,
                                 std::span<const Real> operands);

 private:
  Build(const Build& original, const FlagChange& change);
  std::unique_ptr<TargetBuild> new_control(const FlagChange& change) const override;

  void compile();
  Answers run_anew(const Points& points, double patience, std::span<const Answers* const> before);

  const AuditedFunction& function_;
  Kernel kernel_;
  std::atomic<bool> is_unfit_ = false;
  std::mutex slow_points_mutex_;
  std::map<Words, std::pair<double, Answers>> slow_points_;  // With the patience that they had.
  std::mutex sources_mutex_;
  std::optional<MacroValues> macros_;
  std::map<MacroValues, AuditedFunction> sources_;
  Once library_once_;
  std::unique_ptr<TargetLibrary> library_;
};

}  // namespace ulpscope::audit

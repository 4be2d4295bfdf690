#pragma once

#include "src/commands/audit/record/request.h"
#include "src/program/replay/exact.h"
#include "src/program/replay/replay.h"
#include "src/program/source/function_shape.h"
#include "src/program/source/given_points.h"
#include "src/targets/recipe.h"

namespace ulpscope::audit {

/// Where the lines of a function are to be found.
struct FunctionText {
  std::shared_ptr<const UserFunction> for_cpu;
  std::string file;          // As the user named it.
  std::string shown_source;  // What its lines refer to: the file, or the expression.
};

/// A function with all that can be known of it before any target runs.
struct AuditedFunction : FunctionText {
  std::string name;
  std::shared_ptr<const UserFunction> for_gpu;
  FunctionShape shape;
  std::vector<GivenPoint> given;
  std::size_t first_target = 0;  // These three are as in `Declarations`.
  std::string why_not_on_cpu;
  std::map<std::string, std::string> obstacles;

  // The survey sets these.
  InputDomain domain;
  std::vector<Words> points;           // Those that the user gave.
  std::vector<Words> covering_points;  // Together they run all the arithmetic that any input ran.

  // And `complete_function` these, with the signature.
  std::vector<Output> outputs;
  std::size_t main_output = 0;  // The first that is seen to be written.
  std::optional<ir::Program> program;
  std::string why_no_program;
  std::optional<Expression> spec;

  const Signature& signature() const { return *for_cpu->signature; }

  /// These need the `program`, unless there is a `spec`.
  ReplayTrace replay(WordSpan point, const ReplayRules& rules = {}) const;
  ExactResult exact(WordSpan point) const;
};

/// The clang that reads users' source for the reference.
std::vector<std::string> reference_compiler();

/// Without it NVRTC reads the source.
bool has_reference_compiler();

/// Sets the function's `program` from that source, or else `why_no_program`.
void read_program(AuditedFunction& function, const UserFunction& user);

/// Reads the function's declaration and the user's points. Throws `Error` saying why `user` cannot
/// be audited.
AuditedFunction prepare_function(const FunctionRequest& request, UserFunction user,
                                 const std::vector<TargetRecipe>& targets, unsigned threads);

/// Gives a function that has been surveyed its signature, outputs and program.
void complete_function(AuditedFunction& function, const FunctionRequest& request,
                       const std::vector<TargetRecipe>& targets);

}  // namespace ulpscope::audit

#pragma once

#include "src/audit/record/request.h"
#include "src/audit/replay/exact.h"
#include "src/audit/replay/replay.h"
#include "src/audit/source/domain.h"

namespace ulpscope {

/// A function with all that can be known of it before any target runs.
struct AuditedFunction {
  std::string name;
  std::shared_ptr<const UserFunction> for_cpu;
  std::shared_ptr<const UserFunction> for_gpu;
  std::string file;          // As the user named it.
  std::string shown_source;  // What its lines refer to: the file, or the expression.
  InputDomain domain;
  std::vector<Output> outputs;
  std::vector<Words> points;  // Those that the user gave.
  std::optional<ir::Program> program;
  std::string why_no_program;
  std::optional<Expression> spec;

  const Signature& signature() const { return *for_cpu->signature; }

  /// These need the `program`, unless there is a `spec`.
  ReplayTrace replay(WordSpan point, const ReplayRules& liberties = {}) const;
  ExactResult exact(WordSpan point) const;
};

/// Throws `Error` saying why `user` cannot be audited. `macros` are the first target's -D options,
/// and `compiler` reads the declaration.
AuditedFunction prepare_function(const FunctionRequest& request, UserFunction user,
                                 const std::vector<std::string>& compiler,
                                 const std::vector<std::string>& macros);

}  // namespace ulpscope

#pragma once

#include "src/cli/options.h"
#include "src/commands/diff/diff.h"

// The options that say how two outputs are compared, which diff and bisect share.
namespace ulpscope {

/// --max-ulp, --abs, --rel, --rtol and --atol.
void add_limit_options(Options& options, diff::Options& diff);

/// --ref-factor.
void add_reference_limit(Options& options, diff::Options& diff);

/// --only and --skip.
void add_variable_options(Options& options, diff::Options& diff);

/// --format, --ignore and the others that say what a file does not.
void add_reading_options(Options& options, diff::Options& diff);

}  // namespace ulpscope

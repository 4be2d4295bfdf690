#include "src/commands/audit/way_of_audit.h"

#include <algorithm>

#include "device/host/folder_compiler.h"
#include "device/kernel_source.h"
#include "src/commands/audit/builds/declarations.h"
#include "src/commands/audit/project.h"
#include "src/commands/audit/routine/routine_audit.h"
#include "src/program/routine/sources.h"
#include "src/program/source/excerpting.h"
#include "src/program/source/openmp.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

constexpr const char* of_unknown_type = "' is not a number";

UserFunction function_of(const FunctionJob& job) {
  return function_in_project(job.request, *job.request.file, job.source.selector);
}

bool must_be_routine(const FunctionJob& job) {
  const FunctionRequest& request = job.request;
  if (!request.pairs.empty() && !request.against) {
    throw Error("--pair belongs to --against");
  }
  const bool has_source = request.file && !is_fpcore_file(*request.file);
  if (request.against || request.grid || request.block || request.shared || request.setup ||
      (has_source && is_fortran_file(*request.file)) ||
      !std::ranges::all_of(request.other_files, is_for_linker)) {
    if (!has_source) {
      throw Error(
          "several files, --against, --setup, --grid, --block and --shared are for C, C++, CUDA "
          "and Fortran");
    }
    return true;
  }
  return has_source && routine::is_marked_as_kernel(function_of(job));
}

bool mentions(std::string_view reason, std::initializer_list<const char*> phrases) {
  return std::ranges::any_of(phrases,
                             [&](const char* words) { return reason.find(words) != reason.npos; });
}

/// Whether a compiler refused the source, or the search one of its types or its name.
bool is_refusal(std::string_view reason) {
  return mentions(reason, {" failed: ", of_unknown_type, "defines no function"});
}

/// Whether the search failed since it cannot supply the function's data.
bool is_beyond_search(const FunctionJob& job, std::string_view reason) {
  if (mentions(reason, {of_unknown_type, "the arrays hold more than the limit"})) {
    return true;
  }
  try {
    return read_declarations(function_of(job), job.targets.recipes, job.options.threads)
        .first.has_global_pointer;
  } catch (const Error&) {
    return false;
  }
}

void audit_cpu_code(const FunctionJob& job, Record& record, Progress& progress) {
  const Record before = record;
  if (job.targets.runs_openmp &&
      !asks_about_openmp(reachable_part(routine::spliced(function_of(job))))) {
    try {
      return audit_routine(job, record, progress);
    } catch (const UnreadRoutine&) {
      record = before;
    }
  }
  try {
    audit_function(job, record, progress);
  } catch (const Error& error) {
    throw_if_interrupted();
    if (mentions(error.what(), {"undefined reference"})) {
      throw Error("{}; name the source, object or library that has it after the first file",
                  error.what());
    }
    if (!is_beyond_search(job, error.what())) {
      throw;
    }
    record = before;
    audit_routine(job, record, progress);
  }
}

bool has_failed_build(const Record& before, const Record& after) {
  return std::ranges::any_of(after.functions.back().targets,
                             [&](const AuditedTarget& one) {
                               return one.cases == 0 && is_refusal(one.failure.value_or(""));
                             }) ||
         std::any_of(after.skipped.begin() + std::ssize(before.skipped), after.skipped.end(),
                     [&](const Skipped& one) { return is_refusal(one.reason); });
}

/// Host headers keep NVRTC from building for the search, and the other way can do without them. It
/// is narrower, so it does not take the place of a finding on the default targets.
void try_again_with_gpu(const FunctionJob& job, Record again, Record& record, Progress& progress) {
  const auto working = [](const Record& one) {
    return std::ranges::count_if(one.functions.back().targets, &AuditedTarget::cases);
  };
  if (record.functions.back().routine ||
      std::ranges::all_of(job.targets.recipes, &TargetRecipe::is_cpu) ||
      !has_failed_build(again, record) ||
      (job.request.targets.empty() && !findings_in(record, record.functions.back()).empty())) {
    return;
  }
  try {
    audit_routine(job, again, progress);
    if (working(again) > working(record)) {
      record = std::move(again);
    }
  } catch (const Error&) {
    throw_if_interrupted();
  }
}

}  // namespace

void audit_in_the_best_way(const FunctionJob& job, Record& record, Progress& progress) {
  const bool needs_search =
      job.options.request.study || job.request.spec || !job.options.reproducer.empty();
  if (must_be_routine(job)) {
    if (needs_search) {
      throw Error(
          "--study, --spec and --reproducer are for a function by itself, and not for a kernel, "
          "Fortran, several sources, --setup or --against");
    }
    return audit_routine(job, record, progress);
  }
  if (needs_search || !job.request.file || is_fpcore_file(*job.request.file)) {
    return audit_function(job, record, progress);
  }
  if (!is_cuda_file(*job.request.file)) {
    const Record before = record;
    audit_cpu_code(job, record, progress);
    return try_again_with_gpu(job, before, record, progress);
  }
  Record again = record;
  std::exception_ptr failure;
  try {
    audit_function(job, record, progress);
    if (!has_failed_build(again, record)) {
      return;
    }
  } catch (const Error& error) {
    if (!is_refusal(error.what())) {
      throw;
    }
    failure = std::current_exception();
  }
  throw_if_interrupted();
  try {
    audit_routine(job, again, progress);
    record = std::move(again);
  } catch (const UnreadRoutine&) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

}  // namespace ulpscope::audit

#include "src/commands/audit/way_of_audit.h"

#include <algorithm>

#include "device/kernel_source.h"
#include "src/commands/audit/routine/routine_audit.h"
#include "src/program/routine/sources.h"
#include "src/targets/user_function.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

bool must_be_routine(const FunctionJob& job) {
  const FunctionRequest& request = job.request;
  if (!request.pairs.empty() && !request.against) {
    throw Error("--pair belongs to --against");
  }
  const bool has_source = request.file && !is_fpcore_file(*request.file);
  if (request.against || request.grid || request.block || request.shared) {
    if (!has_source) {
      throw Error("--against, --grid, --block and --shared are for C, C++ and CUDA files");
    }
    return true;
  }
  return has_source &&
         routine::is_marked_as_kernel({job.source.selector, *request.file,
                                       read_source(*request.file), preprocessor_options(request)});
}

/// Whether a compiler refused the source, or the search one of its types or its name.
bool is_refusal(std::string_view reason) {
  return std::ranges::any_of(std::array{" failed: ", "is not a number", "defines no function"},
                             [&](const char* words) { return reason.find(words) != reason.npos; });
}

bool has_failed_build(const Record& before, const Record& after) {
  return std::ranges::any_of(after.functions.back().targets,
                             [&](const AuditedTarget& one) {
                               return one.cases == 0 && is_refusal(one.failure.value_or(""));
                             }) ||
         std::any_of(after.skipped.begin() + std::ssize(before.skipped), after.skipped.end(),
                     [&](const Skipped& one) { return is_refusal(one.reason); });
}

}  // namespace

void audit_in_the_best_way(const FunctionJob& job, Record& record, Progress& progress) {
  const bool needs_search =
      job.options.request.study || job.request.spec || !job.options.reproducer.empty();
  if (must_be_routine(job)) {
    if (needs_search) {
      throw Error(
          "--study, --spec and --reproducer are for a function by itself, and not for a kernel or "
          "--against");
    }
    return audit_routine(job, record, progress);
  }
  if (needs_search || !is_cuda_file(job.request.file.value_or(""))) {
    return audit_function(job, record, progress);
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

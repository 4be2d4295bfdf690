#include "src/commands/check/studies/studies.h"

#include <algorithm>

#include "device/model/tensor_core.h"
#include "src/commands/check/studies/mma_study.h"
#include "src/commands/check/studies/product_study.h"
#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "src/targets/platforms.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/file_name.h"

namespace ulpscope::check {
namespace {

bool is_model(const TargetSpec& spec) { return modelled_capability(spec.platform).has_value(); }

/// Why the target runs no single operations; null if it does.
const char* limit_of(const TargetSpec& spec) {
  if (device_number(spec.platform, "cublas")) {
    return "it does only matmul in f32";
  }
  return is_model(spec) && spec.narrows_operands() ? tensor_modes_are_for_products : nullptr;
}

bool names_a_recording(const std::string& path) {
  const auto name = std::filesystem::path(path).filename().string();
  return read_mma_file_name(name).input != nullptr && read_file_name(name).operation == nullptr;
}

/// Removes `op` from `ops`, and says whether it was there.
bool take(std::vector<std::string>& ops, std::string_view op) {
  return std::erase_if(ops, [&](const auto& name) { return lower_case(trim(name)) == op; }) > 0;
}

void refuse_if(bool is_misplaced, const char* options, const char* op) {
  if (is_misplaced) {
    throw Error("{} only with --op {}", options, op);
  }
}

}  // namespace

Studies::Studies(const Request& request) {
  const auto options = request.study.value_or(StudyRequest{});
  const bool has_mma_options =
      !options.accumulators.empty() || !options.instructions.empty() || options.cases;
  const bool has_sum_options =
      !options.methods.empty() || !options.conditions.empty() || options.terms || options.repeat;
  // With no --op, the options that belong to a study ask for it alone.
  Request rest = request;
  if (rest.ops.empty()) {
    for (const auto& [is_implied, op] : {std::pair{has_mma_options, "mma"},
                                         {has_sum_options, "sum"},
                                         {options.size || options.matrices, "matmul"}}) {
      if (is_implied) {
        rest.ops.emplace_back(op);
      }
    }
  }
  const bool any_op = rest.ops.empty();
  const bool any_case = rest.vectors.empty();
  const auto named = recipes_in(request.config);
  bool has_model = false;
  rest.targets.clear();
  for (const auto& target : request.targets) {
    const auto spec = study_recipe_for(target, named).spec;
    has_model = has_model || is_model(spec);
    if (limit_of(spec) == nullptr) {
      rest.targets.push_back(target);
    }
  }

  const bool names_mma = take(rest.ops, "mma");
  std::vector<std::string> recordings;
  std::erase_if(rest.vectors, [&](const std::string& path) {
    const bool is_recording = names_mma || (any_op && names_a_recording(path));
    if (is_recording && std::ranges::count(recordings, path) == 0) {
      recordings.push_back(path);
    }
    return is_recording;
  });
  if (names_mma || !recordings.empty() || (any_op && any_case && has_model)) {
    mma_.emplace(request, recordings);
  }

  std::vector<std::string> reduced;
  if (take(rest.ops, "sum")) {
    reduced.emplace_back("sum");
  }
  if ((!reduced.empty() || has_sum_options) && take(rest.ops, "dot")) {
    reduced.emplace_back("dot");
  }
  if (!reduced.empty()) {
    reductions_.emplace(request, reduced);
  }
  if (!any_case && (reductions_ || (names_mma && !rest.ops.empty()))) {
    throw Error("with --vectors, --op takes one name, and long sums take no vector files");
  }

  auto ops = rest.ops;
  const bool allows_f32 =
      request.formats.empty() || std::ranges::any_of(request.formats, [](const std::string& name) {
        return format_named(name) == f32;
      });
  products_ =
      any_case && allows_f32 && (take(ops, "matmul") || (any_op && !request.targets.empty()));

  refuse_if(has_mma_options && !mma_, "--accumulator, --instruction and --cases go", "mma");
  refuse_if(has_sum_options && !reductions_, "--method, --condition, --terms and --repeat go",
            "sum or dot");
  refuse_if(options.size && !products_, "--size goes", "matmul in f32");
  if (options.matrices) {
    refuse_if(!products_ || !ops.empty() || mma_ || reductions_ || options.size, "--matrices goes",
              "matmul in f32, and no --size");
    return;
  }
  for (const auto& op : rest.ops) {
    operations_named(op);
  }
  if ((any_op || !rest.ops.empty()) && (any_case || !rest.vectors.empty()) &&
      (request.targets.empty() || !rest.targets.empty())) {
    rest_ = rest;
  }
}

void Studies::run(Record& record, unsigned threads, Progress& progress) const {
  StudyRun run(record, threads, progress);
  try {
    throw_if_interrupted();
    if (mma_) {
      study_mma(run, *mma_);
    }
    if (products_) {
      study_products(run);
    }
    if (reductions_) {
      study_reductions(run, *reductions_);
    }
    throw_if_interrupted();
  } catch (const Interrupted&) {
    record.interrupted = true;
    return;
  }
  for (const auto& recipe : run.targets({})) {
    const char* limit = limit_of(recipe.spec);
    run.pass_over(recipe.spec.text, limit != nullptr ? limit : "it has nothing that was asked for");
  }
  run.skip_idle_targets();
}

}  // namespace ulpscope::check

#include "src/commands/check/plan.h"

#include <algorithm>

#include "src/targets/names.h"
#include "src/targets/operation_build.h"
#include "src/targets/platforms.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/file_name.h"

namespace ulpscope::check {
namespace {

template <class T>
std::vector<T> without_repeats(const std::vector<T>& items) {
  std::vector<T> kept;
  for (const T& item : items) {
    add_once(kept, item);
  }
  return kept;
}

struct Selection {
  std::vector<const Operation*> operations;
  std::vector<const Format*> formats;
  std::vector<Rounding> roundings;

  explicit Selection(const Request& request) {
    for (const auto& name : request.ops) {
      std::ranges::copy(operations_named(name), std::back_inserter(operations));
    }
    std::ranges::transform(request.formats, std::back_inserter(formats),
                           [](const std::string& name) { return &format_named(name); });
    std::ranges::transform(request.roundings, std::back_inserter(roundings), rounding_named);
    operations = without_repeats(operations);
    formats = without_repeats(formats);
    roundings = without_repeats(roundings);
  }
};

std::vector<Rounding> default_roundings(const Operation& operation, const Format& format) {
  if (is_basic(operation.family) && depends_on_rounding(operation, format)) {
    return {required_roundings.begin(), required_roundings.end()};
  }
  return {Rounding::nearest};
}

std::vector<Job> generated_jobs(Selection selection) {
  const bool any_format = selection.formats.empty();
  if (any_format) {
    selection.formats.assign(all_formats().begin(), all_formats().end());
  }
  if (selection.operations.empty()) {
    std::ranges::transform(all_operations(), std::back_inserter(selection.operations),
                           [](const Operation& operation) { return &operation; });
  }
  std::vector<Job> jobs;
  for (const Operation* operation : selection.operations) {
    for (const Format* format : selection.formats) {
      const bool is_usual = !is_approximated(operation->family) || *format == f32 || *format == f64;
      if (!operation->accepts(*format) || (any_format && !is_usual)) {
        continue;
      }
      for (const Rounding rounding : selection.roundings.empty()
                                         ? default_roundings(*operation, *format)
                                         : selection.roundings) {
        jobs.push_back({{operation, format, rounding}, "", nullptr});
      }
    }
  }
  return jobs;
}

template <class T>
const T* the_one(const std::vector<const T*>& chosen, const T* from_name, const std::string& file,
                 const char* option) {
  if (chosen.size() > 1) {
    throw Error("with --vectors, {} takes one name", option);
  }
  if (chosen.empty() && from_name == nullptr) {
    throw Error(
        "{}: its name does not say what it tests; give {}, or name it like f32_add.near_even.txt",
        file, option);
  }
  return chosen.empty() ? from_name : chosen.front();
}

void add_file_jobs(const std::string& name, const Selection& selection, std::vector<Job>& jobs) {
  const std::filesystem::path path(name);
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw Error("{}: no such file", name);
  }
  const auto hints = read_file_name(path.filename().string());
  if (hints.may_truncate_or_round && selection.operations.empty()) {
    throw Error(
        "{}: its name does not say how it rounds; give --op, such as to_i32 for C's truncation or "
        "rint_to_i32 for TestFloat's conversion in the rounding mode",
        name);
  }
  const Operation* operation = the_one(selection.operations, hints.operation, name, "--op");
  const Format* format = the_one(selection.formats, hints.format, name, "--format");
  require_file_subject(*operation, *format);
  const auto file = std::make_shared<const VectorFile>(path, *operation, *format);
  if (file->has_results() && selection.roundings.size() > 1) {
    throw Error("{}: its results belong to one rounding mode, but --rounding names several", name);
  }
  for (const Rounding rounding : selection.roundings.empty()
                                     ? std::vector{hints.rounding.value_or(Rounding::nearest)}
                                     : selection.roundings) {
    jobs.push_back({{operation, format, rounding}, name, file});
  }
}

}  // namespace

std::vector<Job> plan_jobs(const Request& request) {
  const Selection selection(request);
  if (request.vectors.empty()) {
    auto jobs = generated_jobs(selection);
    if (jobs.empty()) {
      throw Error("none of {} takes {} operands", join(request.ops, ", "),
                  join(request.formats, " or "));
    }
    return jobs;
  }
  std::vector<Job> jobs;
  for (const auto& name : without_repeats(request.vectors)) {
    add_file_jobs(name, selection, jobs);
  }
  return jobs;
}

std::vector<std::string> default_targets(const Request& request) {
  if (!request.vectors.empty()) {
    // A file states IEEE 754's results, which the other modes do not claim to give.
    return {"reference", "host:strict", "cuda:strict"};
  }
  auto targets = split(
      "host host:strict host:fma host:ftz host:fast-math host:x87 host:tf32 host:fp16 host:bf16 "
      "cuda cuda:strict cuda:ftz cuda:approx-div cuda:fast-math cuda:tf32 cuda:fp16 cuda:bf16");
  if (local_devices("cuda").empty()) {
    targets.insert(targets.end(), {"sm_13", "sm_90", "sm_90:strict"});
  }
  return targets;
}

}  // namespace ulpscope::check

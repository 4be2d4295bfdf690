#include "src/commands/check/studies/mma_plan.h"

#include <algorithm>

#include "device/model/tensor_core.h"
#include "src/targets/names.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

MmaForm instruction_named(const std::string& name) {
  const auto lower = lower_case(trim(name));
  const auto wanted = lower == "mma" || lower == "wmma" ? "mma.sync" : lower;
  std::vector<std::string> names;
  for (const TensorCore& row : all_tensor_cores()) {
    if (row.form.instruction_name() == wanted) {
      return row.form;
    }
    add_once(names, row.form.instruction_name());
  }
  throw Error("no instruction '{}'; the instructions are {}", excerpt(name), join(names, " "));
}

bool same_instruction(const MmaForm& a, const MmaForm& b) {
  return a.instruction == b.instruction && a.saturates == b.saturates;
}

/// Such as "compute capability 7.5 has no mma for tf32, which begins with 8.0".
template <class Test>
std::string lack_of(const std::string& what, int capability, const Test& is_it) {
  std::vector<std::string> having;
  for (const TensorCore& row : all_tensor_cores()) {
    if (is_it(row.form) && std::ranges::count(having, row.capabilities) == 0) {
      having.push_back(row.capabilities);
    }
  }
  if (having.empty()) {
    return fmt::format("no modelled tensor core has {}", what);
  }
  const bool is_later = std::ranges::none_of(all_tensor_cores(), [&](const TensorCore& row) {
    return row.capability <= capability && is_it(row.form);
  });
  return fmt::format("compute capability {} has no {}, which {}", capability_name(capability), what,
                     is_later ? "begins with " + having.front() : "is on " + join(having, ", "));
}

template <class T>
bool allows(const std::vector<T>& chosen, const T& value) {
  return chosen.empty() || std::ranges::count(chosen, value) != 0;
}

}  // namespace

MmaPlan::MmaPlan(const Request& request, const std::vector<std::string>& files) {
  const auto options = request.study.value_or(StudyRequest{});
  const auto format = [](const std::string& name) { return &format_named(name); };
  std::ranges::transform(request.formats, std::back_inserter(inputs_), format);
  std::ranges::transform(options.accumulators, std::back_inserter(accumulators_), format);
  std::ranges::transform(options.instructions, std::back_inserter(instructions_),
                         instruction_named);
  std::ranges::transform(request.roundings, std::back_inserter(roundings_), rounding_named);
  for (const auto& name : files) {
    recordings_.push_back(read_recording(name));
  }
}

MmaPlan::Recording MmaPlan::read_recording(const std::string& name) const {
  if (std::max({inputs_.size(), accumulators_.size(), instructions_.size(), roundings_.size()}) >
      1) {
    throw Error(
        "with --vectors, --format, --accumulator, --instruction and --rounding take one name");
  }
  const std::filesystem::path path(name);
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw Error("{}: no such file", name);
  }
  const auto hints = read_mma_file_name(path.filename().string());
  MmaForm form{hints.instruction.value_or(Instruction::mma_sync),
               inputs_.empty() ? hints.input : inputs_.front(),
               accumulators_.empty() ? hints.accumulator : accumulators_.front(), hints.saturates,
               roundings_.empty() ? Rounding::nearest : roundings_.front()};
  if (form.input == nullptr) {
    throw Error(
        "{}: its name does not give the format; give --format, or name it like "
        "a100_fp16_fp32.txt",
        name);
  }
  if (form.accumulator == nullptr && form.input->is_integer()) {
    form.accumulator = &i32;
  } else if (form.accumulator == nullptr) {
    form.accumulator = *form.input == f64 ? &f64 : &f32;
  }
  if (!instructions_.empty()) {
    form.instruction = instructions_.front().instruction;
    form.saturates = instructions_.front().saturates;
  }
  if (std::ranges::none_of(all_tensor_cores(), [&](const TensorCore& row) {
        return row.input == form.input && row.form.accumulator == form.accumulator;
      })) {
    throw Error("{}: no tensor core takes {} into {}", name, form.input->name,
                form.accumulator->name);
  }
  return {{form, name, std::make_shared<const MmaFile>(read_mma_file(path, form))}, hints};
}

bool MmaPlan::selects(const MmaForm& form) const {
  return allows(inputs_, form.input) && allows(accumulators_, form.accumulator) &&
         allows(roundings_.empty() ? std::vector{Rounding::nearest} : roundings_, form.rounding) &&
         (instructions_.empty() || std::ranges::any_of(instructions_, [&](const MmaForm& named) {
            return same_instruction(named, form);
          }));
}

MmaPlan::Share MmaPlan::share_of(const std::vector<MmaForm>& forms, int capability,
                                 bool own_files_only) const {
  Share share;
  const auto has = [&](const MmaForm& form) { return std::ranges::count(forms, form) != 0; };
  for (auto [job, hints] : recordings_) {
    if (own_files_only && hints.capability && hints.capability != capability) {
      continue;
    }
    if (!has(job.form) && instructions_.empty()) {
      job.form.instruction = Instruction::mma_sync;  // Another generation's way to the same sum.
    }
    const MmaForm& form = job.form;
    if (has(form)) {
      share.jobs.push_back(job);
    } else {
      share.lacks.push_back(lack_of(fmt::format("{} for {} into {}", form.instruction_name(),
                                                form.input->name, form.accumulator->name),
                                    capability, [&](const MmaForm& one) { return one == form; }));
    }
  }
  if (!recordings_.empty()) {
    return share;
  }

  for (const MmaForm& form : forms) {
    if (selects(form)) {
      share.jobs.push_back({form});
    }
  }
  const auto require = [&](const std::string& what, const auto& is_it) {
    if (std::ranges::none_of(forms, is_it)) {
      share.lacks.push_back(lack_of(what, capability, is_it));
    }
  };
  for (const Format* input : inputs_) {
    require(fmt::format("mma for {}", input->name),
            [&](const MmaForm& form) { return form.input == input; });
  }
  for (const Format* accumulator : accumulators_) {
    require(fmt::format("mma into {}", accumulator->name),
            [&](const MmaForm& form) { return form.accumulator == accumulator; });
  }
  for (const MmaForm& named : instructions_) {
    require(named.instruction_name(),
            [&](const MmaForm& form) { return same_instruction(named, form); });
  }
  if (share.jobs.empty() && share.lacks.empty()) {
    share.lacks.push_back(lack_of("mma with those options together", capability,
                                  [&](const MmaForm& form) { return selects(form); }));
  }
  return share;
}

std::vector<int> MmaPlan::recorded_capabilities() const {
  std::vector<int> capabilities(recordings_.size());
  std::ranges::transform(recordings_, capabilities.begin(),
                         [](const Recording& one) { return one.hints.capability.value_or(0); });
  return capabilities;
}

}  // namespace ulpscope::check

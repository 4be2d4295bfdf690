#include "src/commands/trace/overview.h"

#include <algorithm>
#include <set>

#include "device/trace/signature.h"
#include "src/arrays/npz_writer.h"
#include "src/commands/trace/calls.h"
#include "src/commands/trace/record/words.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

Words kernels_with(const Recording& recording, bool StepEntry::* property, bool value) {
  std::set<TextNumber> named;
  Words names;
  for (const Step& step : recording.steps) {
    if (step.entry.launch != 0 && step.entry.*property == value &&
        named.insert(step.entry.name).second) {
      add_once(names, short_name(readable_name(recording, step)));
    }
  }
  return names;
}

std::optional<NonFinite> first_with(const Recording& recording,
                                    std::uint32_t StepEntry::* parameter) {
  for (std::size_t index = 0; index < recording.steps.size(); ++index) {
    if (const auto number = recording.steps[index].entry.*parameter; number != 0) {
      return NonFinite{call_at(recording, index), number};
    }
  }
  return std::nullopt;
}

}  // namespace

void add_overview(Record& record, const Recording& first) {
  std::map<TextNumber, std::pair<const Step*, std::uint64_t>> by_text;
  std::map<std::uint32_t, std::set<std::uint32_t>> streams;
  for (const Step& step : first.steps) {
    auto& own = streams[step.process];
    if (step.entry.kind !=
        StepKind::fill) {  // Libraries clear their memory on streams of their own.
      own.insert(step.entry.stream);
    }
    if (step.entry.launch != 0) {
      ++by_text.try_emplace(step.entry.name, &step, 0).first->second.second;
    }
  }
  std::map<std::string, std::uint64_t> by_name;
  for (const auto& [text, use] : by_text) {
    by_name[readable_name(first, *use.first)] += use.second;
  }
  for (const auto& [name, launches] : by_name) {
    record.kernels.push_back({name, launches});
  }
  std::ranges::stable_sort(record.kernels, std::greater(), &KernelCount::launches);
  record.launches = first.launches();
  record.copies = first.steps.size() - record.launches;
  record.processes = streams.size();
  for (const auto& [process, own] : streams) {
    record.streams = std::max<std::uint64_t>(record.streams, own.size());
  }
  if (!first.devices.empty()) {
    record.environment.gpu = listed(first.devices);
  }
  if (first.has_tuner) {
    record.notes.emplace_back(
        "the trials of XLA's autotuner were left out, but not the kernels that it chose");
  }
  if (first.refused_launches > 0) {
    record.notes.push_back(fmt::format("the driver refused {} of the program's launches",
                                       with_commas(first.refused_launches)));
  }
}

void add_limits(Record& record, const Recording& first) {
  if (first.shares_memory_with_host) {
    record.notes.emplace_back(
        "the program uses managed or pinned memory, and trace would not see the host use that "
        "before a kernel or a copy has finished with it");
  }
  for (const auto& [has_means, sentence] :
       {std::pair{&StepEntry::prints, "what {} may have printed was not compared"},
        {&StepEntry::may_start_early,
         "trace kept {} from starting early (programmatic dependent launch), which hides a race "
         "with the kernel before"},
        {&StepEntry::has_plain_address,
         "this GPU can use the host's plain memory, and trace would not see {} write there too"}}) {
    const Words names = kernels_with(first, has_means, true);
    if (!names.empty()) {
      record.notes.push_back(fmt::format(fmt::runtime(sentence), listed(names, 2)));
    }
  }
}

void add_non_finite_values(Record& record, const Recording& first) {
  record.typed_launches =
      std::ranges::count_if(first.steps, [](const Step& step) { return step.entry.has_types; });
  record.first_nan = first_with(first, &StepEntry::nan_parameter);
  record.first_infinity = first_with(first, &StepEntry::infinity_parameter);
  if (record.request.nan && !record.first_nan && !record.first_infinity &&
      record.typed_launches < record.launches) {
    record.not_done.push_back(fmt::format(
        "{} of the launches may write a NaN unseen, since they are graphs, follow pointers in "
        "memory, or have parameters whose types --type must give: {}",
        with_commas(record.launches - record.typed_launches),
        listed(kernels_with(first, &StepEntry::has_types, false), 3)));
  }
  for (const auto& text : record.request.types) {
    const TypeRule rule(text);
    if (std::ranges::none_of(first.texts,
                             [&](auto& name) { return rule.is_for(demangled(name)); })) {
      record.not_done.push_back(fmt::format("--type {} fits no kernel that ran", excerpt(text)));
    }
  }
}

std::optional<std::string> saved_launch(Record& record, const Recording& first) {
  const auto wanted = record.request.save_launch;
  const auto step =
      std::ranges::find(first.steps, wanted, [](const Step& one) { return one.entry.launch; });
  if (step == first.steps.end() || step->entry.kind != StepKind::kernel) {
    record.not_done.push_back(fmt::format(
        "launch {} was not saved, since {}", wanted,
        step == first.steps.end() ? "the program did not make it" : "it is a whole graph"));
    return std::nullopt;
  }
  record.saved = call_at(first, step - first.steps.begin());
  std::vector<NamedBytes> arrays;
  Words cut;
  for (const auto& [name, format, bytes] : first.saved) {
    arrays.push_back({name, array_format(format), bytes});
    if (bytes.size() == most_saved_bytes) {
      cut.push_back(name);
    }
  }
  if (!cut.empty()) {
    record.notes.push_back(fmt::format("only the first 64 MiB were saved of {}", listed(cut)));
  }
  return as_npz(arrays);
}

}  // namespace ulpscope::trace

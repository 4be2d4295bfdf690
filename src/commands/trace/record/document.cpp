#include <fmt/format.h>

#include "src/commands/common/circumstances.h"
#include "src/commands/common/replay.h"
#include "src/commands/trace/record/words.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

constexpr std::size_t most_frames = 4;  // In the terminal without --detail.

Section call_section(std::string title, const Call& call, Shown shown = Shown::open) {
  FactList facts{""};
  FactList in_full{""};
  if (call.call == "kernel") {
    facts.facts.emplace_back(
        "Launch",
        fmt::format("grid {}, block {}{}; number {} of this kernel's {}", call.grid, call.block,
                    call.bytes == 0
                        ? ""
                        : fmt::format(", {} of shared memory", counted(call.bytes, "byte")),
                    with_commas(call.occurrence), with_commas(call.occurrences)));
    in_full.facts.emplace_back("Kernel", call.kernel);
  } else if (call.call == "graph") {
    Words names;
    std::ranges::transform(call.kernels, std::back_inserter(names), short_name);
    facts.facts.emplace_back("Kernels", listed(names, 2));
    for (const auto& kernel : call.kernels) {
      in_full.facts.emplace_back("Kernel", kernel);
    }
  }
  if (call.process > 1) {
    facts.facts.emplace_back("Process",
                             fmt::format("number {} of those that use CUDA", call.process));
  }
  if (!call.range.empty()) {
    facts.facts.emplace_back("NVTX range", call.range);
  }
  for (std::size_t index = 0; index < call.stack.size(); ++index) {
    const char* label = call.stack_is_of_first ? "First called from" : "Called from";
    (index < most_frames ? facts : in_full)
        .facts.emplace_back(index == 0 ? label : "", call.stack[index]);
  }
  return {std::move(title),
          {std::move(facts), Section{"", {std::move(in_full)}, Shown::detail}},
          shown};
}

void add_difference(Document& document, const Difference& difference) {
  const bool is_from_host = difference.cause == "host-data";
  if (difference.source) {
    document.sections.push_back(call_section("Where the data came from the host",
                                             *difference.source,
                                             is_from_host ? Shown::open : Shown::detail));
  }
  if (difference.at.occurrence != 0) {
    document.sections.push_back(call_section("The first difference", difference.at,
                                             is_from_host ? Shown::detail : Shown::open));
  }
  if (difference.source && !is_from_host && difference.cause != "other-launches") {
    document.findings.push_back(
        {Tone::notable, fmt::format("Before that, bytes from the host differed too, in {}. They "
                                    "may be a seed, or only padding.",
                                    source_text(difference))});
  }
  if (difference.against == "the baseline" && difference.at.is_launch() && !difference.other) {
    document.findings.push_back({Tone::plain, difference.code_differs
                                                  ? "Its machine code is not that of the baseline."
                                                  : "Its machine code is that of the baseline."});
  }
  if (difference.equal_relaunches > 0 && !is_from_host) {
    document.findings.push_back(
        {Tone::plain,
         fmt::format(
             "Within one run, it gave the same result in {} launches from the same memory.{}",
             difference.equal_relaunches,
             difference.cause == "kernel"
                 ? " Why the runs differ was not tested: it may have a rare race, or read a clock, "
                   "or read shared memory that it never set (try --unset)."
                 : "")});
  }
  if (difference.copies_to_host_differ) {
    document.findings.push_back(
        {Tone::plain, *difference.copies_to_host_differ
                          ? "What the program copied back to the host differs too."
                          : "All that the program copied back to the host was the same."});
  }
}

Section culprit_section(const Record& record) {
  Section section{fmt::format("Kernels that do not repeat ({} of the {} that were launched again)",
                              record.culprits.size(), record.relaunched_kernels),
                  {},
                  Shown::open,
                  3};
  for (const Culprit& culprit : record.culprits) {
    section.blocks.emplace_back(Statement{
        Tone::bad, culprit_text(culprit), {}, {call_section("", culprit.at, Shown::detail)}});
  }
  return section;
}

void add_non_finite(Document& document, const Record& record) {
  for (const auto& [found, what] :
       {std::pair{&record.first_nan, "a NaN"}, {&record.first_infinity, "an infinity"}}) {
    if (*found) {
      // Masks and limits are often infinite on purpose.
      const bool matters = record.request.nan || found == &record.first_nan;
      (matters ? document.verdict : document.findings)
          .push_back(
              {record.request.nan ? Tone::bad : Tone::notable, non_finite_text(**found, what)});
      document.sections.push_back(
          call_section(fmt::format("The launch that wrote {}", what), (*found)->at,
                       matters && !record.first_difference ? Shown::open : Shown::detail));
    }
  }
  if (record.request.nan && !record.first_nan && !record.first_infinity &&
      record.not_done.empty()) {
    document.verdict.push_back({Tone::good, "No launch was seen to write a NaN or an infinity."});
  }
  if (record.typed_launches < record.launches) {
    Statement coverage{
        Tone::quiet,
        fmt::format("The search for NaNs and infinities covered {} of the {} launches in full; "
                    "--type gives the types that their signatures lack.",
                    with_commas(record.typed_launches), with_commas(record.launches))};
    coverage.shown = record.first_nan || record.first_infinity ? Shown::open : Shown::detail;
    document.findings.push_back(std::move(coverage));
  }
}

std::vector<Block> progress_plot(const Record& record) {
  if (!record.first_difference) {
    return {};
  }
  const Call& at = record.first_difference->at;
  const auto same = std::min(at.launch - (at.is_launch() ? 1 : 0), record.launches);
  return {share_plot(
      "How far the runs agree", {"wrote the same bits", "from the first difference on"},
      {{"Launches", {static_cast<double>(same), static_cast<double>(record.launches - same)}}})};
}

std::vector<Block> kernel_table(const Record& record) {
  Sheet sheet{"", "><", {"Launches", "Kernel"}};
  for (const auto& [kernel, launches] : record.kernels) {
    sheet.rows.push_back({with_commas(launches), short_name(kernel)});
  }
  return {std::move(sheet)};
}

std::string trace_command(const Record& record, Words options) {
  options.insert(options.begin(), "trace");
  options.emplace_back("--");
  options.insert(options.end(), record.request.command.begin(), record.request.command.end());
  return command_text(options);
}

Blocks next_steps_of(const Record& record) {
  Blocks steps;
  const auto& difference = record.first_difference;
  const auto save = [&](const Call& call) {
    steps.emplace_back(next_step(
        "Save that launch's arguments, for diff or for audit:",
        trace_command(record, {"--save-launch", std::to_string(call.launch), "-o", "launch.npz"})));
  };
  if (record.saved && record.saved_in) {
    const auto& kernel = record.saved->kernel;
    steps.emplace_back(next_step(
        "To run the saved launch on other targets, put the kernel's source in place of FILE.cu:",
        command_text({"audit", "FILE.cu", "--function", kernel, "--inputs", *record.saved_in})));
  } else if (difference && difference->at.call == "kernel" &&
             (difference->cause == "kernel" || difference->cause == "baseline" ||
              difference->cause == "unset-memory")) {
    save(difference->at);
  } else if (record.first_nan) {
    save(record.first_nan->at);
  }
  if (difference && difference->cause == "placement") {
    steps.emplace_back(
        next_step("If no seed picks the place, an allocator of the program's own may. Then give "
                  "each array its own allocation. In PyTorch, set "
                  "PYTORCH_CUDA_ALLOC_CONF=backend:cudaMallocAsync."));
  } else if (difference && difference->cause == "other-launches" && !difference->source) {
    steps.emplace_back(
        next_step("If the program tunes its kernels, switch that off. In PyTorch, set "
                  "torch.backends.cudnn.benchmark = False, and in JAX "
                  "XLA_FLAGS=--xla_gpu_autotune_level=0."));
  } else if (record.verdict == "repeats" && !record.request.unset) {
    steps.emplace_back(next_step(
        "New memory was filled with zeros, which hides the use of memory that was never set. To "
        "look for that:",
        trace_command(record, {"--unset"})));
  }
  if (record.verdict == "repeats" && record.request.relaunch != "always") {
    steps.emplace_back(next_step(
        "A kernel that varies can agree with itself by chance. To launch each one many times:",
        trace_command(record, {"--relaunch", "always"})));
  }
  return steps;
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope trace", machine_of(record.environment)};
  auto tone = record.verdict == "repeats" ? Tone::good : Tone::notable;
  tone = record.verdict == "differs" ? Tone::bad : tone;
  document.verdict.push_back({tone, answer_of(record)});
  if (record.launches > 0) {
    document.scope = {
        fmt::format("Traced {} of {} on {}. Launches: {}; different kernels or graphs: {}; copies "
                    "and memsets: {}{}.",
                    counted(record.runs, "run"), excerpt(shell_words(record.request.command)),
                    record.environment.gpu.value_or("a GPU"), with_commas(record.launches),
                    with_commas(record.kernels.size()), with_commas(record.copies),
                    record.processes > 1 ? fmt::format("; processes: {}", record.processes) : "")};
  }

  Section picture = deferred("", Shown::page_only, [&record] { return progress_plot(record); });
  picture.is_picture = true;
  document.sections.push_back(std::move(picture));
  if (record.first_difference) {
    add_difference(document, *record.first_difference);
  }
  if (!record.culprits.empty()) {
    document.sections.push_back(culprit_section(record));
  } else if (record.relaunched_kernels > 0) {
    document.findings.push_back(
        {Tone::plain, fmt::format("{} launched again from the same memory, and none varied.",
                                  counted(record.relaunched_kernels, "kernel") +
                                      (record.relaunched_kernels == 1 ? " was" : " were"))});
  }
  add_non_finite(document, record);
  if (record.streams > 1 && record.verdict == "repeats") {
    document.findings.push_back(
        {Tone::notable,
         fmt::format("The program uses {} streams. trace ran their work in the order in which "
                     "it was issued, which hides a race between streams.",
                     record.streams)});
  }
  if (record.saved) {
    document.findings.push_back(
        {Tone::plain, fmt::format("The arguments of {} are in {}.", call_text(*record.saved),
                                  record.saved_in.value_or("the file"))});
  }
  for (const auto& note : record.notes) {
    document.findings.push_back({Tone::quiet, as_sentence(note)});
  }
  document.sections.push_back(
      deferred("Kernels", Shown::folded, [&record] { return kernel_table(record); }));
  document.sections.push_back(machine_section(record.environment));
  document.next_steps = next_steps_of(record);
  return document;
}

}  // namespace ulpscope::trace

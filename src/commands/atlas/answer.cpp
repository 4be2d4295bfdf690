#include "src/commands/atlas/answer.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/findings.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/replay.h"
#include "src/commands/sweep/record/findings.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

/// A finding, with all the modes that share it.
struct FindingInModes {
  const AtlasResult* result;
  const Finding* finding;
  std::vector<std::string> modes;
};

std::vector<FindingInModes> grouped_findings(const Record& record) {
  std::vector<FindingInModes> groups;
  for (const AtlasResult& result : record.results) {
    for (std::size_t index = 0; result.findings && index < result.findings->size(); ++index) {
      const Finding& finding = (*result.findings)[index];
      auto group = std::ranges::find_if(groups, [&](const FindingInModes& one) {
        return describe_trial(*one.result) == describe_trial(result) &&
               one.finding->sentence() == finding.sentence();
      });
      group = group != groups.end() ? group : groups.insert(group, {&result, &finding, {}});
      group->modes.push_back(mode_of(result));
    }
  }
  return groups;
}

/// Empty if explain cannot run the case.
std::string command_for(const Record& record, const FindingInModes& group) {
  const auto& witness = group.finding->witness;
  return witness && group.result->part != atlas_part::tensor_cores
             ? command_text(explain_words(*group.result, *witness, {group.result->target},
                                          record.request.config))
             : "";
}

/// The platform, marked if it is modelled, and otherwise with its device.
std::string platform_label(const Record& record) {
  const auto& platform = record.request.platform;
  if (record.results.empty()) {
    return platform;
  }
  const AtlasResult& first = record.results.front();
  const Compiler* compiler = record.environment.compiler_for(first.target);
  return first.origin == "measured" && compiler != nullptr && !compiler->device.empty()
             ? fmt::format("{} ({})", platform, compiler->device)
             : labelled(platform, first.origin);
}

std::string in_a_few_words(const AtlasResult& result, const std::string& claim) {
  if (claim.find(" beyond the bound") != std::string::npos) {
    return "an error beyond its bound";
  }
  const auto kind = std::ranges::find_if(
      result.kinds, [&](const std::string& name) { return claim.find(name) != claim.npos; });
  return kind == result.kinds.end() ? claim : std::string(plain_name_of(*kind));
}

void add_findings(Document& document, const Record& record,
                  const std::vector<FindingInModes>& groups) {
  Sheet sheet{"", "<<<", {"Function", "What was seen", "In the modes"}};
  sheet.most_rows = 12;
  Section examples{"An example of each", {}, Shown::detail};
  for (const FindingInModes& group : groups) {
    const auto& [result, finding, modes] = group;
    sheet.rows.push_back(
        {describe_subject(*result), in_a_few_words(*result, finding->claim), join(modes, ", ")});
    Statement example{
        Tone::plain,
        fmt::format("In {} ({}): {}{}.", describe_subject(*result), join(modes, ", "),
                    sweep::plain_claim(finding->claim),
                    finding->evidence.empty() ? "" : ". For example, " + finding->evidence)};
    if (const auto command = command_for(record, group); !command.empty()) {
      example.card = Card{"Run this case", {}, {}, command};
      if (document.next_steps.empty()) {
        document.next_steps = {next_step(
            "To look at the case of " + describe_subject(*result) + ", bit by bit:", command)};
      }
    }
    examples.blocks.emplace_back(std::move(example));
  }
  document.sections.push_back({"Results that are not allowed", {sheet, examples}});
}

Statement outcome_of_tests(const Record& record) {
  std::vector<std::string> subjects;
  std::uint64_t faulty = 0;
  for (const AtlasResult& result : record.results) {
    if (result.findings) {
      ++faulty;
      add_once(subjects, describe_subject(result));
    }
  }
  const auto tests = counted(record.results.size(), "test");
  if (faulty > 0) {
    return {Tone::bad,
            fmt::format("In {} of {}, {} gives results that its documentation or error bounds do "
                        "not allow. That concerns {}.",
                        with_commas(faulty), tests, platform_label(record), listed(subjects))};
  }
  const auto text =
      fmt::format("In {}, {} gave no result that its documentation or error bounds do not allow.",
                  tests, platform_label(record));
  return is_complete(record)
             ? Statement{Tone::good, text}
             : Statement{Tone::notable, text + " This covers only the part that ran."};
}

Statement outcome_against(const Record& record, const BaselineComparison& baseline) {
  if (baseline.compared == 0) {
    return {Tone::notable, fmt::format("No result could be compared with {}.", baseline.file)};
  }
  const auto tests = counted(baseline.compared, "test") + " compared";
  const auto rest = is_complete(record) ? "" : " This covers only the part that ran.";
  if (baseline.changes.empty()) {
    return {is_complete(record) ? Tone::good : Tone::notable,
            fmt::format("Nothing changed: in the {}, {} gives the same bits as {}.{}", tests,
                        platform_label(record), baseline.file, rest)};
  }
  std::vector<std::string> operations;
  for (const Change& change : baseline.changes) {
    add_once(operations, change.op + " " + change.format);
  }
  return {Tone::bad,
          fmt::format("In {} of the {}, {} gives other bits than {}. That concerns {}.{}",
                      with_commas(baseline.changes.size()), tests, platform_label(record),
                      baseline.file, listed(operations), rest)};
}

void add_changes(Document& document, const BaselineComparison& baseline) {
  if (baseline.not_in_baseline > 0) {
    document.findings.push_back(
        {Tone::plain, fmt::format("Not in the baseline, so not compared: {}.",
                                  counted(baseline.not_in_baseline, "test"))});
  }
  Section changes{"What changed", {}, Shown::open, 8};
  for (const Change& change : baseline.changes) {
    changes.blocks.emplace_back(
        Statement{Tone::plain, fmt::format("{} on {}: {}", subject_of(change), change.target,
                                           join(change.differences, "; "))});
  }
  Section machine{"How the machine differs from the baseline's", {}, Shown::open, 4};
  for (const auto& change : baseline.environment_changes) {
    machine.blocks.emplace_back(Statement{Tone::plain, change});
  }
  document.sections.insert(document.sections.end(), {changes, machine});
}

}  // namespace

void add_answer(Document& document, const Record& record) {
  if (record.baseline) {
    document.verdict.push_back(outcome_against(record, *record.baseline));
    add_changes(document, *record.baseline);
  } else if (record.results.empty()) {
    document.verdict.push_back(
        {Tone::plain, record.capabilities
                          ? "This atlas has only the table of behaviour by compute capability."
                          : "Nothing was tested."});
  } else {
    document.verdict.push_back(outcome_of_tests(record));
    add_findings(document, record, grouped_findings(record));
  }
}

}  // namespace ulpscope::atlas

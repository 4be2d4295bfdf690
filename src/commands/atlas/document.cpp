#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "src/commands/atlas/tables.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

bool is_modelled(const Record& record) {
  return std::ranges::count(record.results, "modelled", &AtlasResult::origin) != 0;
}

std::string scope_of(const Record& record) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> totals;
  for (const AtlasResult& result : record.results) {
    ++totals[result.part].first;
    totals[result.part].second += result.cases;
  }
  std::vector<std::string> parts;
  const auto add = [&](const char* part, const char* noun, const char* how) {
    if (const auto [results, cases] = totals[part]; results > 0) {
      parts.push_back(fmt::format(fmt::runtime(how), counted(results, noun), counted(cases, "case"),
                                  static_cast<double>(cases)));
    }
  };
  add(atlas_part::operations, "trial", "{} of single operations ({})");
  add(atlas_part::tensor_cores, "tensor-core form", "{} ({})");
  add(atlas_part::sweeps, "sweep", "{} of all 2^32 inputs");
  add(atlas_part::searches, "function",
      record.baseline ? "the baseline's worst case of {}" : "a search of {0} ({2:.2g} cases)");
  if (record.capabilities) {
    parts.emplace_back("the models of all compute capabilities");
  }
  return parts.empty() ? "Nothing was tested."
                       : fmt::format("This atlas of {}{} holds {}.", record.request.platform,
                                     is_modelled(record) ? " (modelled)" : "", listed(parts, 5));
}

/// A finding that several modes share stands once.
std::vector<Statement> findings_of(const Record& record) {
  struct Shared {
    const AtlasResult* result;
    const Finding* finding;
    std::vector<std::string> modes;
  };
  std::vector<Shared> groups;
  for (const AtlasResult& result : record.results) {
    for (std::size_t index = 0; result.findings && index < result.findings->size(); ++index) {
      const Finding& finding = (*result.findings)[index];
      auto group = std::ranges::find_if(groups, [&](const Shared& one) {
        return describe_trial(*one.result) == describe_trial(result) &&
               one.finding->sentence() == finding.sentence();
      });
      group = group != groups.end() ? group : groups.insert(group, {&result, &finding, {}});
      group->modes.push_back(mode_of(result));
    }
  }
  std::vector<Statement> findings;
  for (const auto& [result, finding, modes] : groups) {
    const bool can_replay = finding->witness && result->part != atlas_part::tensor_cores;
    findings.push_back(
        {Tone::bad,
         fmt::format("In {} ({}): {}.", describe_trial(*result), join(modes, ", "),
                     finding->sentence()),
         can_replay ? std::optional(Card{
                          "Replay it",
                          {},
                          {},
                          command_text(explain_words(*result, *finding->witness, {result->target},
                                                     record.request.config))})
                    : std::nullopt});
  }
  return findings;
}

void add_bounds(Document& document, const Record& record) {
  std::map<std::string, std::vector<std::string>> by_verdict;
  for (const AtlasResult& result : record.results) {
    if (result.verdict) {
      by_verdict[*result.verdict].push_back(describe_subject(result) + " (" + mode_of(result) +
                                            ")");
    }
  }
  if (by_verdict.empty()) {
    return;
  }
  const auto& exceeded = by_verdict["exceeded"];
  const auto& undecided = by_verdict["undecided"];
  document.findings.push_back(
      {exceeded.empty() ? Tone::good : Tone::bad,
       fmt::format(
           "Bounds, by function and mode: {} hold for every input, and {} withstood a "
           "search. Exceeded: {}.{}",
           by_verdict["holds"].size(), by_verdict["not exceeded"].size(),
           exceeded.empty() ? "none" : listed(exceeded, exceeded.size()),
           undecided.empty() ? "" : " Undecided: " + listed(undecided, undecided.size()) + ".")});
}

void add_records(Document& document, const Record& record) {
  std::vector<std::string> broken;
  std::size_t searched = 0;
  std::size_t near = 0;
  for (const AtlasResult& result : record.results) {
    if (const auto published = published_for(record, result); published && !result.exhaustive) {
      ++searched;
      near += result.max_ulp_error >= 0.99 * published->ulps ? 1 : 0;
      if (result.max_ulp_error > published->ulps) {
        broken.push_back(fmt::format("{} ({} against {:#.3g})", describe_subject(result),
                                     in_six_digits(result), published->ulps));
      }
    }
  }
  if (searched > 0) {
    document.findings.push_back(
        {broken.empty() ? Tone::plain : Tone::notable,
         fmt::format("Of {} with a published largest error, {} come within 1% of it or above. "
                     "Above it: {}.",
                     counted(searched, "searched function"), near,
                     broken.empty() ? "none" : listed(broken, broken.size()))});
  }
}

void add_model(Document& document, const Record& record) {
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  for (const AtlasResult& result : record.results) {
    compared += result.model_mismatches ? 1 : 0;
    differing += result.model_mismatches.value_or(0) > 0 ? 1 : 0;
  }
  if (compared > 0) {
    document.findings.push_back(
        {differing == 0 ? Tone::plain : Tone::notable,
         fmt::format("The model of this compute capability gives the same bits in {} of {}.",
                     with_commas(compared - differing), counted(compared, "trial"))});
  }
}

void add_tables(Document& document, const Record& record) {
  const Shown shown = record.baseline ? Shown::folded : Shown::detail;
  const auto add = [&](const char* title, const std::function<Sheet(const Record&)>& make) {
    document.sections.push_back(
        deferred(title, shown, [&record, make] { return std::vector<Block>{make(record)}; }));
  };
  add("Binary32 functions", [](const Record& its) { return function_sheet(its, "f32"); });
  add("Binary64 functions", [](const Record& its) { return function_sheet(its, "f64"); });
  if (std::ranges::any_of(record.results, [&](const AtlasResult& result) {
        return published_for(record, result).has_value();
      })) {
    document.sections.push_back({"", {Statement{Tone::quiet, published_errors_credit}}, shown});
  }
  add("Binary32 functions by mode", mode_sheet);
  add("Basic operations by format and mode", format_sheet);
  add("Where each deviation was seen", kind_sheet);
  add("Tensor cores", tensor_sheet);
  if (record.capabilities) {
    add("Behaviour by compute capability",
        [](const Record& its) { return check::capability_sheet(*its.capabilities); });
  }
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope atlas"};
  if (record.baseline) {
    document.verdict = check::changes_since(*record.baseline, is_complete(record));
  } else if (!record.results.empty()) {
    add_bounds(document, record);
    add_records(document, record);
    add_model(document, record);
    document.verdict.push_back(check::verdict_on(findings_of(record), is_complete(record)));
  }
  add_tables(document, record);
  add_circumstances(document, std::vector{Run<Record>{"", &record}});
  document.scope = {std::exchange(document.subtitle, ""), scope_of(record)};
  document.findings.push_back(
      {Tone::quiet, "--detail, --html and --markdown give the tables.", {}, {}, Shown::brief});
  return document;
}

}  // namespace ulpscope::atlas

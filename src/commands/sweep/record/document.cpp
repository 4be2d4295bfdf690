#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "src/commands/common/between_runs.h"
#include "src/commands/common/witness_card.h"
#include "src/commands/sweep/record/findings.h"
#include "src/commands/sweep/record/sections.h"
#include "src/judge/bounds.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

using SweepRuns = std::vector<Run<Record>>;
using Subjects = std::vector<std::pair<std::string, std::vector<SweepSeries>>>;

/// Each function with its results, CPUs first and then GPUs by compute capability and toolkit.
Subjects subjects_in(const SweepRuns& runs) {
  std::vector<std::pair<Compiler, SweepSeries>> all;
  Subjects subjects;
  const auto name_of = [](const SweepSeries& one) {
    const auto ranges = describe_ranges(*one.request);
    return describe_subject(*one.result) + (ranges.empty() ? "" : " over " + ranges);
  };
  for (const auto& [run, record] : runs) {
    for (const SweepResult& result : record->results) {
      const Compiler* compiler = record->environment.compiler_for(result.target);
      all.emplace_back(
          compiler == nullptr ? Compiler{} : *compiler,
          SweepSeries{target_label(label_of(result), "", run), &record->request, &result});
      if (std::ranges::count(subjects, name_of(all.back().second), &Subjects::value_type::first) ==
          0) {
        subjects.push_back({name_of(all.back().second), {}});
      }
    }
  }
  std::ranges::stable_sort(all, comes_before, &decltype(all)::value_type::first);
  for (const auto& [compiler, series] : all) {
    std::ranges::find(subjects, name_of(series), &Subjects::value_type::first)
        ->second.push_back(series);
  }
  return subjects;
}

std::string describe_platform(const Compiler& compiler, const Environment& environment) {
  if (compiler.origin == "exact") {
    return compiler.device;
  }
  auto last = compiler.libm.value_or(environment.libm);
  if (!compiler.capability.empty()) {
    last = "compute capability " + compiler.capability;
  } else if (!compiler.driver.empty()) {
    last = "driver " + compiler.driver;
  }
  return fmt::format("{}; {}; {}", compiler.device, compiler.version, last);
}

/// Says what ran, and what must be known to read its figures.
void add_scope(Document& document, const Run<Record>& run) {
  const Record& record = *run.record;
  for (const Compiler& compiler : record.environment.compilers) {
    const auto label = target_label(compiler.target, "", run.name);
    document.scope.push_back(label + ": " + describe_platform(compiler, record.environment));
    if (!compiler.vector_math.empty()) {
      document.findings.push_back({Tone::plain, describe_vector_math(label, compiler)});
    }
  }
  // The answer gives the range of a run that stands alone.
  if (const auto ranges = describe_ranges(record.request); !ranges.empty() && !run.name.empty()) {
    document.scope.push_back(fmt::format("In {}, only inputs in {} were tried.", run.name, ranges));
  }
  if (std::ranges::any_of(record.results, [](const SweepResult& result) {
        return result.may_be_uncertain.has_value();
      })) {
    document.findings.push_back(
        {Tone::notable,
         "The model cannot tell whether NVIDIA's compiler fuses one of the "
         "function's products with a sum, so a real GPU's figures may differ."});
  }
}

Statement verdict_without_results(const Record& record) {
  if (!record.shard) {
    return {Tone::bad, "There are no results."};
  }
  const char* state =
      "is done. Give the records of all the shards to 'ulpscope report', which merges them";
  if (record.interrupted) {
    state = "is not finished";
  } else if (record.shard->outcomes.empty()) {
    state = "had nothing to do, but 'ulpscope report' needs its record all the same";
  }
  return {Tone::plain,
          fmt::format("Shard {} of {} {}.", record.shard->index, record.shard->count, state)};
}

std::vector<SweepSeries> series_in(const Subjects& subjects) {
  std::vector<SweepSeries> all;
  for (const auto& subject : subjects) {
    all.insert(all.end(), subject.second.begin(), subject.second.end());
  }
  return all;
}

Statement finding_list(const SweepRuns& runs, const Subjects& subjects) {
  std::vector<Statement> findings;
  for (const auto& [subject, all] : subjects) {
    for (const SweepSeries& series : all) {
      const SweepResult& result = *series.result;
      for (const Finding& finding : witnessed_findings(result)) {
        const auto evidence = finding.witness
                                  ? witness_in_words(as_called(result), *finding.witness)
                                  : finding.evidence;
        findings.push_back(
            {Tone::bad,
             fmt::format("For {} on {}: {}{}.",
                         runs.size() > 1 ? subject : describe_subject(result), series.label,
                         plain_claim(finding.claim), evidence.empty() ? "" : "; " + evidence)});
        if (finding.witness) {
          findings.back().card = card_of(series, "Its bits", *finding.witness);
        }
      }
    }
  }
  return with_list({Tone::plain, ""}, std::move(findings), 2);
}

std::vector<Cell> overview_row(const std::string& subject, const SweepSeries& series) {
  const SweepResult& result = *series.result;
  Cell error((result.lower_bound ? ">= " : "") + error_text(result.max_ulp_error));
  if (result.failure) {
    error = {"FAILED", Tone::bad};
  } else if (is_all_unmeasured(result)) {
    error.text = "not measured";
  } else if (result.worst) {
    error.cards = [series,
                   title = fmt::format("The largest error of {}: {} ULP", subject, error.text)] {
      return std::vector{card_of(series, title, *series.result->worst)};
    };
  }
  const auto bound = result.bound.value_or(BoundVerdict{});
  const auto words = verdict_on_bound_of(result);
  Cell verdict(with_owner(words, bound.source));
  if (words == "exceeded" || words == "holds") {
    verdict.tone = words == "holds" ? Tone::good : Tone::bad;
  }
  return {subject,
          series.label,
          error,
          result.worst ? join(result.worst->inputs, " ") : "",
          result.census ? describe_share(result.census->misrounded, result.cases) : "",
          bound.bound,
          verdict};
}

void add_overview(Document& document, const Subjects& subjects, bool has_several_runs,
                  Shown shown) {
  Sheet sheet{"",
              "<<><><<",
              {"Function", "Target", "Largest error", "At", "Not correctly rounded", "Bound",
               "Verdict on the bound"}};
  sheet.page_columns = {3, 5};
  sheet.note = "Errors are in ULPs, and each row covers every input.";
  std::vector<std::pair<std::pair<bool, double>, std::size_t>> ranks;
  for (const auto& [subject, all] : subjects) {
    for (const SweepSeries& series : all) {
      const SweepResult& result = *series.result;
      ranks.push_back({{!findings_in(result).empty(), result.max_ulp_error}, sheet.rows.size()});
      sheet.rows.push_back(
          overview_row(has_several_runs ? subject : describe_subject(result), series));
      if (result.lower_bound) {
        sheet.note = "Errors are in ULPs. >= marks a search; other rows cover every input.";
      }
    }
  }
  const auto on_bounds = on_page_only(
      Tone::quiet,
      "Most bounds count whole ULPs from the correctly rounded result, so an error of 2.4 "
      "keeps a bound of 2.");
  constexpr std::size_t most_rows = 10;
  if (ranks.size() > most_rows) {
    std::ranges::stable_sort(ranks, std::greater{}, [](const auto& rank) { return rank.first; });
    Sheet worst = sheet;
    worst.rows.clear();
    for (std::size_t place = 0; place < most_rows; ++place) {
      worst.rows.push_back(sheet.rows[ranks[place].second]);
    }
    document.sections.push_back(
        {fmt::format("The worst {} (--detail shows all {})", most_rows, ranks.size()),
         {worst},
         Shown::brief});
    shown = Shown::detail;
  }
  document.sections.push_back({"Largest errors", {sheet, on_bounds}, shown});
}

Sheet deviation_sheet(const Subjects& subjects) {
  Sheet sheet{"", "<<><", {"Target", "Cause", "Inputs", "Documented?"}};
  for (const auto& [subject, all] : subjects) {
    for (const SweepSeries& series : all) {
      for (const Deviation& deviation : series.result->deviations) {
        sheet.head(subject);
        sheet.rows.push_back(
            {series.label, fmt::format("{} ({})", plain_name_of(deviation.kind), deviation.kind),
             (series.result->exhaustive ? "" : "at least ") + with_commas(deviation.count),
             deviation.documented ? Cell("yes") : Cell("no", Tone::bad)});
      }
    }
  }
  return sheet;
}

/// A bin takes up to 45 bytes, and the page is to stay under 5 MB.
std::uint64_t coarseness_for(const SweepRuns& runs) {
  constexpr std::size_t most_bins = 70000;
  std::size_t bins = 0;
  for (const auto& run : runs) {
    for (const SweepResult& result : run.record->results) {
      bins += result.census && result.census->profile ? result.census->profile->inputs.size() : 0;
    }
  }
  return std::bit_ceil((bins + most_bins - 1) / most_bins);
}

/// The first of a function's plots is the page's picture if `has_picture`.
void add_plots(Document& document, const std::string& subject, const std::vector<SweepSeries>& all,
               std::uint64_t coarseness, bool has_picture) {
  const auto plots = [=](bool wants_picture) {
    return deferred("", Shown::page_only, [=] {
      std::vector<Block> blocks;
      bool is_picture = has_picture;
      for (auto plot : {profile_plot(subject, all, coarseness), distance_plot(subject, all)}) {
        if (plot && std::exchange(is_picture, false) == wants_picture) {
          blocks.emplace_back(std::move(*plot));
        }
      }
      return blocks;
    });
  };
  if (has_picture) {
    document.sections.emplace_back(plots(true)).is_picture = true;
  }
  document.sections.push_back({subject, {plots(false)}});
}

/// The terminal shows the main figures of one or two results, and more than that as a table.
void add_results(Document& document, const SweepRuns& runs, const Subjects& subjects) {
  const bool are_few = runs.size() == 1 && runs.front().record->results.size() <= 2;
  add_overview(document, subjects, runs.size() > 1, are_few ? Shown::detail : Shown::open);
  constexpr std::size_t most_open_subjects = 4;
  const Shown shown = subjects.size() <= most_open_subjects ? Shown::detail : Shown::on_request;
  if (runs.size() > 1) {
    document.sections.push_back({"Causes of wrong results", {deviation_sheet(subjects)}, shown});
  }
  const auto coarseness = coarseness_for(runs);
  const auto every_series = series_in(subjects);
  const SweepSeries* worst = largest_error_among(every_series);
  for (const auto& [subject, all] : subjects) {
    for (std::size_t index = 0; are_few && index < all.size(); ++index) {
      document.sections.push_back(result_in_brief(all[index]));
    }
    add_plots(
        document, subject, all, coarseness,
        worst != nullptr && std::ranges::count(all, worst->result, &SweepSeries::result) != 0);
    document.sections.back().shown = shown;
    document.sections.back().make_blocks = [series = all] {
      std::vector<Block> blocks(series.size(), Section{});
      std::ranges::transform(series, blocks.begin(), result_section);
      return blocks;
    };
  }
}

Section share_section(const std::string& run, const std::vector<WorkShare>& shares) {
  Sheet sheet{"", "<<>>", {"Target", "Done by", "Inputs", "Share"}};
  std::vector<std::string> notes;
  for (const WorkShare& share : shares) {
    std::uint64_t total = 0;
    for (const WorkShare& other : shares) {
      total += other.target == share.target ? other.inputs : 0;
    }
    sheet.rows.push_back({target_label(share.target, "", run),
                          (share.part ? *share.part + ": " : "") + share.platform,
                          with_commas(share.inputs), describe_share(share.inputs, total)});
    if (!share.left_out.empty()) {
      notes.push_back(fmt::format("Not used for {}, being of another kind: {}.", share.target,
                                  join(share.left_out, ", ")));
    }
  }
  sheet.note = join(notes, " ");
  sheet.most_rows = 8;
  return {"How the work was divided", {sheet}};
}

SweepResult result_on(const Record& record, const std::string& target, const std::string& op) {
  const auto found = std::ranges::find_if(
      record.results, [&](const SweepResult& one) { return one.target == target && one.op == op; });
  return found == record.results.end() ? SweepResult{} : *found;
}

Section agreement_section(const SweepRuns& runs) {
  std::vector<Bar> bars;
  Sheet sheet{"", "<<<>>", {"Function", "Target", "Other target", "Results that differ", "Share"}};
  for (const auto& run : runs) {
    const Record& record = *run.record;
    for (const Disagreement& pair : record.agreement) {
      const auto of_first = result_on(record, pair.first, pair.op);
      const auto function = of_first.function.value_or(pair.op);
      const auto first = target_label(pair.first, of_first.origin);
      const auto second =
          target_label(pair.second, result_on(record, pair.second, pair.op).origin, run.name);
      Cell count(with_commas(pair.differing));
      if (pair.witness) {
        count.cards = [&record, &pair, function, second] {
          const auto result = result_on(record, pair.first, pair.op);
          auto named = as_check_result(result);
          named.op = function;
          return std::vector{witness_card(
              "The first input where they differ", named, *pair.witness,
              replay_command(record.request, result, *pair.witness, pair.second), second)};
        };
      }
      sheet.rows.push_back({function + " " + pair.format, first, second, count,
                            describe_share(pair.differing, pair.cases)});
      bars.push_back({fmt::format("{}, {} and {}", function, first, second),
                      {static_cast<double>(pair.cases - std::min(pair.cases, pair.differing)),
                       static_cast<double>(pair.differing)}});
    }
  }
  if (bars.empty()) {
    return {};
  }
  sheet.most_rows = 3;
  const auto plot = deferred(bars.size() <= 12 ? "" : "As a plot", Shown::page_only, [bars] {
    return std::vector<Block>{
        share_plot("Inputs with the same result", {"same", "different"}, bars)};
  });
  return {"Where targets agree", {plot, sheet}, runs.size() > 1 ? Shown::detail : Shown::open};
}

}  // namespace

Document document_of(const SweepRuns& runs) {
  Document document{"ulpscope sweep"};
  for (const auto& run : runs) {
    if (run.record->baseline) {
      std::ranges::move(changes_since(*run.record->baseline, is_complete(*run.record)),
                        std::back_inserter(document.verdict));
    }
  }
  const auto changes = document.verdict.size();
  const auto subjects = subjects_in(runs);
  if (subjects.empty()) {
    document.verdict.push_back(verdict_without_results(*runs.front().record));
  } else {
    const auto all = series_in(subjects);
    document.verdict.push_back(answer_to(all, are_complete(runs)));
    document.findings.push_back(finding_list(runs, subjects));
    document.next_steps = next_steps_after(all);
  }
  if (runs.size() > 1) {
    add_comparisons(document, compare_runs(runs),
                    "Results agree if a checksum of their bits, the number not correctly rounded "
                    "and the largest error are all the same.");
  }
  if (!subjects.empty()) {
    add_results(document, runs, subjects);
  }
  for (const auto& run : runs) {
    add_scope(document, run);
    if (run.record->shares && !run.record->shard) {
      document.sections.push_back(share_section(run.name, *run.record->shares));
    }
  }
  document.sections.push_back(agreement_section(runs));
  if (runs.size() == 1 && runs.front().record->baseline) {
    leave_only_changes_in_terminal(document, changes);
  }
  add_circumstances(document, runs);
  return document;
}

Document document_of(const Record& record) {
  return document_of(std::vector{Run<Record>{"", &record}});
}

}  // namespace ulpscope::sweep

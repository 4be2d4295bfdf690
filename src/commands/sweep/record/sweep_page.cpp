#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "src/commands/common/between_runs.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/witness_card.h"
#include "src/commands/sweep/record/sweep_findings.h"
#include "src/commands/sweep/record/sweep_plots.h"
#include "src/judge/bounds.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

using SweepRuns = std::vector<Run<SweepRecord>>;
using Subjects = std::vector<std::pair<std::string, std::vector<SweepSeries>>>;

/// Each function with its results, CPUs first and then GPUs by compute capability and toolkit.
Subjects subjects_in(const SweepRuns& runs) {
  std::vector<std::pair<Compiler, SweepSeries>> all;
  Subjects subjects;
  const auto name_of = [](const SweepSeries& one) {
    return describe_subject(*one.result) +
           (one.request->range ? " over " + *one.request->range : "");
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

Card card_of(const SweepSeries& series, const std::string& title, const Witness& witness) {
  auto named = as_check_result(*series.result);
  named.op = series.result->function.value_or(named.op);
  return witness_card(title, named, witness,
                      replay_command(*series.request, *series.result, witness));
}

std::string largest_error(const SweepResult& result) {
  return result.failure
             ? "failed"
             : (result.lower_bound ? "at least " : "") + describe_ulps(result.max_ulp_error);
}

Statement summary_of(const std::string& subject, const SweepSeries& series) {
  const SweepResult& result = *series.result;
  auto text = fmt::format("On {}, the largest error of {} is {} ULP, {} {}.", series.label, subject,
                          largest_error(result), result.exhaustive ? "among all" : "in a search of",
                          counted(result.cases, "input"));
  if (result.census) {
    text += fmt::format(" {} of the results are not correctly rounded.",
                        describe_share(result.census->misrounded, result.cases));
  }
  if (result.bound) {
    text += fmt::format(
        " {} ({}) {}{}.",
        is_own_limit(result.bound->source) ? "The library states no bound. ulpscope's own limit"
                                           : "The documented bound",
        result.bound->bound, result.bound->verdict == "holds" ? "" : "is ", result.bound->verdict);
  }
  return {Tone::plain, text};
}

void add_overview(Document& document, const SweepRuns& runs, const Subjects& subjects) {
  std::vector<Statement> findings;
  std::vector<std::pair<std::string, SweepSeries>> finished;
  for (const auto& [subject, all] : subjects) {
    for (const SweepSeries& series : all) {
      for (const auto& [claim, witness, evidence] : witnessed_findings(*series.result)) {
        auto card = witness ? std::optional(card_of(series, "", *witness)) : std::nullopt;
        if (card) {
          card->title = std::exchange(card->sentences, {}).front();
        }
        findings.push_back(
            {Tone::bad,
             as_sentence(fmt::format("On {}, in {}: {}{}", series.label, subject, claim,
                                     witness || evidence.empty() ? "" : ": " + evidence)),
             card});
      }
      if (!series.result->failure) {
        finished.emplace_back(subject, series);
      }
    }
  }
  const auto scope = "In " + counted(subjects.size(), "function");
  document.findings.push_back(
      subjects.empty() ? Statement{Tone::bad,
                                   "There are no results. The record of a shard has none until it "
                                   "is merged with the others."}
      : findings.empty()
          ? Statement{Tone::good, scope + ", nothing goes beyond what is documented or tolerated."}
          : Statement{Tone::bad,
                      fmt::format("{}, {} beyond what is documented or tolerated.", scope,
                                  counted(findings.size(), "finding") +
                                      (findings.size() == 1 ? " goes" : " go"))});
  if (runs.size() > 1) {
    add_comparisons(document, compare_runs(runs),
                    "The sum of all result bits, the count of misrounded results and the largest "
                    "error decide.");
  }
  std::ranges::move(findings, std::back_inserter(document.findings));
  for (const auto& [run, record] : runs) {
    for (const Compiler& compiler : record->environment.compilers) {
      if (!compiler.vector_math.empty()) {
        document.findings.push_back(
            {Tone::plain, describe_vector_math(target_label(compiler.target, "", run), compiler)});
      }
    }
  }
  constexpr std::size_t most_summaries = 4;
  if (finished.size() > most_summaries) {
    std::ranges::stable_sort(finished, std::greater{},
                             [](const auto& one) { return one.second.result->max_ulp_error; });
    finished.resize(most_summaries - 1);
    document.findings.push_back(
        {Tone::quiet, "The three largest errors follow. The table has them all."});
  }
  for (const auto& [subject, series] : finished) {
    document.findings.push_back(summary_of(subject, series));
  }
}

Sheet overview_sheet(const Subjects& subjects) {
  Sheet sheet{
      "",
      "<<>>><<",
      {"Function", "Target", "Largest error, ULP", "Misrounded", "Share", "Bound", "Verdict"}};
  for (const auto& [subject, all] : subjects) {
    for (const SweepSeries& series : all) {
      const SweepResult& result = *series.result;
      const auto bound = result.bound.value_or(BoundVerdict{});
      Cell error(largest_error(result), result.failure ? Tone::bad : Tone::plain);
      if (result.worst) {
        error.cards = [card = card_of(series,
                                      fmt::format("The largest error of {}: {:.7g} ULP", subject,
                                                  result.max_ulp_error),
                                      *result.worst)] { return std::vector{card}; };
      }
      sheet.rows.push_back(
          {subject, series.label, error,
           result.census ? with_commas(result.census->misrounded) : "",
           result.census ? describe_share(result.census->misrounded, result.cases) : "",
           with_owner(bound.bound, bound.source),
           Cell(bound.verdict, bound.verdict == "exceeded" ? Tone::bad
                               : bound.verdict == "holds"  ? Tone::good
                                                           : Tone::plain)});
    }
  }
  sheet.note =
      "\"At least\" marks a search, which gives a lower bound; other rows cover every input. "
      "NVIDIA's "
      "bounds count whole ULPs from the correctly rounded result, so an error of 2.4 keeps a bound "
      "of 2.";
  return sheet;
}

Section function_section(const std::string& subject, const std::vector<SweepSeries>& all,
                         std::uint64_t coarseness, bool is_open) {
  Section section{subject, {}, is_open ? Shown::open : Shown::on_request};
  for (auto plot : {profile_plot(subject, all, coarseness), distance_plot(subject, all)}) {
    if (plot) {
      section.blocks.emplace_back(std::move(*plot));
    }
  }
  Sheet sheet{"Deviations of " + subject, "<<><", {"Target", "Kind", "Inputs", "Documented?"}};
  for (const SweepSeries& series : all) {
    const SweepResult& result = *series.result;
    if (result.worst) {
      section.blocks.emplace_back(card_of(
          series,
          fmt::format("The largest error on {}: {} ULP", series.label, largest_error(result)),
          *result.worst));
    }
    for (const Deviation& deviation : result.deviations) {
      Cell kind(deviation.kind);
      kind.cards = [card = card_of(series, series.label + ": " + deviation.kind,
                                   deviation.witness)] { return std::vector{card}; };
      sheet.rows.push_back({series.label, kind,
                            (result.exhaustive ? "" : "at least ") + with_commas(deviation.count),
                            deviation.documented ? Cell("yes") : Cell("no", Tone::bad)});
    }
  }
  if (!sheet.rows.empty()) {
    section.blocks.emplace_back(std::move(sheet));
  }
  return section;
}

void add_agreement(Document& document, const SweepRuns& runs) {
  std::vector<Bar> bars;
  Sheet sheet{"", "<<<>>", {"Function", "First", "Second", "Inputs that differ", "Share"}};
  for (const auto& [run, record] : runs) {
    for (const Disagreement& pair : record->agreement) {
      const auto result_of = [&, all = &record->results](const std::string& target) {
        const auto found = std::ranges::find_if(*all, [&](const SweepResult& one) {
          return one.target == target && one.op == pair.op;
        });
        return found == all->end() ? SweepResult{} : *found;
      };
      const auto first = result_of(pair.first);
      const auto second = target_label(pair.second, result_of(pair.second).origin, run);
      Cell count(with_commas(pair.differing));
      if (pair.witness) {
        count.cards =
            [card = witness_card("The first input where they differ", as_check_result(first),
                                 *pair.witness,
                                 replay_command(record->request, first, *pair.witness, pair.second),
                                 second)] { return std::vector{card}; };
      }
      sheet.rows.push_back({pair.op + " " + pair.format, target_label(pair.first, first.origin),
                            second, count, describe_share(pair.differing, pair.cases)});
      bars.push_back({fmt::format("{}, {} and {}", pair.op, sheet.rows.back()[1].text, second),
                      {static_cast<double>(pair.cases - std::min(pair.cases, pair.differing)),
                       static_cast<double>(pair.differing)}});
    }
  }
  if (!bars.empty()) {
    document.sections.push_back(
        {"Where targets agree",
         {share_plot("Inputs with the same result", {"same", "different"}, bars), sheet},
         bars.size() <= 12 ? Shown::open : Shown::folded});
  }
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

}  // namespace

Document document_of(const SweepRuns& runs) {
  Document document{"ulpscope sweep"};
  const auto subjects = subjects_in(runs);
  add_overview(document, runs, subjects);
  if (!subjects.empty()) {
    document.sections.push_back({"Largest errors", {overview_sheet(subjects)}});
  }
  for (const auto& [subject, all] : subjects) {
    document.sections.push_back(
        function_section(subject, all, coarseness_for(runs), subjects.size() <= 4));
  }
  add_agreement(document, runs);
  add_circumstances(document, runs);
  return document;
}

Document document_of(const SweepRecord& record) {
  return document_of(std::vector{Run<SweepRecord>{"", &record}});
}

}  // namespace ulpscope::sweep

#include "src/commands/audit/record/verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/common/skipped.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

bool has_note(const FunctionReport& function, std::string_view kind) {
  return std::ranges::count(function.notes, kind, &AuditNote::kind) != 0;
}

/// Whether work is missing that any of the functions may have needed.
bool is_cut_short(const Record& record) {
  return record.interrupted || std::ranges::any_of(record.skipped, [&](const Skipped& skipped) {
           return std::ranges::count(record.not_done, shortfall_of(skipped)) != 0;
         });
}

template <class Predicate>
Strings labels_where(const FunctionReport& function, const Predicate& holds) {
  Strings labels;
  for (const AuditedTarget& target : function.targets) {
    if (holds(target)) {
      labels.push_back(label_of(target));
    }
  }
  return labels;
}

/// Such as ", for 4.6% of ordinary inputs". Inputs that crash are in no share.
std::string frequency_text(const FunctionReport& function, bool has_crash) {
  if (!function.searched) {
    return "";
  }
  Strings shares;
  double most = 0;
  std::string largest;
  for (const AuditedTarget& one : function.targets) {
    if (one.beyond_tolerance != 0 && one.ordinary_cases != 0) {
      const auto text = describe_share(one.ordinary_beyond_tolerance, one.ordinary_cases);
      const double share = static_cast<double>(one.ordinary_beyond_tolerance) /
                           static_cast<double>(one.ordinary_cases);
      add_once(shares, text);
      largest = share > most ? text : largest;
      most = std::max(most, share);
    }
  }
  if (largest.empty()) {
    return shares.empty() || has_crash ? "" : ", but only for inputs that were built to be hard";
  }
  return fmt::format(", for {}{} of the ordinary inputs tried", shares.size() > 1 ? "up to " : "",
                     largest);
}

/// Empty if no target differs from the first by more than is accepted.
Strings difference_sentences(const Record& record, const FunctionReport& function) {
  auto differing =
      labels_where(function, [](const AuditedTarget& one) { return one.beyond_tolerance != 0; });
  Strings stopping;
  std::vector<CauseExplanation> causes;
  for (const AuditWitness& witness : record.witnesses) {
    if (witness.function != function.name || !witness.is_finding) {
      continue;
    }
    causes.insert(causes.end(), witness.explanations.begin(), witness.explanations.end());
    for (const TargetResult& result : witness.results) {
      const auto own = std::ranges::find(function.targets, result.target, &AuditedTarget::target);
      if (!result.got && own != function.targets.end() && own->crashes + own->timeouts != 0) {
        add_once(stopping, label_of(*own));
      }
    }
  }
  Strings sentences;
  if (!differing.empty()) {
    sentences.push_back(
        fmt::format("The results of {} on {} differ from those on {}{}{}.", function.name,
                    listed(differing), label_of(function.targets.front()),
                    function.max_ulp ? fmt::format(" by more than {} ULP", *function.max_ulp) : "",
                    frequency_text(function, !stopping.empty())));
  }
  if (!stopping.empty()) {
    sentences.push_back(fmt::format("For some inputs, {} crashes or does not end on {}.",
                                    function.name, listed(stopping)));
  }
  if (!sentences.empty() && !causes.empty()) {
    sentences.push_back(as_sentence("The difference " + origin_text(causes)));
  }
  return sentences;
}

/// For targets among which no difference is a finding.
std::string agreement_text(const FunctionReport& function) {
  const auto compared =
      labels_where(function, [](const AuditedTarget& one) { return one.cases != 0; });
  if (compared.size() < 2) {
    return "nothing was compared for " + function.name;
  }
  std::string inputs = function.searched ? "the inputs tried" : "your inputs";
  if (has_note(function, "undecided")) {
    inputs = "the inputs that gave a result in time";
  } else if (has_note(function, "unfinished")) {
    inputs = "the inputs that gave a result; for some others it crashes";
  }
  const bool differs =
      std::ranges::any_of(function.targets, [](const auto& one) { return one.differing != 0; });
  return fmt::format(
      "the results of {} {} on {} for all {}", function.name,
      differs ? fmt::format("are within {} ULP of the first target's", function.max_ulp.value_or(0))
              : "are the same",
      listed(compared, 5), inputs);
}

/// For a function of numbers and arrays, which has no `routine`.
std::string search_answer(const Record& record, const FunctionReport& function) {
  auto sentences = difference_sentences(record, function);
  const auto beyond = labels_where(function, std::mem_fn(&AuditedTarget::is_beyond_spec));
  const auto failed =
      labels_where(function, [](const AuditedTarget& one) { return one.failure.has_value(); });
  if (sentences.empty() && findings_in(record, function).size() > beyond.size() + failed.size()) {
    sentences.push_back(fmt::format("The targets do not agree about {}.", function.name));
  }
  const bool agree = sentences.empty();
  if (agree) {
    sentences.push_back(as_sentence(agreement_text(function)));
  }
  const double limit = function.max_ulp.value_or(0);
  if (!beyond.empty()) {
    sentences.insert(sentences.begin(),
                     fmt::format("On {}, {} is more than {} ULP from the value that --spec gives.",
                                 listed(beyond), function.name, limit));
  } else if (std::ranges::any_of(function.targets, [](const AuditedTarget& one) {
               return one.spec && one.spec->cases != 0;
             })) {
    sentences.push_back(fmt::format("Every result is within {} ULP of --spec.", limit));
  }
  if (!failed.empty()) {
    sentences.insert(sentences.begin(), fmt::format("Building or running {} failed on {}.",
                                                    function.name, listed(failed)));
  }
  return join(sentences, " ");
}

std::string with_lower_initial(std::string text) {
  return text.replace(0, 1, lower_case(text.substr(0, 1)));
}

}  // namespace

bool loses_numbers(const FunctionReport& function) {
  return function.routine &&
         std::ranges::count(function.routine->findings, "not-finite", &RoutineFinding::kind) != 0;
}

std::vector<std::string> obstacles_to_a_pass(const Record& record, const FunctionReport& function) {
  return findings_in(record, function).empty() && function.verdict != "undecided"
             ? reasons_against_a_pass(function)
             : Strings{};
}

Statement verdict_on(const Record& record, const FunctionReport& function) {
  if (function.refused) {
    return {Tone::notable, as_sentence(fmt::format("The function {} could not be audited: {}",
                                                   function.name, *function.refused))};
  }
  if (function.study) {
    return {Tone::plain, study_answer(function)};
  }
  const auto answer =
      function.routine ? as_sentence(function.routine->summary) : search_answer(record, function);
  if (!findings_in(record, function).empty()) {
    const bool is_harmless = function.verdict == "rounding" && !loses_numbers(function);
    return {is_harmless ? Tone::notable : Tone::bad, answer};
  }
  if (function.verdict == "undecided") {
    return {Tone::notable, answer};
  }
  if (const auto obstacles = obstacles_to_a_pass(record, function); !obstacles.empty()) {
    return {
        Tone::notable,
        fmt::format("There is no verdict on {}, since not all of it was compared. {}",
                    function.name, join(obstacles, " ")),
        {},
        {Statement{Tone::plain, "In the part that was compared, " + with_lower_initial(answer)}}};
  }
  if (is_cut_short(record)) {
    return {Tone::notable, "In the part that ran, " + with_lower_initial(answer)};
  }
  if (!function.routine && answer.starts_with("Nothing")) {
    return {Tone::notable, answer};
  }
  return {Tone::good, answer + (function.searched ? " This is a search, not a proof." : "")};
}

Statement verdict_on_all(const Record& record, const std::vector<Statement>& verdicts) {
  Strings differing;
  std::size_t audited = 0;
  std::size_t open = 0;
  std::size_t studied = 0;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    const FunctionReport& function = record.functions[index];
    audited += function.refused ? 0 : 1;
    studied += function.study ? 1 : 0;
    if (!findings_in(record, function).empty()) {
      differing.push_back(function.name);
    } else if (!function.refused && verdicts[index].tone == Tone::notable) {
      ++open;
    }
  }
  if (audited == 0) {
    return {Tone::notable, "No function was audited."};
  }
  const auto all = counted(audited, "function");
  Statement verdict{Tone::good, fmt::format("No difference beyond what is accepted was found in "
                                            "the {} audited, for the inputs tried.",
                                            all)};
  if (!differing.empty()) {
    verdict = {Tone::bad,
               fmt::format("A difference or a fault was found in {} of the {} audited: {}.",
                           differing.size(), all, listed(differing))};
  } else if (studied != 0) {
    verdict = {Tone::plain, fmt::format("The builds of {} were compared.", all)};
  } else if (open != 0) {
    verdict = {Tone::notable,
               fmt::format("There is no verdict on {} of the {} audited.", open, all)};
  }
  if (open != 0 && !differing.empty()) {
    verdict.text += fmt::format(" There is no verdict on {}.", counted(open, "other"));
  }
  if (audited != verdicts.size()) {
    verdict.text += fmt::format(" Another {} could not be audited.", verdicts.size() - audited);
  }
  return verdict;
}

}  // namespace ulpscope::audit

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/commands/common/circumstances.h"
#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t most_terminal_lines = 10;
constexpr std::size_t most_in_terminal = 3;
constexpr std::size_t most_on_page = 30;  // Each has a map, which takes up to 100 kB.

/// Those that fail come first, and then those that differ, each with the largest error first.
std::vector<const DiffResult*> sorted_by_interest(const std::vector<DiffResult>& results) {
  std::vector<const DiffResult*> order;
  for (const auto& result : results) {
    order.push_back(&result);
  }
  std::sort(order.begin(), order.end(), [](const DiffResult* a, const DiffResult* b) {
    if (a->passed != b->passed) {
      return b->passed;
    }
    if ((a->differing == 0) != (b->differing == 0)) {
      return b->differing == 0;
    }
    if (a->deviations.empty() != b->deviations.empty()) {
      return b->deviations.empty();
    }
    return a->max_scaled_error != b->max_scaled_error ? a->max_scaled_error > b->max_scaled_error
                                                      : a < b;
  });
  return order;
}

/// Gives each variable that differs a section, whose prominence follows its place in `by_interest`.
void add_variables(Document& document, const Record& record,
                   const std::vector<const DiffResult*>& by_interest) {
  const auto& folders = record.folders;
  const bool is_alone = record.results.size() == 1 && !folders;
  std::map<const DiffResult*, Shown> prominence;
  std::size_t in_terminal = 0;
  for (const DiffResult* result : by_interest) {
    if (!is_alone && (result->identical == result->elements || result->format == "string")) {
      continue;
    }
    auto shown = prominence.size() < most_on_page ? Shown::on_request : Shown::unabridged;
    if (in_terminal < most_in_terminal && (!folders || result->file == folders->first_difference ||
                                           result->file == folders->first_failure)) {
      shown = Shown::open;
      ++in_terminal;
    }
    prominence.emplace(result, shown);
  }
  // However small their errors, a page shows where the results first part and first fail.
  const auto fails = [](const auto& entry) { return !entry.first->passed; };
  for (const auto first : {prominence.begin(), std::ranges::find_if(prominence, fails)}) {
    if (first != prominence.end() && first->second != Shown::open) {
      first->second = Shown::detail;
    }
  }
  auto& blocks = document.sections.emplace_back().blocks;
  std::size_t on_page = 0;
  for (const auto& entry : prominence) {
    on_page += entry.second == Shown::unabridged ? 0 : 1;
    const auto shown = entry.second == Shown::on_request && prominence.size() <= most_in_terminal
                           ? Shown::detail
                           : entry.second;
    blocks.emplace_back(deferred("", shown, [result = entry.first, shown] {
      return std::vector<Block>{variable_section(*result, shown)};
    }));
  }
  if (on_page < prominence.size()) {
    document.findings.push_back(
        on_page_only(Tone::quiet, fmt::format("Of the {} variables that differ, a page shows {} in "
                                              "full, chosen from those that differ most.",
                                              with_commas(prominence.size()), on_page)));
  }
}

std::string growth_text(const FolderSummary& folders) {
  std::string story;
  if (folders.first_difference) {
    story += "The results first part at " + printable(*folders.first_difference);
    story += folders.first_failure && folders.first_failure != folders.first_difference
                 ? ", and first fail at " + printable(*folders.first_failure) + ". "
                 : ". ";
  }
  if (const auto growth = folders.growth_per_file) {
    story += fmt::format(
        "From there the error against the scale changes by a factor of about {:.4g} from file to "
        "file.",
        *growth);
  }
  return story;
}

/// A note that several variables share is given once.
Statement note_list(const Record& record) {
  std::vector<Statement> notes;
  for (const auto& note : record.notes) {
    notes.push_back({Tone::quiet, fmt::format("Note: {}.", printable(note))});
  }
  std::map<std::string, std::vector<std::string>> labels;
  for (const DiffResult& result : record.results) {
    for (const auto& note : result.notes) {
      labels[note].push_back(label_of(result));
    }
  }
  for (const auto& [note, names] : labels) {
    std::string which;
    if (names.size() != record.results.size()) {
      which = (names.size() > 3 ? counted(names.size(), "variable") : join(names, ", ")) + ": ";
    }
    notes.push_back({Tone::quiet, fmt::format("Note: {}{}.", which, printable(note))});
  }
  return with_list({Tone::plain, ""}, std::move(notes), most_terminal_lines);
}

/// Repeats the first hints at the top of a page.
void add_first_hints(Document& document, const Record& record) {
  std::size_t room = 5;
  for (const DiffResult& result : record.results) {
    for (auto hint = result.hints.begin(); hint != result.hints.end() && room > 0; ++hint, --room) {
      const auto where = record.results.size() > 1 ? " for " + label_of(result) : "";
      document.findings.push_back(
          on_page_only(Tone::plain, fmt::format("Hint{}: {}", where, printable(hint->text))));
    }
  }
}

/// The failures from the `first` up to the `last`. Problems come before variables.
std::vector<Block> failures_between(const Record& record, std::size_t first, std::size_t last) {
  std::vector<Block> failures;
  std::size_t count = 0;
  const auto is_wanted = [&] { return ++count > first && count <= last; };
  for (const DiffProblem& problem : record.problems) {
    if (!problem.is_shortfall() && is_wanted()) {
      Statement failure{Tone::bad, "FAIL: " + printable(problem.message)};
      for (const DiffHint& hint : problem.hints) {
        failure.evidence.emplace_back(Statement{Tone::notable, "Hint: " + printable(hint.text)});
      }
      failures.emplace_back(std::move(failure));
    }
  }
  for (const DiffResult& result : record.results) {
    if (result.failing > 0 && is_wanted()) {
      const auto where = record.results.size() > 1 ? label_of(result) + ": " : "";
      Statement failure{Tone::bad, "FAIL: " + where + failure_text(result)};
      if (result.first_failure && result.format != "string") {
        failure.card = element_card(result, *result.first_failure);
      }
      failures.emplace_back(std::move(failure));
    }
  }
  return failures;
}

/// There may be very many failures, so all but the first are worded only if they are shown.
Statement failure_list(const Record& record) {
  const auto count = static_cast<std::size_t>(
      std::ranges::count(record.problems, false, &DiffProblem::is_shortfall) +
      std::ranges::count_if(record.results, [](const DiffResult& one) { return one.failing > 0; }));
  if (count == 0) {
    return {Tone::bad, "FAIL: the comparison is not complete"};
  }
  Statement list{Tone::plain, "", {}, failures_between(record, 0, most_terminal_lines)};
  if (count > most_terminal_lines) {
    const auto remainder = fmt::format("... and {} more; --detail shows them",
                                       with_commas(count - most_terminal_lines));
    list.evidence.emplace_back(Statement{Tone::quiet, remainder, {}, {}, Shown::brief});
    auto rest = deferred("", Shown::detail, [&record] {
      return failures_between(record, most_terminal_lines, no_limit);
    });
    rest.most_blocks = 0;
    list.evidence.emplace_back(std::move(rest));
  }
  return list;
}

void add_verdict(Document& document, const Record& record) {
  std::uint64_t values = 0;
  std::uint64_t differing = 0;
  std::uint64_t identical = 0;
  for (const DiffResult& result : record.results) {
    values += result.elements;
    differing += result.differing;
    identical += result.identical;
  }
  if (record.passed) {
    std::string extent =
        identical == values ? "all identical" : "identical but for the bits of NaNs";
    if (differing > 0) {
      extent = fmt::format("of which {} differ{} within the tolerance", with_commas(differing),
                           differing == 1 ? "s" : "");
    }
    document.verdict.push_back(
        {Tone::good, fmt::format("PASS: {}, {}", counted(values, "value"), extent)});
    return;
  }
  document.verdict.push_back(failure_list(record));
  // In a terminal, these have gone to standard error.
  for (const DiffProblem& problem : record.problems) {
    if (problem.is_shortfall()) {
      document.findings.push_back(on_page_only(Tone::bad, printable(problem.message)));
    }
  }
  if (differing > 0) {
    document.findings.push_back(
        on_page_only(Tone::plain, fmt::format("In all, {}.", differing_text(differing, values))));
  }
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope diff", fmt::format("ulpscope {}.", record.environment.ulpscope)};
  document.scope = {"A: " + printable(record.request.a), "B: " + printable(record.request.b)};
  add_shortfalls(document, "", {}, record.interrupted);
  add_verdict(document, record);
  if (record.folders) {
    document.sections.push_back(folder_overview(*record.folders));
    document.findings.push_back({Tone::plain, growth_text(*record.folders)});
  }
  const auto by_interest = sorted_by_interest(record.results);
  if (record.results.size() > 1) {
    document.sections.push_back(variable_overview(record, by_interest));
  }
  add_first_hints(document, record);
  add_variables(document, record, by_interest);
  document.findings.push_back(note_list(record));
  return document;
}

}  // namespace ulpscope::diff

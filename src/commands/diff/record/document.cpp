#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "src/commands/common/circumstances.h"
#include "src/commands/diff/record/plots.h"
#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t most_terminal_items = 3;  // Of notes, and of mismatches.
constexpr std::size_t most_unfolded = 3;
constexpr std::size_t most_on_page = 30;  // Each has a map, which takes up to 100 kB.

/// Those that fail come first, and then those that differ, each with the largest error first.
std::vector<const DiffResult*> sorted_by_interest(const std::vector<DiffResult>& results) {
  std::vector<const DiffResult*> order;
  for (const auto& result : results) {
    order.push_back(&result);
  }
  const auto has_one_sided = [](const DiffResult* result) {
    return count_of(*result, "class-change") > 0;
  };
  std::sort(order.begin(), order.end(), [&](const DiffResult* a, const DiffResult* b) {
    if (a->passed != b->passed) {
      return b->passed;
    }
    if ((a->differing == 0) != (b->differing == 0)) {
      return b->differing == 0;
    }
    if (has_one_sided(a) != has_one_sided(b)) {
      return has_one_sided(a);
    }
    if (concern_of(*a) != concern_of(*b)) {
      return concern_of(*a) > concern_of(*b);
    }
    return a->max_scaled_error != b->max_scaled_error ? a->max_scaled_error > b->max_scaled_error
                                                      : a < b;
  });
  return order;
}

/// The variable that the terminal shows and the page draws. That is the one where the error jumps,
/// or in folders one of the first file that fails, or else differs. Null if no variable differs.
const DiffResult* leading_result(const Record& record,
                                 const std::vector<const DiffResult*>& by_interest) {
  if (const DiffResult* at_jump = result_at_jump(record);
      at_jump != nullptr && (record.passed || !at_jump->passed)) {
    return at_jump;
  }
  const auto& folders = record.folders;
  const auto found = std::ranges::find_if(by_interest, [&](const DiffResult* result) {
    return result->differing > 0 &&
           (!folders || result->file == (folders->first_failure ? folders->first_failure
                                                                : folders->first_difference));
  });
  return found == by_interest.end() ? nullptr : *found;
}

Section picture_of(const Record& record, const DiffResult* leading) {
  auto picture = deferred("", Shown::page_only, [&record, leading] {
    std::optional<Plot> plot;
    if (record.folders || result_at_jump(record) != nullptr) {
      plot = growth_plot(record);
    } else if (leading != nullptr) {
      plot = map_plot(*leading);
    }
    return plot ? std::vector<Block>{std::move(*plot)} : std::vector<Block>{};
  });
  picture.is_picture = true;
  return picture;
}

/// Gives each variable that differs a section, whose prominence follows its place in `by_interest`.
void add_variables(Document& document, const Record& record,
                   const std::vector<const DiffResult*>& by_interest, const DiffResult* leading) {
  const bool is_lone = record.results.size() == 1 && !record.folders;
  std::map<const DiffResult*, Shown> prominence;
  std::size_t differing = 0;
  for (const DiffResult* result : by_interest) {
    if (!is_lone && result->identical == result->elements) {
      continue;
    }
    differing += result->differing > 0 ? 1 : 0;
    auto shown = prominence.size() < most_on_page ? Shown::on_request : Shown::unabridged;
    if (result == leading) {
      shown = Shown::open;
    } else if (prominence.size() < most_unfolded) {
      shown = Shown::detail;
    }
    prominence.emplace(result, shown);
  }
  // However small their differences, a page shows the first variable that differs and that fails.
  const auto fails = [](const auto& entry) { return !entry.first->passed; };
  for (const auto first : {prominence.begin(), std::ranges::find_if(prominence, fails)}) {
    if (first != prominence.end() && first->second != Shown::open) {
      first->second = Shown::detail;
    }
  }
  auto& blocks = document.sections.emplace_back().blocks;
  std::size_t on_page = 0;
  for (const auto& [result, shown] : prominence) {
    on_page += shown == Shown::unabridged ? 0 : 1;
    const VariableLayout layout{
        shown, differing <= 1 && !record.folders,
        result != leading || record.folders || result_at_jump(record) != nullptr, !is_lone};
    blocks.emplace_back(deferred("", shown, [variable = result, layout] {
      return std::vector<Block>{variable_section(*variable, layout)};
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
    story += "The first file that differs is " + printable(*folders.first_difference);
    story += folders.first_failure && folders.first_failure != folders.first_difference
                 ? ", and the first that fails is " + printable(*folders.first_failure) + ". "
                 : ". ";
  }
  if (const auto growth = folders.growth_per_file) {
    story += fmt::format(
        "From there, the difference against the size of the data changes by a factor of about "
        "{:.4g} from file to file.",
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
      which = " on " + (names.size() > 3 ? counted(names.size(), "variable") : listed(names));
    }
    notes.push_back({Tone::quiet, fmt::format("Note{}: {}.", which, printable(note))});
  }
  return with_list({Tone::plain, ""}, std::move(notes), most_terminal_items);
}

/// Repeats the first hint of each kind at the top of a page.
void add_first_hints(Document& document, const Record& record) {
  std::set<std::string> kinds;
  for (const DiffResult& result : record.results) {
    for (const DiffHint& hint : result.hints) {
      if (&hint != widening_hint_of(result) && kinds.insert(hint.kind).second) {
        const auto where = record.results.size() > 1 ? " for " + label_of(result) : "";
        document.findings.push_back(
            on_page_only(Tone::plain, fmt::format("Hint{}: {}", where, printable(hint.text))));
      }
    }
  }
}

/// How the files differ other than in their values.
Statement mismatch_list(const Record& record) {
  std::vector<Statement> mismatches;
  for (const DiffProblem& problem : record.problems) {
    if (!problem.is_shortfall()) {
      // A message may begin with a file's name, which must keep its case.
      Statement mismatch{Tone::bad, fmt::format("Mismatch: {}.", printable(problem.message))};
      for (const DiffHint& hint : problem.hints) {
        mismatch.evidence.emplace_back(Statement{Tone::notable, "Hint: " + printable(hint.text)});
      }
      mismatches.push_back(std::move(mismatch));
    }
  }
  return with_list({Tone::plain, ""}, std::move(mismatches), most_terminal_items);
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope diff", fmt::format("ulpscope {}.", record.environment.ulpscope)};
  document.scope = {fmt::format("A is {} and B is {}.", printable(record.request.a),
                                printable(record.request.b))};
  add_shortfalls(document, "", {}, record.interrupted);
  std::ranges::move(answer_to(record), std::back_inserter(document.verdict));
  document.findings.push_back(mismatch_list(record));
  const auto by_interest = sorted_by_interest(record.results);
  const DiffResult* leading = leading_result(record, by_interest);
  document.sections.push_back(picture_of(record, leading));
  if (record.folders) {
    document.sections.push_back(folder_overview(*record.folders));
    document.findings.push_back({Tone::plain, growth_text(*record.folders)});
  }
  if (record.results.size() > 1) {
    document.sections.push_back(variable_overview(record, by_interest));
  }
  if (record.series && !record.folders && result_at_jump(record) == nullptr) {
    document.sections.push_back(deferred("", Shown::page_only, [&record] {
      const auto plot = growth_plot(record);
      return plot ? std::vector<Block>{*plot} : std::vector<Block>{};
    }));
  }
  add_first_hints(document, record);
  add_variables(document, record, by_interest, leading);
  document.findings.push_back(note_list(record));
  document.next_steps = next_steps_after(record);
  return document;
}

}  // namespace ulpscope::diff

#include "src/commands/audit/coverage.h"

#include <algorithm>

#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::audit {

Coverage::Coverage(const FunctionBuilds& builds, FunctionReport& report, Record& record)
    : builds_(builds),
      working_(builds.working()),
      function_(working_.function),
      report_(report),
      record_(record) {
  for (const auto& reason : reasons_against_a_pass(report_)) {
    left_out_.push_back("not all of it was compared: " + reason.substr(0, reason.rfind(". ")));
  }
}

std::pair<std::string, std::optional<SourcePlace>> Coverage::where(WordSpan point) const {
  AuditWitness witness;
  witness.inputs = inputs_at(function_.domain, point);
  const auto stop = function_.program ? function_.replay(point).run.stop : std::nullopt;
  const auto place = stop ? place_of(function_, stop->site) : std::nullopt;
  return {inputs_text(report_, witness, ",") +
              (place ? fmt::format(", near line {}", place->line) : ""),
          place};
}

AuditNote Coverage::unfinished_note(WordSpan point) const {
  const auto answers = builds_.first_on_cpu().run(only(point), full_patience / 10);
  const auto ending =
      answers.crashed(0) ? answers.failure(0) : "was given up, as if in a loop that does not end,";
  const auto [inputs, place] = where(point);
  return {"unfinished",
          fmt::format("It {} at {}; --range can keep the search from such inputs.", ending, inputs),
          place};
}

void Coverage::leave_out(const std::string& what) {
  left_out_.push_back(what);
  (report_.left_out ? *report_.left_out : report_.left_out.emplace())
      .push_back({"not-compared", what + ".", {}});
}

void Coverage::require_cases(bool has_cases, const std::optional<Words>& unfinished) const {
  if (has_cases || interrupted()) {
    return;
  }
  if (!unfinished) {
    builds_.throw_first_failure(
        "no input was found that meets its precondition and gives a result");
  }
  throw Error("no input gave a result. {}", unfinished_note(*unfinished).text);
}

void Coverage::summarise(const SearchResult& search) {
  const bool has_mismatches = std::ranges::any_of(
      search.comparisons, [](const BuildTally& one) { return !one.mismatches.empty(); });
  require_cases(search.comparisons[0].cases != 0 || has_mismatches || search.undecided ||
                    (!report_.searched && search.unfinished),
                search.unfinished);
  const auto is_cpu = [](const Build* build) { return build->recipe().is_cpu(); };
  const auto runs_on_cpu = [&](const Build* build) {
    return is_cpu(build) && build->failure().empty();
  };
  // What ends every CPU's program alike is no difference between them.
  const auto compared = std::span(working_.builds).first(working_.compared);
  if (const auto cpu = std::ranges::find_if(compared, is_cpu);
      !has_mismatches && cpu != compared.end() &&
      std::ranges::none_of(working_.builds, runs_on_cpu)) {
    throw Error("{}: {}", (*cpu)->name(), (*cpu)->failure());
  }
  for (std::size_t index = 0; index < working_.compared; ++index) {
    const Build& build = *working_.builds[index];
    if (build.is_unfit()) {
      skip_build(build, true, record_);
    } else {
      report_.targets.push_back(summary_of(build, search.comparisons[index]));
    }
  }
  for (const Build* build : builds_.failed()) {
    report_.targets.push_back(summary_of(*build, {}));
  }
  const bool has_compared = std::ranges::count_if(report_.targets, [](const AuditedTarget& one) {
                              return one.cases != 0 || one.failure;
                            }) > 1;
  if (!has_compared && !has_mismatches && !interrupted()) {
    record_.not_done.push_back(function_.name + ": no input gave a result on two targets");
  }
}

void Coverage::note_what_was_left_out(const SearchResult& search) {
  if (search.unfinished) {
    report_.notes.push_back(unfinished_note(*search.unfinished));
  }
  if (const auto& late = search.undecided) {
    std::vector<std::string> names;
    for (const auto build : late->builds) {
      names.push_back(build < working_.compared ? working_.builds[build]->name() : "the CPU");
    }
    names.resize(std::min<std::size_t>(names.size(), 4));
    const auto [inputs, place] = where(late->point);
    left_out_.push_back(fmt::format(
        "{} gave no result in time at {}, so not every input was compared{}", join(names, ", "),
        inputs, report_.searched ? "; --range can keep the search from such inputs" : ""));
    report_.notes.push_back(
        {"undecided",
         left_out_.back() + ". A loop may only be slow there, so that is no difference.", place});
  }
  for (const AuditedTarget& target : report_.targets) {
    if (target.uncertain.value_or(0) != 0 && target.differing == 0 && !working_.tolerance) {
      leave_out(fmt::format("{} is a model, and cannot be sure of {}; ask a real GPU",
                            target.target, counted(*target.uncertain, "result")));
    }
  }
  if (search.has_only_trivial_results) {
    leave_out(
        "Nearly every input gave only NaN, infinity or 0, which any build would; give a --range, "
        "or real --inputs");
  }
  const auto& spec = search.comparisons[0].spec;
  if (spec && spec->cases == 0 && search.comparisons[0].cases != 0) {
    left_out_.emplace_back("--spec has no value at any input that was tried");
  }
}

void Coverage::forbid_a_pass_with_gaps(bool is_of_suite) {
  if (left_out_.empty() && std::ranges::any_of(report_.targets, &AuditedTarget::timeouts)) {
    left_out_.emplace_back("some inputs gave no result on any of the targets");
  }
  if (!is_of_suite && !interrupted() && findings_in(record_, report_).empty()) {
    for (const auto& text : left_out_) {
      record_.not_done.push_back(function_.name + ": " + text);
    }
  }
}

}  // namespace ulpscope::audit

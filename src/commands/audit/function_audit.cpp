#include "src/commands/audit/function_audit.h"

#include <algorithm>

#include "src/commands/audit/builds/target_source.h"
#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/causes/fixes.h"
#include "src/commands/audit/causes/witness.h"
#include "src/commands/audit/coverage.h"
#include "src/commands/audit/flag_study.h"
#include "src/commands/audit/function_notes.h"
#include "src/commands/audit/left_out.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/audit/repeatability.h"
#include "src/commands/audit/reproducer.h"
#include "src/commands/audit/spec_verdict.h"
#include "src/commands/audit/stand_ins.h"
#include "src/targets/environment.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

constexpr std::uint64_t usual_cases = 1 << 20;
constexpr std::uint64_t usual_study_cases = 1 << 17;
constexpr double usual_seconds = 5;
constexpr std::uint64_t most_long_cases = 1 << 13;  // In the second search, if arrays grow.

using Integers = FunctionSurvey::Integers;

class FunctionAudit {
 public:
  FunctionAudit(const FunctionJob& job, Record& record, Progress& progress, Integers integers)
      : job_(job),
        integers_(integers),
        record_(record),
        progress_(progress),
        function_(job.source.prepare(job.targets.recipes, job.options.threads)),
        plan_{job.options.request.cases.value_or(job.options.request.study ? usual_study_cases
                                                                           : usual_cases),
              job.options.request.seconds.value_or(job.options.request.cases ? 1e9 : usual_seconds),
              job.request.max_ulp, job.options.seed, job.options.threads} {
    function_.name = job.source.name;
    report_.name = function_.name;
    report_.file = job.request.file.value_or("");
    report_.max_ulp = plan_.tolerance;
    report_.searched = function_.given.empty();
  }

  bool chose_integers() const {
    return report_.searched && function_.why_not_on_cpu.empty() &&
           std::ranges::any_of(function_.domain.inputs, &Input::is_free_integer);
  }

  void run() {
    survey();
    if (integers_ == Integers::large &&
        std::ranges::any_of(function_.domain.inputs, &Input::is_length)) {
      plan_.cases = std::min(plan_.cases, most_long_cases);
    }
    add_notes(function_, report_);
    const BuildSet& build_set = builds_.emplace(job_, function_, record_, progress_).working();
    Coverage coverage(*builds_, report_, record_);
    if (const auto note = note_on_stand_ins(build_set)) {
      report_.notes.push_back(*note);
    }
    require_repeatable(function_, *build_set.builds.front());
    const auto builds =
        std::span(build_set.builds)
            .first(job_.options.request.study ? build_set.compared : build_set.builds.size());
    const SearchResult search = report_.searched
                                    ? search_for_differences(function_, builds, plan_, progress_)
                                    : compare_given_points(function_, builds, plan_);
    if (job_.options.request.study) {
      report_.study = study_flags(function_, builds, search, plan_, progress_);
      for (const Build* build : builds_->failed()) {
        report_.study->builds.push_back({summary_of(*build, {}), {}, false, {}});
      }
      coverage.require_cases(
          report_.study->builds.empty() || report_.study->builds[0].comparison.cases != 0, {});
      coverage.note_what_was_left_out(search);
      record_.functions.push_back(report_);
      coverage.forbid_a_pass_with_gaps(job_.is_of_suite);
      return;
    }
    coverage.summarise(search);
    coverage.note_what_was_left_out(search);
    record_.functions.push_back(report_);
    progress_.begin("explaining " + function_.name, 3);
    const auto mismatches = diagnose_mismatches(build_set, search, plan_.threads);
    progress_.advance();
    add_witnesses(build_set, report_.searched
                                 ? witness_each_cause(build_set, search, mismatches, plan_.threads)
                                 : witness_given_points(build_set));
    add_spec_witnesses(build_set, search);
    coverage.forbid_a_pass_with_gaps(job_.is_of_suite);
    progress_.advance();
    std::ranges::move(find_fixes(build_set, search, mismatches, plan_),
                      std::back_inserter(record_.fixes));
  }

 private:
  void survey() {
    progress_.begin("trying out " + function_.name, 1);
    FunctionSurvey trials(function_, job_.targets.recipes, plan_.threads, integers_);
    complete_function(function_, job_.request, job_.targets.recipes);
    follow_macros_of(function_, job_.targets.recipes.front());
    report_.parameters = parameters_of(function_);
    auto notes = describe_left_out(function_, trials.finish(plan_.seed),
                                   job_.request.ignore_lines.value_or(""));
    if (const auto note = passed_over_note(function_, job_.source)) {
      notes.push_back(*note);
    }
    if (!notes.empty()) {
      report_.left_out = std::move(notes);
    }
  }

  void add_spec_witnesses(const BuildSet& build_set, const SearchResult& search) {
    std::vector<std::pair<Words, AuditWitness>> witnesses;
    for (const Words& point :
         report_.searched ? points_beyond_spec(build_set, search) : std::vector<Words>{}) {
      witnesses.emplace_back(point, witness_at(build_set, point));
    }
    add_witnesses(build_set, std::move(witnesses));
  }

  std::vector<std::pair<Words, AuditWitness>> witness_given_points(
      const BuildSet& build_set) const {
    std::vector<std::pair<Words, AuditWitness>> witnesses(function_.points.size());
    progress_.begin("judging " + function_.name, witnesses.size());
    run_in_parallel(witnesses.size(), plan_.threads, [&](std::size_t index) {
      witnesses[index] = {function_.points[index], witness_at(build_set, function_.points[index])};
      progress_.advance();
    });
    std::erase_if(witnesses, [](const auto& one) { return one.second.results.empty(); });
    return witnesses;
  }

  void add_witnesses(const BuildSet& build_set,
                     std::vector<std::pair<Words, AuditWitness>> witnesses) {
    for (auto& [point, witness] : witnesses) {
      mark_beyond_spec(build_set, witness);
      for (const Build* build : builds_->failed()) {
        auto& result = witness.results.emplace_back();
        result.target = build->name();
        result.origin = name_of(build->description().origin);
        result.failure = build->failure();
      }
      witness.replay = replay_command(job_.request, record_.request.config, job_.source.selector,
                                      {{"--at", {inputs_text(report_, witness, ",")}}});
      record_.witnesses.push_back(witness);
    }
    std::erase_if(witnesses, [](const auto& one) { return !one.second.differs; });
    if (!job_.options.reproducer.empty() && record_.reproducer.empty() && !witnesses.empty()) {
      record_.reproducer = reproducer_for(
          build_set, witnesses, std::filesystem::path(job_.options.reproducer).filename());
    }
  }

  const FunctionJob& job_;
  Integers integers_;
  Record& record_;
  Progress& progress_;
  AuditedFunction function_;
  AuditPlan plan_;
  FunctionReport report_;
  std::optional<FunctionBuilds> builds_;
};

/// How many groups of equal results a study found, or else how many findings there are.
std::size_t differences_in(const Record& record) {
  const FunctionReport& report = record.functions.back();
  return report.study ? report.study->groups : findings_in(record, report).size();
}

/// Empty if the function cannot be run with larger integers.
std::optional<Record> with_large_integers(const FunctionJob& job, Record record,
                                          Progress& progress) {
  try {
    FunctionAudit(job, record, progress, Integers::large).run();
    return record;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void audit_function(const FunctionJob& job, Record& record, Progress& progress) {
  const Record before = record;
  FunctionAudit usual(job, record, progress, Integers::usual);
  usual.run();
  // Large integers hide the small ones, so they get a search of their own.
  const auto found = differences_in(record);
  if (!usual.chose_integers() || interrupted() || (found != 0 && !job.options.request.study)) {
    return;
  }
  const auto larger = with_large_integers(job, before, progress);
  if (larger && differences_in(*larger) > found) {
    record = *larger;
  } else if (larger && !interrupted()) {
    add_second_search(larger->functions.back(), record.functions.back());
  }
}

}  // namespace ulpscope::audit

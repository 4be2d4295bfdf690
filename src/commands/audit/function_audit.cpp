#include "src/commands/audit/function_audit.h"

#include <algorithm>

#include "device/kernel_source.h"
#include "src/commands/audit/builds/target_source.h"
#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/causes/fixes.h"
#include "src/commands/audit/causes/witness.h"
#include "src/commands/audit/flag_study.h"
#include "src/commands/audit/function_notes.h"
#include "src/commands/audit/left_out.h"
#include "src/commands/audit/record/audit_words.h"
#include "src/commands/audit/repeatability.h"
#include "src/commands/audit/reproducer.h"
#include "src/commands/audit/spec_verdict.h"
#include "src/commands/audit/stand_ins.h"
#include "src/commands/common/skipped.h"
#include "src/output/phrases.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::uint64_t usual_cases = 1 << 20;
constexpr std::uint64_t usual_study_cases = 1 << 17;
constexpr double usual_seconds = 5;
constexpr std::uint64_t most_long_cases = 1 << 13;  // In the second search, if arrays grow.

using Integers = FunctionSurvey::Integers;

class FunctionAudit {
 public:
  FunctionAudit(const FunctionJob& job, AuditRecord& record, Progress& progress, Integers integers)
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
    const BuildSet build_set = compile();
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
      for (const Build* build : failed_) {
        report_.study->builds.push_back({summary_of(*build, {}), {}, false, {}});
      }
      require_cases(report_.study->builds.empty() || report_.study->builds[0].comparison.cases != 0,
                    {});
      note_what_was_left_out(build_set, search);
      record_.functions.push_back(report_);
      forbid_a_pass_that_hides_them();
      return;
    }
    summarise(build_set, search);
    note_what_was_left_out(build_set, search);
    record_.functions.push_back(report_);
    progress_.begin("explaining " + function_.name, 3);
    const auto mismatches = diagnose_mismatches(build_set, search, plan_.threads);
    progress_.advance();
    add_witnesses(build_set, report_.searched
                                 ? witness_each_cause(build_set, search, mismatches, plan_.threads)
                                 : witness_given_points(build_set));
    add_spec_witnesses(build_set, search);
    forbid_a_pass_that_hides_them();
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
    if (auto notes = describe_left_out(function_, job_.source, trials.finish(plan_.seed),
                                       job_.request.ignore_lines.value_or(""));
        !notes.empty()) {
      report_.left_out = std::move(notes);
    }
    for (const auto& reason : reasons_against_a_pass(report_)) {
      left_out_.push_back("not all of it was compared. " + reason.substr(0, reason.rfind(". ")));
    }
  }

  BuildSet compile() {
    auto recipes = job_.targets.recipes;
    if (job_.targets.loop_detector) {
      recipes.push_back(*job_.targets.loop_detector);
    }
    builds_.resize(recipes.size());
    progress_.begin("building " + function_.name, recipes.size());
    // A GPU's compiler is the slowest, and is usually named last.
    run_in_parallel(recipes.size(), plan_.threads, [&](std::size_t turn) {
      const auto index = recipes.size() - 1 - turn;
      builds_[index] = std::make_unique<Build>(function_, recipes[index]);
      progress_.advance();
    });
    throw_if_interrupted();
    BuildSet build_set{function_, {}, 0, {}, plan_.tolerance};
    for (const auto& build : std::span(builds_).first(job_.targets.recipes.size())) {
      const bool is_named = !job_.request.targets.empty();
      // A target that nobody named, and that cannot compile the code, shows no difference.
      if (build->is_unfit() || (build->is_open() && !build->failure().empty() && !is_named &&
                                !job_.options.request.study)) {
        // Whoever audits CUDA code means the GPU, with or without -t.
        skip(*build, is_named || is_written_for_cuda(*function_.for_cpu) ||
                         (build->recipe().is_cpu() && !build->is_unfit()));
      } else if (build->is_open()) {
        (build->failure().empty() ? build_set.builds : failed_).push_back(build.get());
        add_target(record_.environment, *build);
      } else {
        skip(*build, !job_.options.request.study && is_named);
      }
    }
    if (build_set.builds.size() < (failed_.empty() ? 2 : 1)) {
      const auto first = std::ranges::find_if(
          builds_, [](const auto& build) { return !build->failure().empty(); });
      throw first == builds_.end() ? Error("there is only one build")
                                   : Error("{}: {}", (*first)->name(), (*first)->failure());
    }
    build_set.compared = build_set.builds.size();
    if (job_.targets.loop_detector && builds_.back()->failure().empty()) {
      build_set.builds.push_back(builds_.back().get());
    }
    for (Build* build : build_set.builds) {
      const bool has_own_source =
          function_.program && build->recipe().macros() != job_.targets.recipes.front().macros();
      build_set.variants.push_back(has_own_source && !job_.options.request.study
                                       ? find_source_variant(function_, *build)
                                       : SourceVariant{});
    }
    return build_set;
  }

  void skip(const Build& build, bool is_shortfall) {
    const Skipped skipped{build.name(), build.failure()};
    if (add_once(record_.skipped, skipped) && is_shortfall) {
      record_.not_done.push_back(shortfall_of(skipped));
    }
  }

  void require_cases(bool has_cases, const std::optional<Words>& unfinished) const {
    if (has_cases || interrupted()) {
      return;
    }
    if (!unfinished) {
      const auto failed = std::ranges::find_if(
          builds_, [](const auto& build) { return !build->failure().empty(); });
      throw failed != builds_.end()
          ? Error("{}: {}", (*failed)->name(), (*failed)->failure())
          : Error("no input was found that meets its precondition and gives a result");
    }
    throw Error("no input gave a result. {}", unfinished_note(*unfinished).text);
  }

  AuditNote unfinished_note(WordSpan point) const {
    Build& first =
        **std::ranges::find_if(builds_, [](const auto& build) { return build->recipe().is_cpu(); });
    const auto answers = first.run(only(point), full_patience / 10);
    AuditWitness witness;
    witness.inputs = inputs_at(function_.domain, point);
    const auto stop = function_.program ? function_.replay(point).run.stop : std::nullopt;
    const auto place = stop ? place_of(function_, stop->site) : std::nullopt;
    return {"unfinished",
            fmt::format("It {} at {}{}; --range can keep the search from such inputs.",
                        answers.crashed(0) ? answers.failure(0)
                                           : "was given up, as if in a loop that does not end,",
                        inputs_text(report_, witness),
                        place ? fmt::format(", near line {}", place->line) : ""),
            place};
  }

  void summarise(const BuildSet& build_set, const SearchResult& search) {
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
    const auto compared = std::span(build_set.builds).first(build_set.compared);
    if (const auto cpu = std::ranges::find_if(compared, is_cpu);
        !has_mismatches && cpu != compared.end() &&
        std::ranges::none_of(build_set.builds, runs_on_cpu)) {
      throw Error("{}: {}", (*cpu)->name(), (*cpu)->failure());
    }
    for (std::size_t index = 0; index < build_set.compared; ++index) {
      const Build& build = *build_set.builds[index];
      if (build.is_unfit()) {
        skip(build, true);
      } else {
        report_.targets.push_back(summary_of(build, search.comparisons[index]));
      }
    }
    for (const Build* build : failed_) {
      report_.targets.push_back(summary_of(*build, {}));
    }
    const bool has_compared = std::ranges::count_if(report_.targets, [](const AuditedTarget& one) {
                                return one.cases != 0 || one.failure;
                              }) > 1;
    if (!has_compared && !has_mismatches && !interrupted()) {
      record_.not_done.push_back(function_.name + ": no input gave a result on two targets");
    }
  }

  void leave_out(const std::string& what) {
    left_out_.push_back(what);
    (report_.left_out ? *report_.left_out : report_.left_out.emplace())
        .push_back({"not-compared", what + ".", {}});
  }

  void note_what_was_left_out(const BuildSet& build_set, const SearchResult& search) {
    if (search.unfinished) {
      report_.notes.push_back(unfinished_note(*search.unfinished));
    }
    if (const auto& late = search.undecided) {
      std::vector<std::string> names;
      for (const auto build : late->builds) {
        names.push_back(build < build_set.compared ? build_set.builds[build]->name() : "the CPU");
      }
      names.resize(std::min<std::size_t>(names.size(), 4));
      AuditWitness witness;
      witness.inputs = inputs_at(function_.domain, late->point);
      const auto stop = function_.program ? function_.replay(late->point).run.stop : std::nullopt;
      const auto place = stop ? place_of(function_, stop->site) : std::nullopt;
      left_out_.push_back(fmt::format(
          "{} gave no result in time at {}{}, so not every input was compared{}", join(names, ", "),
          inputs_text(report_, witness), place ? fmt::format(", near line {}", place->line) : "",
          report_.searched ? "; --range can keep the search from such inputs" : ""));
      report_.notes.push_back(
          {"undecided",
           left_out_.back() + ". A loop may only be slow there, so that is no difference.", place});
    }
    for (const AuditedTarget& target : report_.targets) {
      if (target.uncertain.value_or(0) != 0 && target.differing == 0 && !plan_.tolerance) {
        leave_out(fmt::format("{} is a model, and cannot be sure of {}; ask a real GPU",
                              target.target, counted(*target.uncertain, "result")));
      }
    }
    if (search.has_only_blanks) {
      leave_out(
          "Nearly every input gave only NaN, infinity or 0, which any build would; give a --range, "
          "or real --inputs");
    }
    const auto& spec = search.comparisons[0].spec;
    if (spec && spec->cases == 0 && search.comparisons[0].cases != 0) {
      left_out_.emplace_back("--spec has no value at any input that was tried");
    }
  }

  /// A finding stands, whatever else was left out. In a suite of benchmarks, the verdict says so.
  void forbid_a_pass_that_hides_them() {
    if (left_out_.empty() && std::ranges::any_of(report_.targets, &AuditedTarget::timeouts)) {
      left_out_.emplace_back("some inputs gave no result on any of the targets");
    }
    if (!job_.is_of_suite && !interrupted() && findings_in(record_, report_).empty()) {
      for (const auto& text : left_out_) {
        record_.not_done.push_back(function_.name + ": " + text);
      }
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
      for (const Build* build : failed_) {
        witness.results.push_back({build->name(),
                                   std::string(name_of(build->description().origin)),
                                   {},
                                   {},
                                   build->failure(),
                                   {},
                                   {},
                                   {}});
      }
      witness.replay = replay_command(job_.request, record_.request.config, job_.source.selector,
                                      report_, witness);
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
  AuditRecord& record_;
  Progress& progress_;
  AuditedFunction function_;
  AuditPlan plan_;
  FunctionReport report_;
  std::vector<std::unique_ptr<Build>> builds_;
  std::vector<std::string> left_out_;  // What was asked for and not compared.
  std::vector<Build*> failed_;         // Those that opened and did not compile.
};

/// How many groups of equal results a study found, or else how many findings there are.
std::size_t differences_in(const AuditRecord& record) {
  const FunctionReport& report = record.functions.back();
  return report.study ? report.study->groups : findings_in(record, report).size();
}

/// Empty if the function cannot be run with larger integers.
std::optional<AuditRecord> with_large_integers(const FunctionJob& job, AuditRecord record,
                                               Progress& progress) {
  try {
    FunctionAudit(job, record, progress, Integers::large).run();
    return record;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void audit_function(const FunctionJob& job, AuditRecord& record, Progress& progress) {
  const AuditRecord before = record;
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

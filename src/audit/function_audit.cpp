#include "src/audit/function_audit.h"

#include <algorithm>

#include "src/audit/causes/describing.h"
#include "src/audit/causes/fixes.h"
#include "src/audit/causes/witness.h"
#include "src/audit/flag_study.h"
#include "src/audit/function_notes.h"
#include "src/audit/record/audit_words.h"
#include "src/audit/reproducer.h"
#include "src/audit/search/drawing.h"
#include "src/record/skipped.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace ulpscope {
namespace {

constexpr std::uint64_t usual_cases = 1 << 20;
constexpr std::uint64_t usual_study_cases = 1 << 17;
constexpr double usual_seconds = 5;

class FunctionAudit {
 public:
  FunctionAudit(const FunctionJob& job, AuditOutcome& outcome, Progress& progress)
      : job_(job),
        outcome_(outcome),
        progress_(progress),
        function_(job.source.prepare(job.targets.some_cpu().compiler,
                                     job.targets.recipes.front().macros())),
        plan_{job.options.request.cases.value_or(job.options.request.study ? usual_study_cases
                                                                           : usual_cases),
              job.options.request.seconds.value_or(job.options.request.cases ? 1e9 : usual_seconds),
              job.request.max_ulp, job.options.seed, job.options.threads} {
    function_.name = job.source.name;
    report_.name = function_.name;
    report_.file = job.request.file.value_or("");
    report_.max_ulp = plan_.tolerance;
    report_.searched = function_.points.empty();
    report_.parameters = parameters_of(function_);
  }

  void run() {
    add_notes(function_, report_);
    const BuildLineup lineup = compile();
    check_repeatable(*lineup.builds.front());
    if (job_.options.request.study) {
      report_.study =
          study_flags(function_, std::span(lineup.builds).first(lineup.compared), plan_, progress_);
      for (const Build* build : failed_) {
        report_.study->builds.push_back({summary_of(*build, {}), {}, false, {}});
      }
      require_cases(report_.study->builds.empty() || report_.study->builds[0].comparison.cases != 0,
                    {});
      outcome_.record.functions.push_back(report_);
      return;
    }
    const SearchResult search =
        report_.searched ? search_for_differences(function_, lineup.builds, plan_, progress_)
                         : compare_given_points(function_, lineup.builds, plan_);
    summarise(lineup, search);
    outcome_.record.functions.push_back(report_);
    progress_.begin("explaining " + function_.name, 3);
    const auto leads = diagnose_leads(lineup, search, plan_.threads);
    progress_.advance();
    add_witnesses(lineup, report_.searched
                              ? witness_each_cause(lineup, search, leads, plan_.threads)
                              : witness_given_points(lineup));
    progress_.advance();
    std::ranges::move(find_fixes(lineup, search, leads, plan_),
                      std::back_inserter(outcome_.record.fixes));
  }

 private:
  BuildLineup compile() {
    auto recipes = job_.targets.recipes;
    if (job_.targets.scout) {
      recipes.push_back(*job_.targets.scout);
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
    BuildLineup lineup{function_, {}, 0, {}, plan_.tolerance};
    for (const auto& build : std::span(builds_).first(job_.targets.recipes.size())) {
      if (build->is_open()) {
        (build->failure().empty() ? lineup.builds : failed_).push_back(build.get());
        add_to_environment(*build);
      } else {
        skip(*build, !job_.options.request.study && !job_.request.targets.empty());
      }
    }
    if (lineup.builds.size() < (failed_.empty() ? 2 : 1)) {
      const auto first = std::ranges::find_if(
          builds_, [](const auto& build) { return !build->failure().empty(); });
      throw first == builds_.end() ? Error("there is only one build")
                                   : Error("{}: {}", (*first)->name(), (*first)->failure());
    }
    lineup.compared = lineup.builds.size();
    if (job_.targets.scout && builds_.back()->failure().empty()) {
      lineup.builds.push_back(builds_.back().get());
    }
    for (Build* build : lineup.builds) {
      const bool has_own_source =
          function_.program && build->recipe().macros() != job_.targets.recipes.front().macros();
      lineup.variants.push_back(has_own_source && !job_.options.request.study
                                    ? find_source_variant(function_, *build)
                                    : SourceVariant{});
    }
    return lineup;
  }

  void check_repeatable(Build& build) {
    constexpr double patience = 0.01;
    const auto points = report_.searched ? draw_points(function_.domain, Style::ordinary, 1, 0, 8)
                                         : only(function_.points.front());
    const auto gaps = build.recipe().is_cpu()
                          ? Pair{function_, {&build, &build}}.gaps(points, patience)
                          : std::vector<Gap>{};
    if (std::ranges::any_of(gaps,
                            [](const Gap& gap) { return gap && gap.kind != Gap::Kind::ending; })) {
      report_.notes.push_back(
          {"not-repeatable",
           "One build gave two results for the same input. The function keeps state or reads "
           "memory that is not set, so differences between targets mean little.",
           {}});
    }
  }

  void skip(const Build& build, bool is_shortfall) {
    const Skipped skipped{build.name(), build.failure()};
    if (add_once(outcome_.record.skipped, skipped) && is_shortfall) {
      outcome_.shortfalls.push_back(shortfall_of(skipped));
    }
  }

  void add_to_environment(const Build& build) {
    add_target(outcome_.record.environment, build.name(), build.description(), build.traits(),
               build.vector_math());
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

  void summarise(const BuildLineup& lineup, const SearchResult& search) {
    const bool has_leads = std::ranges::any_of(
        search.comparisons, [](const BuildTally& one) { return !one.leads.empty(); });
    require_cases(
        search.comparisons[0].cases != 0 || has_leads || (!report_.searched && search.unfinished),
        search.unfinished);
    for (std::size_t index = 0; index < lineup.compared; ++index) {
      const Build& build = *lineup.builds[index];
      // What stops a model is a limit of ours, and no result of the GPU that it stands for.
      if (build.description().origin == Origin::modelled && !build.failure().empty()) {
        skip(build, !job_.request.targets.empty());
      } else {
        report_.targets.push_back(summary_of(build, search.comparisons[index]));
      }
    }
    for (const Build* build : failed_) {
      report_.targets.push_back(summary_of(*build, {}));
    }
    if (search.unfinished && report_.searched) {
      report_.notes.push_back(unfinished_note(*search.unfinished));
    }
    const bool has_compared = std::ranges::count_if(report_.targets, [](const AuditedTarget& one) {
                                return one.cases != 0 || one.failure;
                              }) > 1;
    if (!has_compared && !has_leads && !interrupted()) {
      outcome_.shortfalls.push_back(function_.name + ": no input gave a result on two targets");
    }
  }

  std::vector<std::pair<Words, AuditWitness>> witness_given_points(
      const BuildLineup& lineup) const {
    std::vector<std::pair<Words, AuditWitness>> witnesses(function_.points.size());
    progress_.begin("judging " + function_.name, witnesses.size());
    run_in_parallel(witnesses.size(), plan_.threads, [&](std::size_t index) {
      witnesses[index] = {function_.points[index], witness_at(lineup, function_.points[index])};
      progress_.advance();
    });
    std::erase_if(witnesses, [](const auto& one) { return one.second.results.empty(); });
    return witnesses;
  }

  void add_witnesses(const BuildLineup& lineup,
                     std::vector<std::pair<Words, AuditWitness>> witnesses) {
    for (auto& [point, witness] : witnesses) {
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
      witness.replay = replay_command(job_.request, outcome_.record.request.config,
                                      job_.source.selector, report_, witness);
      outcome_.record.witnesses.push_back(witness);
    }
    std::erase_if(witnesses, [](const auto& one) { return !one.second.differs; });
    if (!job_.options.reproducer.empty() && outcome_.reproducer.empty() && !witnesses.empty()) {
      outcome_.reproducer = reproducer_for(
          lineup, witnesses, std::filesystem::path(job_.options.reproducer).filename());
    }
  }

  const FunctionJob& job_;
  AuditOutcome& outcome_;
  Progress& progress_;
  AuditedFunction function_;
  AuditPlan plan_;
  FunctionReport report_;
  std::vector<std::unique_ptr<Build>> builds_;
  std::vector<Build*> failed_;  // Those that opened and did not compile.
};

}  // namespace

void audit_function(const FunctionJob& job, AuditOutcome& outcome, Progress& progress) {
  FunctionAudit(job, outcome, progress).run();
}

}  // namespace ulpscope

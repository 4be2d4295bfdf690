#include "src/commands/audit/routine/routine_audit.h"

#include <algorithm>

#include "device/cuda/file_compiler.h"
#include "device/kernel_source.h"
#include "src/commands/audit/builds/same_math_change.h"
#include "src/commands/audit/routine/fresh_launches.h"
#include "src/commands/audit/routine/launch_causes.h"
#include "src/commands/audit/routine/launch_witness.h"
#include "src/commands/audit/routine/lost_numbers.h"
#include "src/commands/audit/routine/routine_words.h"
#include "src/output/phrases.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_candidates = 12;  // Outputs of one launch whose causes are sought.
constexpr std::uint64_t most_fresh_cases = 200;

std::vector<CauseExplanation> new_causes(const AuditWitness& witness,
                                         const std::vector<CauseExplanation>& shown) {
  auto news = witness.explanations;
  std::erase_if(news, [&](const CauseExplanation& one) {
    return std::ranges::any_of(shown, [&](const CauseExplanation& old) {
      return old.kind == one.kind && old.call == one.call;
    });
  });
  return news;
}

class RoutineAudit {
 public:
  RoutineAudit(const FunctionJob& job, Record& record, Progress& progress)
      : record_(record),
        progress_(progress),
        setting_(job, record, progress),
        examination_(setting_, planned()) {
    report_.name = job.source.name;
    report_.file = *job.request.file;
    report_.max_ulp = job.request.max_ulp;
    report_.searched = setting_.wishes.given.empty();
    report_.parameters = routine_parameters(setting_, examination_.first);
    report_.routine.emplace();
  }

  bool may_do_better_without_cuda() const {
    const auto& fault = examination_.first.fault;
    return fault && fault->facts && fault->facts->kind == ptx::ThreadFault::Kind::beyond_model &&
           !setting_.reading(fault->version).is_read_by_gcc &&
           !is_cuda_file(setting_.reading(fault->version).code.for_gpu.file);
  }

  void run() {
    bool is_complete = false;
    try {
      examination_.run(progress_);
      summarise();
      is_complete = true;
      conclude();
    } catch (const Interrupted&) {
      if (!is_complete) {
        summarise();
      }
      if (!report_.verdict) {
        give_none("the audit was interrupted");
      }
      record_.functions.push_back(report_);
      throw;
    }
    record_.functions.push_back(report_);
    if (findings_in(record_, report_).empty()) {
      auto reasons = report_.verdict == "undecided" ? std::vector{routine().summary}
                                                    : reasons_against_a_pass(report_);
      for (const auto& reason : reasons) {
        record_.not_done.push_back(report_.name + ": " + reason);
      }
    }
  }

 private:
  RoutineReport& routine() { return *report_.routine; }

  LaunchPlan planned() {
    progress_.begin("trying out " + setting_.job.source.name, 1);
    return plan_launches(setting_);
  }

  void give(const char* verdict, std::string summary) {
    report_.verdict = verdict;
    routine().summary = std::move(summary);
  }

  void give_none(const std::string& reason) {
    give("undecided", fmt::format("there is no verdict on {}: {}", report_.name, reason));
  }

  void summarise() {
    const Trial& first = examination_.first;
    routine().covered = covered_text(setting_, examination_);
    routine().compiler =
        setting_.sides.versions.back()->is_read_by_gcc ? "GCC" : cuda_files::compiler_name();
    if (setting_.has_kernel()) {
      routine().grid = dimensions_text(first.shape.grid);
      routine().block = dimensions_text(first.shape.block);
      routine().shared_bytes = first.shape.shared_bytes;
    }
    routine().judged_cases = examination_.judged_cases;
    routine().judged_values = examination_.judged_values;
    routine().sampled = examination_.is_sampled;
    for (std::size_t number = 0; number < setting_.sides.all.size(); ++number) {
      const Side& side = setting_.sides.all[number];
      AuditedTarget& target = report_.targets.emplace_back(examination_.tallies[number].target);
      target.target = side.build->name();
      target.origin = name_of(side.build->description().origin);
      target.function = side.function;
      routine().comparisons.emplace_back(examination_.tallies[number].outputs).label = side.label();
    }
    report_.notes = routine_notes(setting_, examination_);
    auto left_out = unpaired_notes(setting_, first);
    if (!examination_.last && examination_.judged_cases != 0) {
      std::ranges::move(examination_.coverage.notes(), std::back_inserter(left_out));
    }
    report_.left_out = left_out.empty() ? std::nullopt : std::optional(left_out);
  }

  std::string with_sizes() const {
    const auto sizes = integers_text(setting_, *examination_.last);
    constexpr std::size_t longest = 200;  // An object may have dozens of integers.
    return sizes.empty()
               ? ""
               : fmt::format("with {}, ",
                             sizes.size() > longest ? listed(split(sizes, ", "), 6) : sizes);
  }

  void add_finding(RoutineFinding finding, const std::string& sizes) {
    finding.text = as_sentence(sizes + finding.text);
    routine().findings.push_back(std::move(finding));
  }

  void conclude() {
    if (examination_.overrun) {
      add_finding(*examination_.overrun, "");
    }
    if (examination_.fault) {
      return conclude_fault(*examination_.fault);
    }
    if (examination_.difference) {
      return conclude_difference();
    }
    std::string obstacle =
        examination_.overrun ? "it goes beyond the end of an array" : examination_.obstacle;
    obstacle = obstacle.empty() ? doubt_about_zeros(setting_, examination_.first) : obstacle;
    if (examination_.differing.empty()) {
      return conclude_same(obstacle);
    }
    // One source cannot hold two formulas, whichever branch it takes.
    if (obstacle.empty() && setting_.versions() > 1 && examination_.coverage.open_branches()) {
      obstacle =
          "the exact values agree as far as they were compared, but some inputs may take a branch "
          "that none of these did";
    }
    if (const auto loss = most_telling_loss()) {
      return conclude_loss(*loss, obstacle);
    }
    if (obstacle.empty() && !examination_.losing.empty()) {
      obstacle = "one side alone gave a NaN or an infinity, and did not when it was run again";
    }
    explain_differences(obstacle.empty(), true);
    obstacle.empty() ? give("rounding", rounding_text(setting_, causes_, report_, routine()))
                     : give("undecided", fmt::format("there is a difference {}, and no verdict on "
                                                     "whether it is rounding or a bug: {}",
                                                     parties_text(setting_), obstacle));
  }

  std::optional<Loss> most_telling_loss() const {
    std::optional<Loss> extreme;
    for (const auto& [shape, draw] : examination_.losing) {
      auto loss = loss_in(setting_, shape, draw);
      if (loss && loss->inputs != Loss::Inputs::extreme) {
        return loss;
      }
      if (!extreme) {
        extreme = std::move(loss);
      }
    }
    return extreme;
  }

  void conclude_loss(const Loss& loss, const std::string& obstacle) {
    const bool is_extreme = loss.inputs == Loss::Inputs::extreme;
    const Judgement judgement(setting_, loss.trial, {loss.number.entry}, true);
    auto text = fmt::format("one side alone gave a NaN or an infinity in {} of {}",
                            with_commas(examination_.losing_cases),
                            counted(report_.targets.back().cases, "run"));
    text +=
        loss.trial.shape.choice == LaunchShape::Choice::user
            ? ""
            : ". The example has sizes that ulpscope chose, and the code may not be meant for them";
    text += is_extreme || loss.inputs == Loss::Inputs::ordinary ? range_advice(setting_, loss.trial)
                                                                : "";
    add_finding({"not-finite", text, {}, {}, {setting_.name_of(loss.number.entry)}}, "");
    explain_launch(loss.trial, loss.results, judgement, judgement.entries, true);
    explain_differences(obstacle.empty(), is_extreme);
    give(is_extreme && obstacle.empty() && examination_.overflow.empty() ? "rounding" : "undecided",
         loss_text(setting_, loss, judgement, obstacle));
  }

  void conclude_fault(const RoutineFinding& fault) {
    if (!examination_.doubt.empty() || fault.kind == "beyond-model") {
      return give_none(with_sizes() + fault.text +
                       (fault.kind == "beyond-model" ? "" : ". But " + examination_.doubt));
    }
    add_finding(fault, with_sizes());
    give(fault.kind == "data-race" ? "data-race" : "undecided",
         fault_text(setting_, *examination_.last, fault));
  }

  void conclude_difference() {
    const FormulaDifference& difference = *examination_.difference;
    RoutineFinding finding = formula_finding(setting_, *examination_.last, difference);
    if (!examination_.doubt.empty()) {
      give_none(fmt::format("{}the exact values of {} differ. But {}", with_sizes(),
                            listed(finding.elements, 3), examination_.doubt));
      report_.notes.push_back({"formula", finding.text, {}});
    } else {
      const auto side = std::ranges::find(setting_.sides.all, difference.version, &Side::version);
      give("different-formula",
           fmt::format("the difference {} is not rounding: {}{} compute different values for {}, "
                       "even in exact arithmetic",
                       parties_text(setting_), with_sizes(),
                       setting_.sides.has_rival
                           ? "they"
                           : setting_.sides.all[0].label() + " and " + side->label(),
                       finding.elements.size() <= 3 ? listed(finding.elements)
                                                    : finding.elements[0] + " and others"));
      routine().summary += examination_.overrun ? ". It also goes beyond the end of an array" : "";
      routine().findings.push_back(std::move(finding));
    }
    progress_.begin("simplifying the input of " + report_.name, 1);
    const auto [trial, entry] = simplest_difference(
        setting_, std::move(*examination_.last), difference,
        examination_.doubt.empty() ? examination_.free_integers : std::set<std::size_t>{});
    auto witness =
        launch_witness(setting_, report_, record_.request.config, trial,
                       measure(setting_, trial.data), Judgement(setting_, trial, {entry}, true), 0);
    if (witness.results.front().exact == witness.results.back().exact) {
      witness.notes.push_back({"tiny",
                               "The two exact values differ by too little to show in " +
                                   witness.format + " at this input.",
                               {}});
    }
    witness.is_finding = examination_.doubt.empty() || witness.differs;
    for (const Side& side : setting_.sides.all) {
      if (!setting_.sides.has_rival && side.version == difference.version) {
        add_once(
            witness.causes,
            witness.explanations.emplace_back(source_difference_of(setting_.sides, side)).kind);
      }
    }
    record_.witnesses.push_back(std::move(witness));
  }

  bool hangs_on_order(std::size_t version) const {
    const routine::Reading& reading = setting_.reading(version);
    routine::LaunchData data = examination_.first.data[version];
    const routine::PreparedLaunch prepared(reading.interface, data);
    return ptx::depends_on_order(reading.plain.program()) &&
           !reading.plain.run(prepared.launch).uncertain_bytes.empty();
  }

  void conclude_same(std::string obstacle) {
    for (const AuditedTarget& target : report_.targets) {
      if (target.uncertain && obstacle.empty()) {
        obstacle = fmt::format(
            "the model of {} cannot predict some of them, which hang on the order of the threads "
            "or on a choice of the assembler",
            target.target);
      }
    }
    for (const Side& side : setting_.sides.all) {
      if (obstacle.empty() && !side.build->recipe().is_cpu() && hangs_on_order(side.version)) {
        obstacle = fmt::format(
            "the results of {} depend on the order in which its threads come to an atomic "
            "operation, and another run may have another",
            side.label());
      }
    }
    if (!obstacle.empty()) {
      return give("undecided", fmt::format("no result differed, but there is no verdict on {}: {}",
                                           report_.name, obstacle));
    }
    give("same-bits",
         fmt::format("no difference was found {}: every bit is the same, in {} of {}",
                     parties_text(setting_), counted(routine().comparisons.back().values, "output"),
                     counted(report_.targets.back().cases, "run")));
    if (!report_.searched) {
      const Trial& first = examination_.first;
      const Judgement judgement(setting_, first, {outputs_of(setting_, first).front()}, true);
      record_.witnesses.push_back(launch_witness(setting_, report_, record_.request.config, first,
                                                 measure(setting_, first.data), judgement, 0));
    }
  }

  /// The largest differences, and others from all over the outputs.
  std::vector<Entry> candidates_in(const Trial& trial, const Results& results) const {
    std::vector<SideTally> tallies(results.size());
    auto chosen = compare_results(setting_, trial.shape, trial.draw, results, 0, tallies).largest;
    for (std::size_t side = 1; side < results.size(); ++side) {
      const std::uint64_t step =
          tallies[side].outputs.differing * (results.size() - 1) / (most_candidates / 2) + 1;
      std::uint64_t count = 0;
      for_each_difference(setting_, trial.shape, results[0], setting_.sides.all[side],
                          results[side], [&](const Difference& one) {
                            if (count++ % step == 0) {
                              add_once(chosen, one.entry);
                            }
                          });
    }
    // Each takes its share of the launch's arithmetic, or more.
    const std::uint64_t share =
        arithmetic_of(trial) / std::max<std::size_t>(outputs_of(setting_, trial).size(), 1);
    chosen.resize(
        std::min<std::size_t>(chosen.size(), std::max<std::uint64_t>((1 << 18) / (share + 1), 1)));
    return chosen;
  }

  /// Adds the fewest witnesses that show all the new causes, and at least one if it `is_owed`.
  /// Returns the changes of flags that matter to it.
  std::vector<FlagChange> explain_launch(const Trial& trial, const Results& results,
                                         const Judgement& judgement,
                                         const std::vector<Entry>& candidates, bool is_owed) {
    LaunchCauses causes(setting_, trial, results, judgement);
    std::vector<AuditWitness> found(judgement.entries.size());
    for (std::size_t place = 0; place < found.size(); ++place) {
      if (std::ranges::count(candidates, judgement.entries[place]) != 0) {
        causes.explain(place, found[place]);
      }
    }
    for (; !found.empty(); is_owed = false) {
      const auto best = std::ranges::max_element(found, {}, [&](const AuditWitness& one) {
        return std::pair(new_causes(one, causes_).size(), !one.causes.empty());
      });
      const auto news = new_causes(*best, causes_);
      if (news.empty() && !is_owed) {
        break;
      }
      causes_.insert(causes_.end(), news.begin(), news.end());
      AuditWitness& witness = record_.witnesses.emplace_back(
          launch_witness(setting_, report_, record_.request.config, trial, results, judgement,
                         best - found.begin()));
      witness.causes = best->causes;
      witness.explanations = best->explanations;
      std::ranges::copy(best->notes, std::back_inserter(witness.notes));
    }
    return causes.changes();
  }

  std::vector<FlagChange> explain_launch(const Trial& trial) {
    const Results results = measure(setting_, trial.data);
    const auto candidates = candidates_in(trial, results);
    return explain_launch(trial, results, Judgement(setting_, trial, candidates, true), candidates,
                          !report_.searched);
  }

  void explain_differences(bool do_formulas_agree, bool may_tolerate) {
    const auto& differing = examination_.differing;
    const std::size_t count =
        report_.searched && examination_.affordable_cases < 100 ? 1 : differing.size();
    progress_.begin("explaining " + report_.name, count + 1);
    std::vector<std::vector<FlagChange>> changes;
    for (const auto& [shape, draw] : std::span(differing).first(count)) {
      const Trial& first = examination_.first;
      if (const auto& kept = examination_.slow_first; kept && draw.number == 0) {
        changes.push_back(explain_launch(first, kept->first, kept->second,
                                         candidates_in(first, kept->first), !report_.searched));
      } else {
        changes.push_back(draw.number == 0 ? explain_launch(first)
                                           : explain_launch(try_launch(setting_, shape, draw)));
      }
      progress_.advance();
    }
    if (do_formulas_agree && (examination_.do_inputs_vary || !report_.searched)) {
      test_remedies(changes.front(), causes_, may_tolerate);
    }
  }

  void find_tolerances(FreshLaunches& fresh, std::size_t side) {
    const auto& deviations = examination_.tallies[side].deviations;
    routine().comparisons[side].tolerances = fresh.tolerances(side, deviations);
    if (routine().comparisons[side].tolerances.size() < deviations.size()) {
      report_.notes.push_back(
          {"no-tolerance",
           fmt::format("For some outputs no useful tolerance held, since the calculation magnifies "
                       "rounding on inputs like these{}.",
                       range_advice(setting_, examination_.first)),
           {}});
    }
  }

  void test_remedies(const std::vector<FlagChange>& changes, std::vector<CauseExplanation> causes,
                     bool may_tolerate) {
    FreshLaunches fresh(
        setting_, examination_.first, examination_.do_lengths_vary,
        std::clamp<std::uint64_t>(examination_.affordable_cases / 2, 2, most_fresh_cases));
    std::erase_if(causes,
                  [](const CauseExplanation& one) { return one.switched_off_by.has_value(); });
    for (std::size_t side = 1; side < setting_.sides.all.size(); ++side) {
      if (report_.targets[side].differing == 0) {
        continue;
      }
      if (may_tolerate) {
        find_tolerances(fresh, side);
      }
      auto fix = tested_fix(fresh, side, changes, causes);
      if (!fix || !fix->complete) {
        const auto wider = fix_with_same_math(fresh, side, changes, causes);
        const auto to_beat = fix ? fix->identical_after : 0;
        fix = wider && wider->identical_after > to_beat ? wider : fix;
      }
      // If no ordinary input differs, they cannot show that a flag helps.
      if (fix && fix->identical_before != fix->cases) {
        record_.fixes.push_back(*fix);
      }
    }
  }

  /// `causes` are those that `changes` leave.
  std::optional<AuditFix> tested_fix(FreshLaunches& fresh, std::size_t side,
                                     const std::vector<FlagChange>& changes,
                                     const std::vector<CauseExplanation>& causes) const {
    // Flags cannot mend two sources that are written differently.
    if (!report_.searched || (changes[0].empty() && changes[side].empty()) ||
        (!causes.empty() && setting_.sides.has_rival)) {
      return std::nullopt;
    }
    AuditFix fix = fresh.fix(side, changes);
    fix.remaining = fix.complete ? std::vector<CauseExplanation>{} : causes;
    return fix;
  }

  std::optional<AuditFix> fix_with_same_math(FreshLaunches& fresh, std::size_t side,
                                             std::vector<FlagChange> changes,
                                             std::vector<CauseExplanation> causes) const {
    const auto& sides = setting_.sides.all;
    const auto same = same_math_changes(*sides[0].build, *sides[side].build);
    const auto mended = std::erase_if(causes, [](const CauseExplanation& one) {
      return is_for_same_math(one.kind, one.call.has_value());
    });
    if (!same || mended == 0) {
      return std::nullopt;
    }
    changes[0] = combined((*same)[0], changes[0]);
    changes[side] = combined((*same)[1], changes[side]);
    try {
      return tested_fix(fresh, side, changes, causes);
    } catch (const Error&) {
      throw_if_interrupted();
      return std::nullopt;  // The source does not compile like that.
    }
  }

  Record& record_;
  Progress& progress_;
  const Setting setting_;
  Examination examination_;
  FunctionReport report_;
  std::vector<CauseExplanation> causes_;  // One of each kind that a witness shows.
};

}  // namespace

void audit_routine(const FunctionJob& job, Record& record, Progress& progress) {
  Record again = record;
  RoutineAudit usual(job, record, progress);
  if (usual.may_do_better_without_cuda()) {
    FunctionJob other = job;
    other.avoids_cuda = true;
    try {
      RoutineAudit(other, again, progress).run();
      record = std::move(again);
      return;
    } catch (const Error&) {
      throw_if_interrupted();
    }
  }
  usual.run();
}

}  // namespace ulpscope::audit

#include "src/commands/audit/routine/launch_causes.h"

#include <algorithm>
#include <ranges>

#include "device/host/folder_compiler.h"
#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/routine/calculation_causes.h"
#include "src/commands/audit/routine/findings.h"
#include "src/output/phrases.h"
#include "src/program/fortran/outline.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

constexpr std::array thread_counts{2U, 3U, 4U, 8U};

/// The macros that make one version's source differ from the first's.
std::vector<std::string> macros_of_difference(const Sides& sides, std::size_t version) {
  std::vector<std::string> names;
  for (const auto& [own, other] : {std::pair(sides.macros[0], sides.macros[version]),
                                   {sides.macros[version], sides.macros[0]}}) {
    for (const auto& option : own) {
      if (std::ranges::count(other, option) == 0) {
        add_once(names, option[1] != 'D' && option[1] != 'U'
                            ? option
                            : option.substr(2, option.find('=') - 2));
      }
    }
  }
  return names.empty() ? std::vector<std::string>{"__CUDA_ARCH__"} : names;
}

}  // namespace

CauseExplanation source_difference_of(const Sides& sides, const Side& side) {
  auto made = explanation_of(Cause::different_source);
  made.macros = macros_of_difference(sides, side.version);
  made.description += ", because of " + listed(*made.macros);
  made.targets = {side.build->name()};
  made.shown_by = {"preprocessor"};
  return made;
}

LaunchCauses::LaunchCauses(const Setting& setting, const Trial& trial, const Results& results,
                           const Judgement& judgement)
    : setting_(setting),
      trial_(trial),
      results_(results),
      judgement_(judgement),
      controls_(results.size()),
      changes_(results.size()),
      reruns_(results.size()),
      with_thread_counts_(results.size()) {
  run_in_parallel(results.size(), setting.job.options.threads,
                  [&](std::size_t side) { run_controls(side); });
  throw_if_interrupted();
}

void LaunchCauses::run_controls(std::size_t side) {
  const Side& own = setting_.sides.all[side];
  const routine::LaunchData& data = trial_.data[own.version];
  if (setting_.runs_openmp(own) ||
      (!own.build->recipe().is_cpu() &&
       ptx::depends_on_order(setting_.reading(own.version).plain.program()))) {
    const std::uint64_t count =
        std::clamp<std::uint64_t>((1U << 30) / (trial_.accesses[own.version].work + 1), 2, 32);
    for (std::uint64_t order = 1; order <= count; ++order) {
      reruns_[side].push_back(own.build->run(data, order + 1));
    }
  }
  if (setting_.runs_openmp(own) && !setting_.reading(own.version).is_kernel) {
    routine::LaunchData threaded = data;
    for (const unsigned count : thread_counts) {
      threaded.block.x = count;
      with_thread_counts_[side].push_back(own.build->run(threaded));
    }
  }
  turn_off_in_turn(own.build->switches(), [&](const FlagSwitch& one, const FlagChange& all_off) {
    try {
      RoutineBuild& control = own.build->control(all_off);
      Measured results = control.run(data);
      // One run of the threads may give the serial results by chance.
      const bool calms_threads =
          one.is_of_openmp() && std::ranges::any_of(reruns_[side], [&](const Measured& rerun) {
            return rerun.data.values != results.data.values;
          });
      if (!calms_threads &&
          results.data.values ==
              (controls_[side].empty() ? results_[side] : controls_[side].back().results)
                  .data.values) {
        return AfterControl::turn_on_again;
      }
      controls_[side].push_back({one, &control, std::move(results)});
      changes_[side] = all_off;
      return AfterControl::keep_off;
    } catch (const Error&) {
      return AfterControl::turn_on_again;  // The compiler refuses that flag, which then shows
                                           // nothing.
    }
  });
}

CauseExplanation& LaunchCauses::add_cause(std::size_t side, Cause cause, const ir::Site& site,
                                          const std::string& call, AuditWitness& witness) const {
  const Side& own = setting_.sides.all[side];
  auto made = explanation_of(cause);
  made.call = call.empty() ? std::nullopt : std::optional(call);
  made.place = place_in_version(setting_, own.version, {site.file, site.line});
  const bool shares_target =
      own.build->name() == setting_.sides.all[side == 0 ? 1 : 0].build->name();
  made.targets = {shares_target ? own.label() : own.build->name()};
  const auto same = std::ranges::find_if(witness.explanations, [&](const CauseExplanation& one) {
    return one.variant == made.variant && one.call == made.call && one.targets == made.targets &&
           one.description == made.description;
  });
  add_once(witness.causes, made.kind);
  return same != witness.explanations.end() ? *same : witness.explanations.emplace_back(made);
}

ir::Site LaunchCauses::threaded_sum(std::size_t side, std::size_t place) const {
  const std::size_t version = setting_.sides.all[side].version;
  const auto number =
      judgement_.is_complete() ? judgement_.runs[version]->outputs[place].number : std::nullopt;
  const auto calculation =
      number ? judgement_.runs[version]->numbers->calculation_of(*number) : routine::Calculation{};
  std::map<std::uint32_t, std::vector<OpenMpRegion>> regions;  // By file.
  for (const routine::Computed& one : calculation | std::views::reverse) {
    // A step that accumulates has its own earlier result as an operand.
    if (one.instruction == nullptr || one.instruction->site.line == 0 ||
        std::ranges::none_of(one.inputs(), [&](ir::Number operand) {
          return calculation[operand].instruction == one.instruction;
        })) {
      continue;
    }
    const ir::Site& site = one.instruction->site;
    if (!regions.contains(site.file)) {
      const auto& file = setting_.reading(version).instructions.files.at(site.file);
      regions[site.file] = is_fortran_file(file)
                               ? fortran::Outline(file, read_source(file)).openmp_regions
                               : openmp_regions(read_source(file));
    }
    if (std::ranges::any_of(regions[site.file], [&](const OpenMpRegion& region) {
          return region.combines && site.line >= region.first_line && site.line <= region.last_line;
        })) {
      return site;
    }
  }
  return {};
}

void LaunchCauses::note_thread_counts(std::size_t side, std::size_t place,
                                      AuditWitness& witness) const {
  const Side& own = setting_.sides.all[side];
  const Entry& entry = judgement_.entries[place];
  std::set<double> values;
  for (const Measured& one : with_thread_counts_[side]) {
    values.insert(to_double(result_at(setting_, own.version, one, entry)));
  }
  if (values.size() > 1) {
    const Format& format =
        setting_.slots[entry.slot].quantities[own.version]->format_of(entry.index);
    witness.notes.push_back(
        {"spread",
         fmt::format("With {} to {} threads, {} gave {} different values, from {} to {}.",
                     thread_counts.front(), thread_counts.back(), own.label(), values.size(),
                     to_decimal(format, word_of(format, *values.begin())),
                     to_decimal(format, word_of(format, *values.rbegin()))),
         {}});
  }
}

bool LaunchCauses::explain_order(std::size_t side, std::size_t place, AuditWitness& witness) {
  const Side& own = setting_.sides.all[side];
  const Entry& entry = judgement_.entries[place];
  const bool runs_openmp = setting_.runs_openmp(own);
  std::set<double> values{to_double(result_at(setting_, own.version, results_[side], entry))};
  for (const Measured& rerun : reruns_[side]) {
    values.insert(to_double(result_at(setting_, own.version, rerun, entry)));
  }
  // A GPU may happen to keep to one order, so the model tries others.
  const routine::Reading& reading = setting_.reading(own.version);
  std::set<double> modelled;
  for (std::uint64_t order = 0;
       !runs_openmp && values.size() == 1 && modelled.size() < 2 && order < reruns_[side].size();
       ++order) {
    Measured rerun{trial_.data[own.version], {}};
    routine::PreparedLaunch prepared(reading.interface, rerun.data);
    prepared.launch.order = order;
    reading.plain.run(prepared.launch);
    prepared.collect();
    modelled.insert(to_double(result_at(setting_, own.version, rerun, entry)));
  }
  if (values.size() < 2 && modelled.size() < 2) {
    return false;
  }
  const auto line =
      trial_.accesses[own.version].writer_of(reading, setting_.element_of(own.version, entry)).line;
  CauseExplanation& cause = add_cause(
      side, Cause::order_dependent,
      runs_openmp ? threaded_sum(side, place) : ir::Site{line.file, line.line}, "", witness);
  cause.description =
      runs_openmp
          ? "OpenMP adds the threads' parts in the order in which they finish"
          : "the result depends on the order in which the threads come to an atomic operation";
  cause.shown_by = {"order"};
  const Format& format = setting_.slots[entry.slot].quantities[own.version]->format_of(entry.index);
  const auto decimal = [&](double value) { return to_decimal(format, word_of(format, value)); };
  const bool is_modelled = own.build->description().origin == Origin::modelled;
  witness.notes.push_back(
      {"spread",
       fmt::format("In {} {}, {} gave {}.", reruns_[side].size() + 1,
                   is_modelled ? "modelled orders of the threads" : "runs", own.label(),
                   values.size() == 1
                       ? "one value, but another order of its threads would change that"
                       : fmt::format("{} different values, from {} to {}", values.size(),
                                     decimal(*values.begin()), decimal(*values.rbegin()))),
       {}});
  return true;
}

bool LaunchCauses::explain_side(std::size_t side, std::size_t other, std::size_t place,
                                AuditWitness& witness) {
  const Side& own = setting_.sides.all[side];
  const Entry& entry = judgement_.entries[place];
  note_thread_counts(side, place, witness);
  if (explain_order(side, place, witness)) {
    return true;
  }
  const Real result = result_at(setting_, own.version, results_[side], entry);
  Real calm = result;
  RoutineBuild* calm_build = own.build.get();
  std::vector<const FlagSwitch*> shown;
  for (const Control& control : controls_[side]) {
    const Real next = result_at(setting_, own.version, control.results, entry);
    if (!is_same(next, calm)) {
      shown.push_back(&control.flag_switch);
    }
    calm = next;
    calm_build = control.build;
  }
  std::optional<std::vector<CalculationCause>> replayed;
  const auto number =
      judgement_.is_complete() ? judgement_.runs[own.version]->outputs[place].number : std::nullopt;
  if (number) {
    const auto calculation = judgement_.runs[own.version]->numbers->calculation_of(*number);
    RoutineBuild& theirs = *setting_.sides.all[other].build;
    const bool fuses = std::ranges::count(shown, Cause::contraction, &FlagSwitch::cause) != 0;
    replayed = replayed_causes(calculation, result, *own.build, theirs, fuses);
    replayed = replayed || shown.empty()
                   ? replayed
                   : replayed_causes(calculation, calm, *calm_build, theirs, false);
    if (const auto site = matrix_product_in(calculation);
        site && !replayed && !own.build->recipe().is_cpu()) {
      add_cause(side, Cause::truncated_accumulation, *site, "", witness).shown_by = {"calculation"};
      replayed.emplace();
    }
  }
  for (const CalculationCause& one : replayed.value_or(std::vector<CalculationCause>{})) {
    add_once(add_cause(side, one.cause, one.site, one.call, witness).shown_by, "replay");
  }
  for (const FlagSwitch* one : shown) {
    const bool divides_otherwise =
        one->flag == "-fcx-limited-range" && result.is_finite() && calm.is_finite();
    CauseExplanation& cause =
        add_cause(side, divides_otherwise ? Cause::reassociation : one->cause,
                  one->is_of_openmp() ? threaded_sum(side, place) : ir::Site{}, one->call, witness);
    if (divides_otherwise) {
      cause.description = "complex numbers are divided by the textbook formula, without scaling";
    } else if (one->is_of_openmp()) {
      cause.description = "OpenMP splits the sum into a part for each thread or vector lane";
      cause.clause.clear();  // The source asks for this.
      cause.standard = name_of(Standing::permitted);
    }
    add_once(cause.shown_by, "switch");
    cause.flag = one->flag.empty() ? std::nullopt : std::optional(one->flag);
    cause.switched_off_by = describe(one->off);
    cause.routines = one->routines.empty() ? std::nullopt : std::optional(one->routines);
  }
  return replayed.has_value();
}

void LaunchCauses::explain_forms(std::size_t side, std::size_t place, bool is_last_resort,
                                 AuditWitness& witness) {
  const Side& own = setting_.sides.all[side];
  if (own.version == 0 || !judgement_.is_complete() || !judgement_.runs[0]->outputs[place].number) {
    return;
  }
  const auto calculation_in = [&](std::size_t version) {
    return judgement_.runs[version]->numbers->calculation_of(
        *judgement_.runs[version]->outputs[place].number);
  };
  const auto first = calculation_in(0);
  const auto other = calculation_in(own.version);
  if (!is_last_resort && is_same(value_as_written(first), value_as_written(other))) {
    return;
  }
  if (!setting_.sides.has_rival) {
    add_once(witness.causes,
             witness.explanations.emplace_back(source_difference_of(setting_.sides, own)).kind);
  }
  auto causes = differences_in_form(first, other);
  const Real& exact = judgement_.runs[0]->outputs[place].value;
  const Entry& entry = judgement_.entries[place];
  if (judgement_.outcome(own.version, place) == Judgement::Outcome::agree_but_for_literals &&
      (causes.empty() ||
       scaled_difference(exact, judgement_.runs[own.version]->outputs[place].value,
                         ulp_exponent(setting_.slots[entry.slot].narrowest(entry.index), exact)) >
           4)) {
    causes.insert(causes.begin(), roughest_constant(first, other));
  }
  for (const CalculationCause& one : causes) {
    CauseExplanation& cause =
        add_cause(one.is_of_first ? 0 : side, one.cause, one.site, "", witness);
    if (cause.shown_by.empty()) {
      cause.description = one.description;
      cause.clause.clear();  // The source asks for this, so the standard has no say.
      cause.standard = name_of(Standing::permitted);
    }
    add_once(cause.shown_by, "calculation");
  }
}

void LaunchCauses::explain(std::size_t place, AuditWitness& witness) {
  bool is_first_explained = false;
  for (std::size_t version = 1; judgement_.is_complete() && version < setting_.versions();
       ++version) {
    if (const auto outcome = judgement_.outcome(version, place);
        outcome == Judgement::Outcome::unknown || outcome >= Judgement::Outcome::first_undefined) {
      return;  // The causes of rounding have no bearing.
    }
  }
  for (std::size_t side = 1; side < results_.size(); ++side) {
    const Entry& entry = judgement_.entries[place];
    if (is_same(result_at(setting_, 0, results_[0], entry),
                result_at(setting_, setting_.sides.all[side].version, results_[side], entry))) {
      continue;
    }
    const std::size_t before = witness.explanations.size();
    explain_forms(side, place, false, witness);
    const bool is_replayed = explain_side(side, 0, place, witness);
    if (!std::exchange(is_first_explained, true)) {
      explain_side(0, side, place, witness);
    }
    if (witness.explanations.empty() && is_replayed) {
      explain_forms(side, place, true, witness);
    }
    if (witness.explanations.size() == before && (before == 0 || !is_replayed)) {
      add_cause(side, Cause::unexplained, {}, "", witness);
    }
  }
  const std::size_t last = setting_.versions() - 1;
  if (!witness.causes.empty() && judgement_.is_complete() &&
      judgement_.runs[last]->outputs[place].number) {
    const routine::ExactRun& run = *judgement_.runs[last];
    if (const auto worst =
            cancellation_in(run.numbers->calculation_of(*run.outputs[place].number))) {
      witness.notes.push_back(
          {"cancellation", worst->text(),
           place_in_version(setting_, last, {worst->site.file, worst->site.line})});
    }
  }
}

}  // namespace ulpscope::audit

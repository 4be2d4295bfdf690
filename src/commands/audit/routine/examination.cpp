#include "src/commands/audit/routine/examination.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/audit/routine/findings.h"
#include "src/commands/audit/routine/lost_numbers.h"
#include "src/commands/audit/routine/routine_words.h"
#include "src/commands/audit/search/deadline.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Choice = LaunchShape::Choice;
using Outcome = Judgement::Outcome;

// In floating-point steps, each of which takes about a microsecond in real arithmetic.
constexpr std::uint64_t first_launch_budget = 1'500'000;
constexpr std::uint64_t later_launch_budget = 150'000;
constexpr std::uint64_t whole_budget = 2'000'000;
constexpr std::uint64_t least_launch_cost = 1'000;

constexpr std::uint64_t slow_launch_work = 1 << 30;
constexpr std::uint64_t most_usual_cases = 2000;
constexpr std::uint64_t most_wide_draws = 64;

bool has_atomic_other_than_sum(const ptx::Program& program) {
  return std::ranges::any_of(program.steps, [](const ptx::Step& step) {
    return step.atomicity != ptx::Atomicity::none &&
           (step.op == "min" || step.op == "and" || step.op == "max" || step.op == "setp.eq");
  });
}

bool makes_indices_of_values(const routine::Reading& reading) {
  return std::ranges::count(reading.instructions.functions[0].instructions, ir::Opcode::to_integer,
                            &ir::Instruction::opcode) != 0;
}

std::string likely_reason_for_straying(const routine::Reading& reading, bool runs_openmp) {
  if (runs_openmp) {
    return "its threads may race, as when a sum lacks its reduction clause or a variable should be "
           "private, or some lines are compiled only with OpenMP";
  }
  if (ptx::depends_on_order(reading.plain.program())) {
    return "the order of the atomic operations may decide more than the last digits";
  }
  for (const ir::Instruction& one : reading.instructions.functions[0].instructions) {
    if (one.operation != nullptr &&
        (one.operation->name == "__powf" || one.operation->name == "__fdividef")) {
      return fmt::format(
          "the argument of {} at line {} may be one that it does not take, such as a negative base "
          "or a huge divisor",
          one.operation->name, one.site.line);
    }
  }
  return "this target may run other code, or the code may do something that the language leaves "
         "undefined";
}

void require_texts(const Setting& setting, const Trial& trial) {
  std::vector<std::string> missing;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    const Slot& own = setting.slots[slot];
    const bool may_be_read = trial.fault ? own.holder->name == own.name() : trial.is_read(slot);
    if (own.is_text() && may_be_read && !setting.wishes.slots[slot].is_named &&
        (trial.draw.given == nullptr || (*trial.draw.given)[slot].empty()) &&
        !keeps_initial_value(setting, slot, trial.draw)) {
      missing.push_back(own.name() + "=TEXT");
    }
  }
  if (!missing.empty()) {
    throw Error("ulpscope cannot guess a text; give --range {}", join(missing, ","));
  }
}

void require_no_hidden_state(const Setting& setting, const Trial& trial) {
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    for (std::size_t version = 0; version < setting.versions(); ++version) {
      const routine::Quantity* quantity = setting.slots[slot].quantities[version];
      if (quantity != nullptr &&
          setting.reading(version).interface.holders[quantity->argument].is_inside_function &&
          (trial.is_written(slot) || !keeps_initial_value(setting, slot, trial.draw))) {
        throw Error(
            "{} is a static variable inside a function, which audit can neither set nor compare; "
            "declare it outside the function",
            quantity->name);
      }
    }
  }
}

std::string stop_text(const Setting& setting, std::size_t version, const ir::Remark& stop) {
  const auto place = place_in_version(setting, version, {stop.site.file, stop.site.line});
  const std::map<ir::Remark::Kind, const char*> verbs{{ir::Remark::Kind::too_long, "it takes "},
                                                      {ir::Remark::Kind::unsupported, "it has "}};
  return fmt::format("{} has no exact value, since {}{}{}", setting.reading(version).name,
                     verbs.contains(stop.kind) ? verbs.at(stop.kind) : "", stop.text,
                     place ? fmt::format(" at line {}", place->line) : "");
}

void keep_ordinary_first(std::vector<LaunchChoice>& kept, const LaunchChoice& launch,
                         std::size_t most) {
  const auto place = is_ordinary(launch.draw)
                         ? std::ranges::find_if(
                               kept, [](const LaunchChoice& one) { return !is_ordinary(one.draw); })
                         : kept.end();
  kept.insert(place, launch);
  kept.resize(std::min(kept.size(), most));
}

}  // namespace

Examination::Examination(const Setting& setting, LaunchPlan plan)
    : first(std::move(*plan.first)),
      free_integers(std::move(plan.free_integers)),
      tallies(setting.sides.all.size()),
      coverage(setting),
      setting_(setting),
      shapes_(std::move(plan.shapes)),
      output_counts_(shapes_.size()) {
  require_texts(setting, first);
  if (!first.fault) {
    require_all_inputs();
  }
  std::uint64_t numbers = 1;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    numbers += first.shape.lengths[slot];
    const Slot& own = setting.slots[slot];
    do_inputs_vary = do_inputs_vary ||
                     (first.is_read(slot) && !keeps_initial_value(setting, slot, {}) &&
                      !setting.wishes.slots[slot].is_fixed() && !first.shape.zeroed.contains(slot));
    do_lengths_vary =
        do_lengths_vary ||
        (own.fixed_length != 1 && own.own->format_of(0).is_integer() && first.is_read(slot));
  }
  do_lengths_vary =
      do_lengths_vary || std::ranges::any_of(setting.sides.versions, [](const auto& one) {
        return makes_indices_of_values(*one) || one->interface.returns_vector;
      });
  affordable_cases = std::clamp<std::uint64_t>(
      std::min((1U << 21) / numbers,
               (std::uint64_t{1} << (do_lengths_vary ? 28 : 31)) / (first.work() + 1)),
      1, most_usual_cases);
}

void Examination::require_all_inputs() const {
  bool has_output = false;
  for (std::size_t slot = 0; slot < setting_.slots.size(); ++slot) {
    const Slot& own = setting_.slots[slot];
    has_output = has_output || (own.is_paired() && first.is_written(slot));
    const GivenLaunch* given = first.draw.given;
    const bool is_known =
        (given != nullptr && !(*given)[slot].empty()) || setting_.wishes.slots[slot].is_named ||
        first.shape.zeroed.contains(slot) || keeps_initial_value(setting_, slot, first.draw) ||
        own.bounded || own.is_presence();
    if (is_known || !first.is_read(slot)) {
      continue;
    }
    if (setting_.sides.has_rival && !own.is_paired()) {
      const bool is_mine = own.quantities.back() != nullptr;
      throw Error(
          "{} reads {}, and {} has nothing of that name; give its partner, as in --pair {}, or its "
          "value, as in --range {}=1",
          setting_.reading(is_mine ? setting_.versions() - 1 : 0).name, own.name(),
          setting_.reading(is_mine ? 0 : setting_.versions() - 1).name,
          is_mine ? own.name() + "=THEIRS" : "MINE=" + own.name(), own.name());
    }
    if (given != nullptr && !first.shape.integers.contains(slot)) {
      throw Error(
          "{0} is read and has no value; give it too, or let it be drawn with --range {0}=LO:HI",
          own.name());
    }
  }
  if (!has_output &&
      !std::ranges::any_of(first.accesses, [](const auto& one) { return one.race.has_value(); })) {
    const auto sizes_now = integers_text(setting_, first);
    throw Error("{}{}, so there is nothing to compare",
                sizes_now.empty() ? "" : "with " + sizes_now + " ",
                setting_.sides.has_rival ? "the two write no output that has a partner (see --pair)"
                                         : "it writes nothing");
  }
}

std::string Examination::doubt_about(const Trial& trial, bool may_hang_on_values) const {
  if (trial.shape.choice != Choice::user) {
    std::vector<std::string> names;
    std::ranges::transform(free_integers, std::back_inserter(names),
                           [&](std::size_t slot) { return setting_.slots[slot].name(); });
    return fmt::format(
        "ulpscope chose those sizes itself, and the code may not be meant for them; give your "
        "program's {} with --range",
        listed(names, 8));
  }
  if (setting_.wishes.is_traced && trial.fault && trial.fault->facts &&
      trial.fault->facts->kind == ptx::ThreadFault::Kind::outside) {
    return "a saved launch holds each array only from its pointer on, and for 64 MiB at most, so "
           "your program may well have memory there";
  }
  if (!may_hang_on_values || trial.draw.given != nullptr) {
    return "";
  }
  for (std::size_t slot = 0; slot < setting_.slots.size(); ++slot) {
    const Slot& own = setting_.slots[slot];
    const bool has_integers = std::ranges::any_of(
        own.own->fields, [](const routine::Field& one) { return one.format->is_integer(); });
    if (has_integers && !own.is_text() && own.fixed_length != 1 &&
        (trial.fault || trial.is_read(slot)) && !trial.shape.zeroed.contains(slot) &&
        !keeps_initial_value(setting_, slot, trial.draw)) {
      return fmt::format(
          "the integers in {} were drawn at random, and the code may not be meant for them; give "
          "real ones with --inputs",
          own.name());
    }
  }
  const bool is_trap = trial.fault && (!trial.fault->facts ||
                                       trial.fault->facts->kind == ptx::ThreadFault::Kind::trap);
  if (is_trap || do_lengths_vary) {
    return "that may hang on the values, which were drawn at random; give your program's with "
           "--range or --inputs";
  }
  return "";
}

bool Examination::admit(const Trial& trial) {
  require_no_hidden_state(setting_, trial);
  const auto racing =
      std::ranges::find_if(trial.accesses, [](const auto& one) { return one.race.has_value(); });
  if (racing != trial.accesses.end()) {
    fault = race_finding(setting_, trial, racing - trial.accesses.begin());
    // A missing barrier in shared memory is no matter of sizes that fit the launch.
    const bool is_plain =
        !racing->race->shared_variable.empty() && trial.shape.choice != Choice::varied;
    doubt = is_plain ? "" : doubt_about(trial, true);
  } else if (trial.fault) {
    fault = fault_finding(setting_, trial);
    doubt = doubt_about(trial, true);
  } else {
    return true;
  }
  last = trial;
  return false;
}

void Examination::note_gaps(const LaunchShape& shape, const Draw& draw, const Results& results,
                            const LaunchGaps& gaps) {
  if (gaps.size < 0) {
    return;
  }
  keep_ordinary_first(differing, {shape, draw}, draw.given != nullptr ? 20 : 2);
  if (gaps.size >= 1 && lost_number_in(setting_, shape, results)) {
    ++losing_cases;
    keep_ordinary_first(losing, {shape, draw}, 2 * draw_kinds);
  }
}

void Examination::examine(std::size_t shape, const Trial& trial, bool is_counted) {
  if (!admit(trial)) {
    return;
  }
  do_lengths_vary = do_lengths_vary || trial.shape.lengths != shapes_[shape].lengths;
  add_once(sizes, integers_text(setting_, trial));
  const auto outputs = outputs_of(setting_, trial);
  output_counts_[shape] = outputs.size();
  Results results = measure(setting_, trial.data);
  auto uncounted = tallies;
  const auto gaps = compare_results(setting_, trial.shape, trial.draw, results, outputs.size(),
                                    is_counted ? tallies : uncounted);
  note_gaps(trial.shape, trial.draw, results, is_counted ? gaps : LaunchGaps{});
  if (!overrun && doubt_about(trial, true).empty()) {
    overrun = overrun_finding(setting_, trial);
  } else if (const auto found =
                 overrun || !obstacle.empty() ? std::nullopt : overrun_finding(setting_, trial)) {
    obstacle =
        fmt::format("with {}, {}. But {}", sizes.back(), found->text, doubt_about(trial, true));
  }
  const std::uint64_t budget = judged_cases + unjudged_cases_ == 0 || trial.draw.given != nullptr
                                   ? first_launch_budget
                                   : later_launch_budget;
  spent_ += std::min(arithmetic_of(trial), budget) + trial.work() / 64 + least_launch_cost;
  Judgement judgement = judge_within(setting_, trial, outputs, gaps.largest, budget);
  weigh(trial, results, judgement);
  if (&trial == &first && trial.work() > slow_launch_work) {
    slow_first = {std::move(results), std::move(judgement)};
  }
}

void Examination::weigh(const Trial& trial, const Results& results, const Judgement& judgement) {
  for (std::size_t version = 0; version < setting_.versions(); ++version) {
    const routine::ExactRun& run = *judgement.runs[version];
    if (run.unset) {
      fault = unset_finding(setting_, trial, version, *run.unset);
      doubt = doubt_about(trial, true);
      last = trial;
      return;
    }
    last_stop_ = run.stop ? stop_text(setting_, version, *run.stop) : last_stop_;
  }
  if (!judgement.is_complete()) {
    ++unjudged_cases_;
    return;
  }
  coverage.add(trial, judgement);
  ++judged_cases;
  is_sampled = is_sampled || judgement.is_sample;
  for (std::size_t place = 0; place < judgement.entries.size(); ++place) {
    weigh_bits(trial, results, judgement, place);
  }
  for (std::size_t version = std::min<std::size_t>(1, setting_.versions() - 1);
       version < setting_.versions(); ++version) {
    FormulaDifference found{version, {}, judgement.entries.size(), judgement.is_sample};
    std::size_t close_calls = 0;
    for (std::size_t place = 0; place < judgement.entries.size(); ++place) {
      const Outcome outcome = judgement.outcome(version, place);
      judged_values += outcome != Outcome::unknown && version + 1 == setting_.versions() ? 1 : 0;
      close_calls += outcome == Outcome::hangs_on_literals ? 1 : 0;
      if (outcome == Outcome::first_undefined && obstacle.empty()) {
        obstacle = fmt::format(
            "on some inputs {0} meets a NaN or an infinity, and there the two differ even in real "
            "arithmetic: {1} is {2:g} against {3:g}. Give a --range in which {0} is meant to work",
            setting_.reading(0).name, setting_.name_of(judgement.entries[place]),
            to_double(judgement.runs[0]->outputs[place].value),
            to_double(judgement.runs[version]->outputs[place].value));
      }
      if (outcome == Outcome::differ) {
        found.is_first_finite = found.entries.empty()
                                    ? judgement.runs[version]->outputs[place].value.is_finite()
                                    : found.is_first_finite;
        found.entries.push_back(judgement.entries[place]);
      }
    }
    if (!found.entries.empty()) {
      difference = std::move(found);
      doubt = doubt_about_difference(trial, judgement);
      last = trial;
      return;
    }
    // Some inputs are made to meet a literal head on, and the others hardly ever do.
    if (close_calls != 0 && !is_full_of_ties(trial.draw)) {
      obstacle =
          "the exact values differ in a launch where a branch is so close that the rounding of a "
          "constant could decide it";
    }
  }
}

void Examination::weigh_bits(const Trial& trial, const Results& results, const Judgement& judgement,
                             std::size_t place) {
  const Entry& entry = judgement.entries[place];
  const Real& exact = judgement.runs[0]->outputs[place].value;
  const Real of_first = result_at(setting_, 0, results[0], entry);
  for (std::size_t side = 0; side < results.size(); ++side) {
    const Side& own = setting_.sides.all[side];
    const Real result = result_at(setting_, own.version, results[side], entry);
    std::string& remark = result.is_finite() ? astray_ : overflow;
    if (remark.empty() && judgement.is_astray(own.version, place, result)) {
      remark = fmt::format("{} gives {:g} for {}, and the exact value of its source is {:g}. ",
                           own.label(), to_double(result), setting_.name_of(entry),
                           to_double(judgement.runs[own.version]->outputs[place].value));
      remark += result.is_finite() ? "Rounding cannot explain that, so " +
                                         likely_reason_for_straying(setting_.reading(own.version),
                                                                    setting_.runs_openmp(own))
                                   : fmt::format("Most likely it {}{}", ways_to_lose_a_number,
                                                 range_advice(setting_, trial));
      remark += trial.shape.choice == Choice::varied
                    ? fmt::format(". That was with {}, and {}", integers_text(setting_, trial),
                                  doubt_about(trial, false))
                    : "";
    }
    if (is_ordinary(trial.draw) && !judgement.relies_on_bits() && exact.is_finite() &&
        of_first.is_finite() && result.is_finite()) {
      // Where constants are rounded differently, each source has an exact value of its own.
      const Real& own_exact = judgement.runs[own.version]->outputs[place].value;
      const auto is_nearer = [&](const Real& one, const Real& other) {
        return scaled_difference(one, exact) < scaled_difference(other, exact) &&
               own_exact.is_finite() &&
               scaled_difference(one, own_exact) < scaled_difference(other, own_exact);
      };
      tallies[side].outputs.nearer += is_nearer(result, of_first) ? 1 : 0;
      tallies[side].outputs.first_nearer += is_nearer(of_first, result) ? 1 : 0;
    }
  }
}

std::string Examination::doubt_about_difference(const Trial& trial,
                                                const Judgement& judgement) const {
  const Entry& entry = difference->entries.front();
  for (const std::size_t version : {std::size_t{0}, difference->version}) {
    const routine::Reading& reading = setting_.reading(version);
    const ptx::Program& program = reading.as_written.program();
    if (!program.unknown_functions.empty()) {
      return fmt::format("{} calls {}, for which ulpscope has no exact value", reading.name,
                         *program.unknown_functions.begin());
    }
    if (const auto site = judgement.runs[version]->from_bits) {
      return fmt::format(
          "{} works on the bits of a rounded number at line {}, which has no meaning in real "
          "arithmetic",
          reading.name, site->line);
    }
    if (trial.shape.zeroed.contains(entry.slot) && has_atomic_other_than_sum(program)) {
      return fmt::format(
          "{0} started at zero, which may not be what your program puts there; give that with "
          "--range {0}=VALUE",
          setting_.slots[entry.slot].name());
    }
    for (std::uint64_t order = 1; order <= 2 && ptx::depends_on_order(program); ++order) {
      const Judgement reordered(setting_, trial, judgement.entries, judgement.is_sample, order);
      for (std::size_t place = 0; reordered.is_complete() && place < judgement.entries.size();
           ++place) {
        const auto& [a, b] = std::tie(judgement.runs[version]->outputs[place],
                                      reordered.runs[version]->outputs[place]);
        if (a.value.is_finite() && b.value.is_finite() &&
            scaled_difference(a.value, b.value) > a.width + b.width) {
          return fmt::format(
              "the order in which the threads of {} come to an atomic operation decides those "
              "values even in real arithmetic",
              reading.name);
        }
      }
    }
  }
  if (!astray_.empty() || !overflow.empty()) {
    return astray_.empty() ? overflow : astray_;
  }
  const bool fits = trial.shape.choice == Choice::fitted &&
                    do_all_write(setting_, trial, outputs_of(setting_, trial)) &&
                    free_integers.size() <= 3;
  return fits ? "" : doubt_about(trial, false);
}

void Examination::measure_only(std::size_t shape, const Draw& draw) {
  Trial trial{shapes_[shape], draw};
  if (do_lengths_vary) {
    trial = try_launch(setting_, trial.shape, draw);
  } else {
    trial.data = all_data_for(setting_, trial.shape, inputs_for(setting_, trial.shape, draw));
  }
  if (!admit(trial)) {
    return;
  }
  Results results;
  try {
    results = measure(setting_, trial.data);
  } catch (const Error&) {
    return examine(shape, try_launch(setting_, trial.shape, draw), true);  // The model may say why.
  }
  const auto gaps =
      compare_results(setting_, trial.shape, draw, results, output_counts_[shape], tallies);
  note_gaps(trial.shape, draw, results, gaps);
  if (gaps.size > worst_size_) {
    worst_size_ = gaps.size;
    worst_ = {shape, draw};
  }
}

void Examination::run(Progress& progress) {
  const auto& given = setting_.wishes.given;
  const Request& request = setting_.job.options.request;
  // The first shape has every kind of values, and then each other shape has one.
  const std::uint64_t kinds =
      std::clamp<std::uint64_t>((std::uint64_t{1} << 33) / (first.work() + 1), 2, draw_kinds);
  const std::uint64_t needed = kinds + shapes_.size() - 1;
  const std::uint64_t count = given.empty() && do_inputs_vary
                                  ? request.cases.value_or(std::max(affordable_cases, needed))
                                  : std::max<std::size_t>(given.size(), 1);
  const Deadline deadline(request.seconds.value_or(1e9));
  progress.begin("running " + setting_.job.source.name, count);
  for (std::uint64_t number = 0;
       number < count && !has_ended() && (number < needed || !deadline.has_passed()); ++number) {
    throw_if_interrupted();
    const std::size_t shape =
        !given.empty() ? number : (number < kinds ? 0 : (number - kinds + 1) % shapes_.size());
    // Each shape then meets each kind in turn, even if their counts have a common factor.
    const std::uint64_t kind = number < needed ? (number < kinds ? number : number % 2)
                                               : number + number / shapes_.size() / draw_kinds;
    const Draw draw{number * draw_kinds + kind % draw_kinds,
                    given.empty() ? nullptr : &given[number]};
    if (number < needed || spent_ < whole_budget || !given.empty()) {
      number == 0 ? examine(0, first, true)
                  : examine(shape, try_launch(setting_, shapes_[shape], draw), true);
    } else {
      measure_only(shape, draw);
    }
    progress.advance();
  }
  if (worst_ && !has_ended()) {
    examine(worst_->first, try_launch(setting_, shapes_[worst_->first], worst_->second), false);
  }
  const std::uint64_t wide_draws =
      std::min(most_wide_draws, (std::uint64_t{1} << 30) / (first.work() + 1));
  for (std::uint64_t number = 0;
       number < wide_draws && !has_ended() && judged_cases != 0 && coverage.open_branches();
       ++number) {
    examine(0, try_launch(setting_, shapes_[0], {first_wide_draw + number}), true);
  }
  obstacle = overflow.empty() || !losing.empty() ? obstacle : overflow;
  obstacle = astray_.empty() ? obstacle : astray_;
  obstacle = obstacle.empty() && given.empty() ? setting_.constants.near_limits : obstacle;
  if (obstacle.empty() && (judged_values == 0 || unjudged_cases_ > judged_cases)) {
    obstacle = last_stop_.empty() ? "every exact value is a NaN; give ranges with --range in which "
                                    "the results are numbers"
                                  : last_stop_;
  }
}

}  // namespace ulpscope::audit

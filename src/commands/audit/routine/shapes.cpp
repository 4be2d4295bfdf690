#include "src/commands/audit/routine/shapes.h"

#include <algorithm>
#include <regex>

#include "src/commands/audit/routine/bounds.h"
#include "src/commands/audit/routine/launch_choice.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/text.h"
#include "vectors/sampler.h"

namespace ulpscope::audit {
namespace {

using Integers = std::map<std::size_t, std::int64_t>;

constexpr std::int64_t usual_integer = 32;
/// A value that makes a launch take longer than this is not what the user has in mind.
constexpr std::uint64_t most_fitting_work = 1 << 27;

/// Such as x_min, ilo or its. That only decides what is tried first.
bool names_first_index(const std::string& name) {
  static const std::regex pattern(
      R"(.*(min|lo|low|lower|start|first|begin|beg)|(.*\.)?[ijk]([tmdp]?s|s[cd]))");
  return std::regex_match(lower_case(name), pattern);
}

class ShapePlanner {
 public:
  explicit ShapePlanner(const Setting& setting) : setting_(setting) {
    const bool has_arrays = std::ranges::count(setting.slots, 0U, &Slot::fixed_length) != 0;
    for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
      const Slot& own = setting.slots[slot];
      if (!own.is_whole_number() || keeps_initial_value(setting, slot, {}) || is_never_set(own)) {
        continue;
      }
      const double highest = std::min<double>(usual_integer, highest_integer(own.narrowest(0)));
      if (const auto& range = setting.wishes.slots[slot].range_of(0)) {
        ranges_[slot] = *range;
      } else if ((own.bounded && slot != leading_) || own.is_presence()) {
        continue;
      } else if (own.narrowest(0) == boolean || (!has_arrays && !setting.has_kernel())) {
        ranges_[slot] = {0, highest};
      } else {
        plan_.free_integers.insert(slot);
      }
    }
  }

  LaunchPlan for_given() {
    for (const GivenLaunch& given : setting_.wishes.given) {
      std::vector<std::size_t> missing;
      LaunchShape shape{integers_in(given, missing)};
      require_unread(missing, shape, given);
      if (!plan_.first) {
        plan_.first = try_with_launch(setting_, shape, {0, &given}, most_launch_work);
        shape = plan_.first->shape;
      } else if (setting_.has_kernel()) {
        shape = try_with_launch(setting_, shape, {0, &given}, most_launch_work).shape;
      }
      plan_.shapes.push_back(shape);
    }
    plan_.free_integers.clear();
    return std::move(plan_);
  }

  LaunchPlan for_drawn() {
    Integers integers;
    for (const auto& [slot, range] : ranges_) {
      integers[slot] = static_cast<std::int64_t>(range.high);
    }
    for (const std::size_t slot : plan_.free_integers) {
      const bool is_start =
          !setting_.has_kernel() && names_first_index(setting_.slots[slot].name());
      integers[slot] = is_start ? 1 : usual_integer;
    }
    plan_.first = plan_.free_integers.empty()
                      ? try_with_launch(setting_, {integers}, {}, most_launch_work)
                      : fitted(integers);
    plan_.shapes = {plan_.first->shape};
    if (!plan_.first->fault) {
      add_other_values();
    }
    return std::move(plan_);
  }

 private:
  /// A function's result has no value to begin with.
  static bool is_never_set(const Slot& slot) {
    return (slot.holder->name == "return" && !slot.bounded) || slot.own->is_array;
  }

  /// If only one integer is left out and all arrays are equally long, it is that length. Else
  /// those that are `missing` are 0.
  Integers integers_in(const GivenLaunch& given, std::vector<std::size_t>& missing) const {
    std::set<std::size_t> lengths;
    Integers integers;
    for (std::size_t slot = 0; slot < given.size(); ++slot) {
      if (setting_.slots[slot].fixed_length == 0 && !given[slot].empty()) {
        lengths.insert(given[slot].size() / setting_.slots[slot].own->fields.size());
      } else if (setting_.slots[slot].is_whole_number() && !given[slot].empty()) {
        integers[slot] = static_cast<std::int64_t>(given[slot][0]);
      } else if (ranges_.contains(slot)) {
        integers[slot] = static_cast<std::int64_t>(ranges_.at(slot).high);
      } else if (plan_.free_integers.contains(slot) && !setting_.slots[slot].bounded &&
                 setting_.slots[slot].holder->kind != routine::Holder::Kind::variable) {
        missing.push_back(slot);
      }
    }
    if (missing.size() == 1 && lengths.size() == 1) {
      integers[missing[0]] = static_cast<std::int64_t>(*lengths.begin());
      missing.clear();
    }
    for (const std::size_t slot : missing) {
      integers[slot] = 0;
    }
    return integers;
  }

  /// A structure has members that a function never reads, and those need no value.
  void require_unread(std::span<const std::size_t> missing, const LaunchShape& shape,
                      const GivenLaunch& given) const {
    const auto trial = missing.empty() || setting_.has_kernel()
                           ? std::nullopt
                           : std::optional(try_launch(setting_, shape, {0, &given}));
    for (const std::size_t slot : missing) {
      if (!trial || trial->fault || trial->is_read(slot)) {
        throw Error("{0} has no value; give it too, as in --at {0}=10",
                    setting_.slots[slot].name());
      }
    }
  }

  /// Sizes that a launch like the user's is usually made for.
  std::vector<std::int64_t> round_values() const {
    std::vector<std::int64_t> values;
    const Dimensions grid = setting_.wishes.grid.value_or(Dimensions{});
    const Dimensions block = setting_.wishes.block.value_or(Dimensions{});
    const std::int64_t threads = std::int64_t{grid.x} * block.x;
    for (const std::int64_t value :
         {threads, std::int64_t{grid.y} * block.y, std::int64_t{grid.z} * block.z,
          std::int64_t{grid.x}, std::int64_t{grid.y}, std::int64_t{block.x}, threads / 32,
          2 * threads, 4 * threads, 8 * threads}) {
      add_once(values, setting_.wishes.grid && value <= 1 << 20 ? std::max<std::int64_t>(value, 1)
                                                                : usual_integer);
    }
    for (const std::int64_t value : {setting_.has_kernel() ? 512 : 1, 1, 0}) {
      add_once(values, value);
    }
    // Arrays with bounds may need a margin, or have too many dimensions for the usual size.
    for (const std::int64_t value : leading_ ? std::vector{40, 12, 8, 3} : std::vector<int>{}) {
      add_once(values, value);
    }
    return values;
  }

  /// Best is a launch that works, whose versions write the same outputs, and whose threads are
  /// busy.
  std::tuple<bool, bool, std::size_t> merit_of(const std::optional<Trial>& trial) const {
    if (!trial || trial->fault) {
      return {false, false, 0};
    }
    const auto outputs = outputs_of(setting_, *trial);
    if (outputs.empty() && !setting_.has_kernel()) {
      return {false, false, 0};
    }
    const std::size_t threads =
        setting_.wishes.grid ? trial->shape.grid.count() * trial->shape.block.count() : 512;
    std::size_t longest = 0;
    for (std::size_t slot = 0; slot < setting_.slots.size(); ++slot) {
      longest = std::max(longest, used_length(setting_, *trial, 0, slot));
    }
    const std::size_t enough = setting_.has_kernel() ? threads : usual_integer;
    return {!outputs.empty(), do_all_write(setting_, *trial, outputs),
            std::min(outputs.size(), enough) + std::min(longest, enough)};
  }

  std::optional<Trial> try_integers(const Integers& integers, LaunchShape::Choice choice) const {
    try {
      return try_with_launch(setting_,
                             {.integers = integers, .choice = choice, .lengths = known_lengths_},
                             {}, most_fitting_work);
    } catch (const Error&) {
      return std::nullopt;  // No launch fits, or an array would be too long.
    }
  }

  Trial fitted(Integers integers) {
    auto best = try_integers(integers, LaunchShape::Choice::fitted);
    for (int round = 0; round < 2; ++round) {
      for (const std::size_t slot : plan_.free_integers) {
        // An object may lead to hundreds of integers and arrays that the function never uses.
        if (best && !best->fault && !setting_.has_kernel()) {
          known_lengths_ = best->shape.lengths;
          if (!best->is_read(slot) && slot != leading_) {
            continue;
          }
        }
        for (const std::int64_t value : round_values()) {
          auto changed = integers;
          changed[slot] =
              std::min(value, static_cast<std::int64_t>(std::min(
                                  highest_integer(setting_.slots[slot].narrowest(0)), 1e9)));
          auto trial = changed == integers ? std::nullopt
                                           : try_integers(changed, LaunchShape::Choice::fitted);
          if (merit_of(trial) > merit_of(best)) {
            best = std::move(trial);
            integers = changed;
          }
        }
      }
    }
    Trial trial = best ? std::move(*best)
                       : try_with_launch(setting_, {integers, LaunchShape::Choice::fitted}, {},
                                         most_fitting_work);
    std::erase_if(plan_.free_integers, [&](std::size_t slot) {
      return !trial.fault && (!trial.is_read(slot) || trial.shape.zeroed.contains(slot));
    });
    trial.shape.choice =
        plan_.free_integers.empty() ? LaunchShape::Choice::user : trial.shape.choice;
    return trial;
  }

  /// A kernel that has a block for each row needs no count of the rows.
  bool is_told_by_grid(std::size_t slot) const {
    const Trial& first = *plan_.first;
    const Dimensions& grid = first.shape.grid;
    const auto value = first.shape.integers.at(slot);
    return setting_.sides.versions.back()->is_kernel && first.slot_flags[slot].back() == 0 &&
           (value == grid.x || value == grid.y || value == grid.z);
  }

  void add_varied(std::size_t slot) {
    const std::int64_t fit = plan_.first->shape.integers.at(slot);
    for (const std::int64_t value : {fit - 3, 2 * fit + 3}) {
      auto integers = plan_.first->shape.integers;
      integers[slot] = value;
      const bool can_be = value > 0 && static_cast<double>(value) <=
                                           highest_integer(setting_.slots[slot].narrowest(0));
      const auto trial =
          can_be ? try_integers(integers, LaunchShape::Choice::varied) : std::nullopt;
      if (!trial) {
        continue;
      }
      // A smaller value may not fit the bounds of an array, or a function's own check of its sizes.
      const bool is_refused = trial->fault && !setting_.has_kernel() &&
                              (leading_ || (trial->fault->facts && !trial->fault->facts->view));
      // A larger value may be beyond what the launch covers.
      if (value < fit
              ? !is_refused
              : !trial->fault && do_all_write(setting_, *trial, outputs_of(setting_, *trial))) {
        plan_.shapes.push_back(trial->shape);
      }
    }
  }

  /// Returns whether the trial runs a step that none before it has.
  bool note_steps(const Trial& trial) {
    bool is_new = false;
    for (std::size_t version = 0; version < trial.accesses.size(); ++version) {
      const auto& steps = setting_.reading(version).plain.program().steps;
      for (std::size_t place = 0; place < steps.size(); ++place) {
        const bool counts =
            steps[place].line.line != 0 && trial.accesses[version].has_run[place] != 0;
        is_new = (counts && reached_.emplace(version, place).second) || is_new;
      }
    }
    return is_new;
  }

  /// Integers also choose between branches, as a direction or a stride of 1 does.
  std::vector<Integers> neighbours_of(const Integers& integers) const {
    std::vector<Integers> all;
    for (const std::size_t slot : plan_.free_integers) {
      for (const std::int64_t value : {1, 2, 0, 3, -1, 4, 29}) {
        if (value >= 0 || setting_.slots[slot].narrowest(0).encoding == Encoding::signed_integer) {
          all.emplace_back(integers)[slot] = value;
        }
      }
      Integers& alone = all.emplace_back(integers);
      for (const std::size_t other : plan_.free_integers) {
        alone[other] = other == slot || other == leading_ ? alone[other] : 1;
      }
    }
    return all;
  }

  void add_other_branches() {
    note_steps(*plan_.first);
    constexpr std::uint64_t least_cost = 1 << 20;
    std::uint64_t spent = 0;
    std::vector<Integers> bases{plan_.first->shape.integers};
    for (std::size_t next = 0; next < bases.size(); ++next) {
      for (const Integers& integers : neighbours_of(bases[next])) {
        if (spent > 4 * most_fitting_work) {
          return;
        }
        const auto trial = try_integers(integers, LaunchShape::Choice::varied);
        spent += least_cost + std::max(trial ? trial->work() : 0, plan_.first->work());
        if (const auto [works, is_whole, size] = merit_of(trial);
            works && is_whole && note_steps(*trial)) {
          plan_.shapes.push_back(trial->shape);
          bases.push_back(integers);
        }
      }
    }
  }

  void add_if_it_works(const LaunchShape& shape) {
    try {
      if (const Trial trial = try_launch(setting_, shape, {}, most_fitting_work);
          std::get<0>(merit_of(trial))) {
        plan_.shapes.push_back(trial.shape);
      }
    } catch (const Error&) {
      throw_if_interrupted();
    }
  }

  /// Each optional argument by itself, and then all together.
  void add_absences() {
    const LaunchShape& first = plan_.first->shape;
    Integers without_all = first.integers;
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < setting_.slots.size(); ++slot) {
      if (setting_.slots[slot].is_presence() && setting_.slots[slot].is_paired() &&
          !ranges_.contains(slot)) {
        LaunchShape shape{first.integers, first.choice};
        without_all[slot] = shape.integers[slot] = 0;
        add_if_it_works(shape);
        ++count;
      }
    }
    if (count > 1) {
      add_if_it_works({without_all, first.choice});
    }
  }

  /// Square arrays hide a mix-up of two dimensions. More than two arrays, as in a product of
  /// matrices, are unlikely to fit each other unless they are square.
  void add_oblongs() {
    std::size_t count = 0;
    for (std::size_t slot = 0; slot < setting_.slots.size(); ++slot) {
      const bool is_used = plan_.first->is_read(slot) || plan_.first->is_written(slot);
      count += setting_.slots[slot].bounds.size() > 1 && is_used ? 1 : 0;
    }
    for (const int lengthening : {3, -3}) {
      if (leading_ && setting_.sides.has_rival && (count == 1 || count == 2)) {
        add_if_it_works({.integers = plan_.first->shape.integers,
                         .choice = LaunchShape::Choice::varied,
                         .lengthening = lengthening});
      }
    }
  }

  void add_other_values() {
    const LaunchShape first = plan_.first->shape;
    const std::uint64_t affordable =
        (std::uint64_t{1} << 29) / std::max<std::uint64_t>(plan_.first->work(), 1);
    Random random(setting_.job.options.seed);
    for (std::uint64_t turn = 0; turn < std::clamp<std::uint64_t>(affordable, 3, 48); ++turn) {
      auto integers = first.integers;
      for (const auto& [slot, range] : ranges_) {
        const double count = range.high - range.low + 1;
        // The lowest, the next to the highest, and then all of a short range or a sample of a long
        // one.
        const double any = ranges_.size() == 1 && count <= 48
                               ? static_cast<double>(turn) - 1
                               : std::floor(random.fraction() * count);
        const double above = turn < 2 ? static_cast<double>(turn) * std::max(count - 2, 0.0) : any;
        integers[slot] = static_cast<std::int64_t>(std::min(range.low + above, range.high));
      }
      if (std::ranges::count(plan_.shapes, integers, &LaunchShape::integers) == 0) {
        const auto choice =
            first.choice == LaunchShape::Choice::user ? first.choice : LaunchShape::Choice::varied;
        plan_.shapes.push_back(
            try_with_launch(setting_, {integers, choice}, {}, most_launch_work).shape);
      }
    }
    for (const std::size_t slot : plan_.free_integers) {
      if (!is_told_by_grid(slot)) {
        add_varied(slot);
      }
    }
    if (!setting_.has_kernel()) {
      add_other_branches();
      add_absences();
      add_oblongs();
    }
  }

  const Setting& setting_;
  const std::optional<std::size_t> leading_ = leading_size(setting_);
  std::map<std::size_t, Interval> ranges_;
  std::set<std::pair<std::size_t, std::size_t>> reached_;  // Each a version and a step.
  std::vector<std::size_t> known_lengths_;                 // For trials to begin with.
  LaunchPlan plan_;
};

}  // namespace

LaunchPlan plan_launches(const Setting& setting) {
  ShapePlanner planner(setting);
  LaunchPlan plan = setting.wishes.given.empty() ? planner.for_drawn() : planner.for_given();
  require_free_choice_of_block(setting, *plan.first);
  return plan;
}

std::string integers_text(const Setting& setting, const Trial& trial, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto& [slot, value] : trial.shape.integers) {
    const bool follows = (setting.slots[slot].bounded && !setting.wishes.slots[slot].is_named &&
                          slot != leading_size(setting) && trial.shape.lengthening == 0) ||
                         (setting.slots[slot].is_presence() && value != 0);
    if ((trial.fault || trial.is_read(slot)) && !trial.shape.zeroed.contains(slot) && !follows) {
      parts.push_back(fmt::format("{}={}", setting.slots[slot].name(), value));
    }
  }
  return join(parts, separator);
}

}  // namespace ulpscope::audit

#include "src/commands/audit/routine/formula_difference.h"

#include <algorithm>

#include "src/commands/audit/routine/findings.h"
#include "src/commands/audit/routine/launch_choice.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

struct Layout {
  std::string name;
  std::string words;
};

bool are_at_seams(const Setting& setting, const Trial& trial, const FormulaDifference& difference) {
  const std::size_t version =
      setting.reading(difference.version).is_kernel ? difference.version : 0;
  const Dimensions& block = trial.shape.block;
  const std::array sizes{block.x, block.y, block.z};
  std::set<std::uint64_t> blocks;
  for (const Entry& entry : difference.entries) {
    if (!setting.reading(version).is_kernel || !has_written(setting, trial, version, entry)) {
      return false;
    }
    const auto thread = trial.accesses[version]
                            .writer_of(setting.reading(version), setting.element_of(version, entry))
                            .thread;
    const auto place = block.place_of(thread % block.count());
    bool is_at_edge = false;
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      const unsigned depth = std::max(1U, std::min(sizes[axis] / 8, 4U));
      is_at_edge = is_at_edge ||
                   (sizes[axis] > 2 && (place[axis] < depth || place[axis] + depth >= sizes[axis]));
    }
    if (!is_at_edge) {
      return false;
    }
    blocks.insert(thread / block.count());
  }
  return blocks.size() > 1;
}

/// Whether they lie in the outermost rows and columns, if the array has rows of that length.
bool are_at_border(const std::vector<std::size_t>& indices, std::size_t length, std::size_t row) {
  const std::size_t rows = (length + row - 1) / row;
  const auto is_outer = [](std::size_t place, std::size_t count) {
    const std::size_t depth = std::clamp<std::size_t>(count / 8, 1, 4);
    return count > 2 && (place < depth || place + depth >= count);
  };
  return std::ranges::all_of(indices, [&](std::size_t index) {
    return is_outer(index % row, row) || is_outer(index / row, rows);
  });
}

Layout layout_of(const Setting& setting, const Trial& trial, const FormulaDifference& difference) {
  const auto& entries = difference.entries;
  if (entries.size() == difference.judged) {
    return {"all", ""};
  }
  const std::size_t slot = entries[0].slot;
  const std::size_t fields = setting.slots[slot].own->fields.size();
  std::vector<std::size_t> indices;
  for (const Entry& entry : entries) {
    if (entry.slot == slot && (indices.empty() || indices.back() != entry.index / fields)) {
      indices.push_back(entry.index / fields);
    }
  }
  const std::size_t length = trial.shape.lengths[slot] / fields;
  if (indices.size() == length || difference.is_sample) {
    return {"other", ""};
  }
  if (indices.back() + 1 == length && indices.front() + indices.size() == length) {
    return {"tail", "They are the tail of " + setting.slots[slot].name() + "."};
  }
  std::vector<std::size_t> rows{length};
  for (const auto& [number, value] : trial.shape.integers) {
    rows.push_back(value > 2 && static_cast<std::size_t>(value) < length ? value : length);
  }
  if (std::ranges::any_of(rows,
                          [&](std::size_t row) { return are_at_border(indices, length, row); })) {
    return {"border", "They lie at the border of " + setting.slots[slot].name() + "."};
  }
  if (are_at_seams(setting, trial, difference)) {
    return {"seam",
            "They lie at the seams between blocks: each is written by a thread at the edge of its "
            "block."};
  }
  return {"other", ""};
}

/// Makes a launch simpler, one change at a time, and keeps each change under which the versions
/// still differ.
class Simplifier {
 public:
  Simplifier(const Setting& setting, Trial trial, const FormulaDifference& difference)
      : best(std::move(trial)),
        entry(difference.entries.front()),
        setting_(setting),
        version_(difference.version),
        do_all_write_(do_all_write(setting, best, {&entry, 1})),
        is_finite_(difference.is_first_finite) {}

  void lower_integer(std::size_t slot) {
    const auto& range = setting_.wishes.slots[slot].range_of(0);
    const std::int64_t lowest = range ? static_cast<std::int64_t>(range->low) : 1;
    for (std::int64_t step = 0; lowest + step < best.shape.integers.at(slot) && may_try();
         step = step < 4 ? step + 1 : 2 * step) {
      LaunchShape shape{best.shape.integers, best.shape.choice};
      shape.integers[slot] = lowest + step;
      try {
        Trial trial = try_with_launch(setting_, shape, best.draw, 2 * best.work());
        if (!trial.fault && (range || do_all_write(setting_, trial, outputs_of(setting_, trial)))) {
          const auto outputs = outputs_of(setting_, trial);
          adopt(std::move(trial), outputs);
        }
      } catch (const Error&) {
        continue;  // No launch fits.
      }
    }
  }

  /// Tries `wanted` for all of the slot, then for each half, and so on.
  void replace_values(std::size_t slot, double wanted) {
    const Slot& own = setting_.slots[slot];
    for (std::vector<std::pair<std::size_t, std::size_t>> parts{{0, best.inputs[slot].size()}};
         !parts.empty() && may_try();) {
      const auto [first, end] = parts.back();
      parts.pop_back();
      LaunchInputs inputs = best.inputs;
      for (std::size_t index = first; index < end; ++index) {
        const auto range =
            setting_.wishes.slots[slot].range_of(index).value_or(Interval{wanted, wanted});
        // The second pass, with ones, leaves the zeros.
        if (inputs[slot][index] != 0) {
          inputs[slot][index] = slot_word(own.narrowest(index),
                                          from_double(std::clamp(wanted, range.low, range.high)));
        }
      }
      if (inputs != best.inputs &&
          !adopt(try_inputs(setting_, best.shape, best.draw, std::move(inputs)), {entry}) &&
          end - first > 1) {
        parts.insert(parts.end(), {{first, (first + end) / 2}, {(first + end) / 2, end}});
      }
    }
  }

  Trial best;
  Entry entry;

 private:
  static constexpr std::uint64_t most_effort = 1 << 28;

  bool may_try() const { return effort_ + best.work() < most_effort; }

  bool adopt(Trial trial, const std::vector<Entry>& outputs) {
    effort_ += trial.work() + (1 << 19);
    if (trial.fault || outputs.empty() ||
        std::ranges::any_of(trial.accesses, [](const auto& one) { return one.race.has_value(); })) {
      return false;
    }
    const Judgement judgement = outputs.size() == 1
                                    ? Judgement(setting_, trial, outputs, true)
                                    : judge_within(setting_, trial, outputs, {}, 1 << 16);
    for (std::size_t place = 0; judgement.is_complete() && place < judgement.entries.size();
         ++place) {
      if (judgement.outcome(version_, place) == Judgement::Outcome::differ &&
          judgement.runs[version_]->outputs[place].value.is_finite() == is_finite_ &&
          do_all_write(setting_, trial, {&judgement.entries[place], 1}) == do_all_write_) {
        entry = judgement.entries[place];
        best = std::move(trial);
        return true;
      }
    }
    return false;
  }

  const Setting& setting_;
  std::size_t version_;
  // A simpler input must not show a difference of another sort.
  bool do_all_write_;
  bool is_finite_;
  std::uint64_t effort_ = 0;
};

}  // namespace

RoutineFinding formula_finding(const Setting& setting, const Trial& trial,
                               const FormulaDifference& difference) {
  constexpr std::size_t most_named = 256;
  const auto& entries = difference.entries;
  RoutineFinding finding{"different-formula", ""};
  for (const Entry& entry : std::span(entries).first(std::min(entries.size(), most_named))) {
    finding.elements.push_back(setting.name_of(entry));
  }
  const auto [pattern, words] = layout_of(setting, trial, difference);
  finding.pattern = pattern;
  const auto some =
      entries.size() <= 4
          ? listed(finding.elements)
          : fmt::format("{}, {}, {} and others up to {}", finding.elements[0], finding.elements[1],
                        finding.elements[2], setting.name_of(entries.back()));
  finding.text = difference.judged == 1
                     ? fmt::format("The exact values of {} differ.", some)
                     : fmt::format("The exact values differ in {} of the {} outputs{}: {}.",
                                   with_commas(entries.size()), with_commas(difference.judged),
                                   difference.is_sample ? " that were sampled" : "", some);
  finding.text += words.empty() ? "" : " " + words;
  for (const std::size_t version : {difference.version, std::size_t{0}}) {
    const routine::Reading& reading = setting.reading(version);
    const auto first = setting.name_of(entries[0]);
    if (!has_written(setting, trial, version, entries[0])) {
      finding.text += fmt::format(" {} never writes {}{}.", reading.name, first,
                                  reading.is_kernel && setting.wishes.grid
                                      ? "; check that this launch is large enough"
                                      : "");
      continue;
    }
    const auto writer =
        trial.accesses[version].writer_of(reading, setting.element_of(version, entries[0]));
    if (const auto place = place_in_version(setting, version, writer.line)) {
      finding.places.push_back(*place);
    }
    if (reading.is_kernel && finding.threads.empty()) {
      finding.threads.push_back(thread_text(setting, trial, version, writer.thread));
      finding.text += fmt::format(" {} is written by {}.", first, finding.threads.back());
    }
  }
  return finding;
}

std::pair<Trial, Entry> simplest_difference(const Setting& setting, Trial trial,
                                            const FormulaDifference& difference,
                                            const std::set<std::size_t>& free_integers) {
  if (trial.draw.given != nullptr) {
    return {std::move(trial), difference.entries.front()};
  }
  Simplifier simplifier(setting, std::move(trial), difference);
  for (const auto& [slot, value] : std::map(simplifier.best.shape.integers)) {
    if (free_integers.contains(slot) || setting.wishes.slots[slot].range_of(0)) {
      simplifier.lower_integer(slot);
    }
  }
  for (const double wanted : {0.0, 1.0}) {
    for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
      const bool is_array = setting.slots[slot].fixed_length != 1;
      if (!simplifier.best.shape.integers.contains(slot) && simplifier.best.is_read(slot) &&
          (is_array || wanted != 0) && !keeps_initial_value(setting, slot, {})) {
        simplifier.replace_values(slot, wanted);
      }
    }
  }
  return {std::move(simplifier.best), simplifier.entry};
}

}  // namespace ulpscope::audit

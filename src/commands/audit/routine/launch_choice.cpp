#include "src/commands/audit/routine/launch_choice.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ulpscope::audit {
namespace {

using InputKind = ptx::LaunchInput::Kind;

constexpr std::array axes{&Dimensions::x, &Dimensions::y, &Dimensions::z};

bool any_uses(const Setting& setting, InputKind kind, std::size_t axis) {
  return std::ranges::any_of(setting.sides.versions,
                             [&](const auto& one) { return uses_input(*one, kind, axis); });
}

[[noreturn]] void ask_for_launch(std::string_view reason) {
  throw NeedsLaunch("say how your program launches it, as in --grid 4 --block 256: {}", reason);
}

Dimensions usual_block(const Setting& setting) {
  for (const auto& version : setting.sides.versions) {
    const ptx::Program& program = version->plain.program();
    if (!program.shared_objects.empty() ||
        std::ranges::any_of(program.steps, &ptx::Step::waits_for_others)) {
      ask_for_launch("its threads work together, so the size of a block matters");
    }
  }
  if (setting.wishes.grid) {
    ask_for_launch("the grid alone does not say how many threads there are");
  }
  std::array<bool, 3> is_used{};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    is_used[axis] = any_uses(setting, InputKind::thread, axis);
  }
  const unsigned side = std::array{1U, 128U, 16U, 8U}[std::ranges::count(is_used, true)];
  return {is_used[0] ? side : 1, is_used[1] ? side : 1, is_used[2] ? side : 1};
}

/// How many units of the arguments the kernels read or write.
std::size_t reach_of(const Setting& setting, const Trial& trial) {
  std::size_t units = 0;
  for (std::size_t version = 0; version < trial.accesses.size(); ++version) {
    for (const routine::ArgumentUse& use : trial.accesses[version].arguments) {
      units += !setting.reading(version).is_kernel
                   ? 0
                   : use.flags.size() - std::ranges::count(use.flags, 0);
    }
  }
  return units;
}

/// The largest integer, and the product of all, as far as they can be sizes.
std::pair<double, double> sizes_of(const LaunchShape& shape, const Draw& draw) {
  double largest = 1;
  double product = 1;
  for (const auto& [slot, value] : shape.integers) {
    const double size = value > 0 && static_cast<std::size_t>(value) <= most_slot_numbers
                            ? static_cast<double>(value)
                            : 1;
    largest = std::max(largest, size);
    product *= size;
  }
  for (const SlotValues& values :
       draw.given != nullptr ? std::span(*draw.given) : std::span<const SlotValues>{}) {
    product = std::max(product, static_cast<double>(values.size()));
  }
  return {largest, std::clamp<double>(product, 1 << 14, most_slot_numbers)};
}

class GridSearch {
 public:
  GridSearch(const Setting& setting, LaunchShape first, const Draw& draw, std::uint64_t most_work)
      : shape(std::move(first)), setting_(setting), draw_(draw), most_work_(most_work) {
    shape.grid = {};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      if (any_uses(setting, InputKind::block, axis) && !widen(axis)) {
        break;
      }
    }
  }

  LaunchShape shape;

 private:
  /// Empty if the launch fails.
  std::optional<std::size_t> reach_with(std::size_t axis, unsigned blocks) {
    LaunchShape changed = shape;
    changed.grid.*axes[axis] = blocks;
    const Trial trial = try_launch(setting_, changed, draw_, most_work_, Tried::only_kernels);
    is_slow_ = trial.work() > 1 << 25;
    shape.lengths = trial.shape.lengths;
    return trial.fault ? std::nullopt : std::optional(reach_of(setting_, trial));
  }

  /// Returns false if the launch fails.
  bool widen(std::size_t axis) {
    const auto [largest, product] = sizes_of(shape, draw_);
    const double threads = shape.block.*axes[axis];
    const double most =
        axis == 0 ? 2 * product / threads : std::min(2 * product / threads, 32767.0);
    unsigned& enough = shape.grid.*axes[axis];
    // The first blocks may have nothing to do, so this begins with a thread for each index.
    const auto guess = static_cast<unsigned>(std::ceil(std::min(largest / threads, most)));
    auto reach = reach_with(axis, guess);
    if (!reach && !reach_with(axis, 1)) {
      return false;
    }
    for (enough = guess;; enough *= 2) {
      const auto wider = reach ? reach_with(axis, 2 * enough) : std::nullopt;
      if (!wider) {
        ask_for_launch("with more blocks it fails, so it relies on its grid");
      }
      if (std::exchange(reach, wider) == wider) {
        break;
      }
      if (enough > most) {
        ask_for_launch("more blocks keep using more of its arrays");
      }
    }
    // A small grid is narrowed down, so that it is what a program would launch.
    for (unsigned too_few = 0; !is_slow_ && enough - too_few > 1 + enough / 32;) {
      const unsigned middle = (enough + too_few) / 2;
      (reach_with(axis, middle) == reach ? enough : too_few) = middle;
    }
    ++enough;
    return true;
  }

  const Setting& setting_;
  const Draw& draw_;
  std::uint64_t most_work_;
  bool is_slow_ = false;
};

}  // namespace

bool uses_input(const routine::Reading& reading, InputKind kind, std::size_t axis) {
  return std::ranges::any_of(reading.plain.program().inputs, [&](const ptx::LaunchInput& input) {
    return input.kind == kind && input.index == axis && reading.plain.uses(input.value);
  });
}

Trial try_with_launch(const Setting& setting, LaunchShape shape, const Draw& draw,
                      std::uint64_t most_work) {
  if (!setting.has_kernel()) {
    return try_launch(setting, shape, draw, most_work);
  }
  shape.block = setting.wishes.block ? *setting.wishes.block : usual_block(setting);
  shape.grid = setting.wishes.grid.value_or(Dimensions{});
  return try_launch(setting,
                    setting.wishes.grid ? shape : GridSearch(setting, shape, draw, most_work).shape,
                    draw, most_work);
}

void require_free_choice_of_block(const Setting& setting, const Trial& trial) {
  if (!setting.has_kernel() || setting.wishes.block || trial.shape.block.count() == 1) {
    return;
  }
  LaunchShape shape = trial.shape;
  for (const auto axis : axes) {
    shape.block.*axis = std::max(1U, shape.block.*axis / 2);
  }
  const Trial other =
      try_launch(setting, GridSearch(setting, shape, trial.draw, most_launch_work).shape,
                 trial.draw, most_launch_work, Tried::only_kernels);
  bool is_same =
      !trial.fault && !other.fault && reach_of(setting, other) == reach_of(setting, trial);
  for (std::size_t version = 0; is_same && version < setting.versions(); ++version) {
    const routine::Reading& reading = setting.reading(version);
    if (!reading.is_kernel || ptx::depends_on_order(reading.plain.program())) {
      continue;
    }
    std::array both{trial.data[version], trial.data[version]};
    both[1].grid = other.shape.grid;
    both[1].block = other.shape.block;
    for (routine::LaunchData& data : both) {
      routine::PreparedLaunch prepared(reading.interface, data);
      reading.plain.run(prepared.launch);
    }
    is_same = both[0].values == both[1].values;
  }
  if (!is_same && !(trial.fault && other.fault)) {
    ask_for_launch("what it does depends on the size of a block");
  }
}

}  // namespace ulpscope::audit

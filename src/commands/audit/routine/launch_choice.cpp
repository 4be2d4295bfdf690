#include "src/commands/audit/routine/launch_choice.h"

#include <algorithm>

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
    for (const routine::ArgumentUse& use : setting.reading(version).is_kernel
                                               ? trial.accesses[version].arguments
                                               : std::vector<routine::ArgumentUse>{}) {
      units += use.flags.size() - std::ranges::count(use.flags, 0);
    }
  }
  return units;
}

/// No kernel that checks its index needs more threads along an axis than this.
double most_useful_threads(const LaunchShape& shape, const Draw& draw) {
  double product = 1;
  for (const auto& [slot, value] : shape.integers) {
    product *= static_cast<double>(std::max<std::int64_t>(value, 1));
  }
  for (const SlotValues& values : draw.given != nullptr ? *draw.given : GivenLaunch{}) {
    product = std::max(product, static_cast<double>(values.size()));
  }
  return std::clamp<double>(product, 1 << 14, most_slot_numbers);
}

class GridSearch {
 public:
  GridSearch(const Setting& setting, const LaunchShape& shape, const Draw& draw,
             std::uint64_t most_work)
      : setting_(setting),
        most_work_(most_work),
        best_(try_launch(setting, shape, draw, most_work)) {}

  /// Returns false if the launch fails.
  bool widen(std::size_t axis) {
    const double most =
        2 * most_useful_threads(best_.shape, best_.draw) / (best_.shape.block.*axes[axis]);
    unsigned too_few = 0;
    for (std::size_t reach = 0; !best_.fault && reach != reach_of(setting_, best_);) {
      const unsigned blocks = best_.shape.grid.*axes[axis];
      if (blocks > most || (axis != 0 && blocks > 1 << 14)) {
        ask_for_launch("more blocks keep using more of its arrays");
      }
      reach = reach_of(setting_, best_);
      Trial wider = with_blocks(axis, 2 * blocks);
      if (wider.fault) {
        ask_for_launch("with more blocks it fails, so it relies on its grid");
      }
      if (reach_of(setting_, wider) != reach) {
        too_few = blocks;
        best_ = std::move(wider);
      }
    }
    // Small grids are narrowed down, so that they are what a program would launch.
    for (unsigned enough = best_.shape.grid.*axes[axis]; enough - too_few > 1 + enough / 32;) {
      Trial narrower = with_blocks(axis, (enough + too_few) / 2);
      (reach_of(setting_, narrower) == reach_of(setting_, best_) ? enough : too_few) =
          narrower.shape.grid.*axes[axis];
      best_.shape.grid.*axes[axis] = enough;
    }
    best_ = best_.fault ? std::move(best_) : with_blocks(axis, best_.shape.grid.*axes[axis] + 1);
    return !best_.fault;
  }

  Trial result() { return std::move(best_); }

 private:
  Trial with_blocks(std::size_t axis, unsigned blocks) const {
    LaunchShape shape = best_.shape;
    shape.grid.*axes[axis] = blocks;
    return try_launch(setting_, shape, best_.draw, most_work_);
  }

  const Setting& setting_;
  std::uint64_t most_work_;
  Trial best_;
};

Trial with_covering_grid(const Setting& setting, LaunchShape shape, const Draw& draw,
                         std::uint64_t most_work) {
  shape.grid = {};
  GridSearch search(setting, shape, draw, most_work);
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (any_uses(setting, InputKind::block, axis) && !search.widen(axis)) {
      break;
    }
  }
  return search.result();
}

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
  return setting.wishes.grid ? try_launch(setting, shape, draw, most_work)
                             : with_covering_grid(setting, shape, draw, most_work);
}

void require_free_choice_of_block(const Setting& setting, const Trial& trial) {
  if (!setting.has_kernel() || setting.wishes.block || trial.shape.block.count() == 1) {
    return;
  }
  LaunchShape shape = trial.shape;
  for (const auto axis : axes) {
    shape.block.*axis = std::max(1U, shape.block.*axis / 2);
  }
  const Trial other = with_covering_grid(setting, shape, trial.draw, most_launch_work);
  bool is_same =
      !trial.fault && !other.fault && reach_of(setting, other) == reach_of(setting, trial);
  for (std::size_t version = 0; is_same && version < setting.versions(); ++version) {
    const routine::Reading& reading = setting.reading(version);
    if (!reading.is_kernel || ptx::depends_on_order(reading.plain.program())) {
      continue;
    }
    std::array both{trial.data[version], other.data[version]};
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

#include "src/program/routine/run/access_check.h"

#include <algorithm>
#include <bit>

#include "device/ptx/lanes.h"
#include "src/program/routine/run/race_finder.h"

namespace ulpscope::routine {
namespace {

/// With more bytes in the arrays than this, races are sought in a sample of the blocks.
constexpr std::size_t most_watched_bytes = 16 << 20;
constexpr std::uint64_t sampled_runs = 32;  // Of four neighbouring blocks each.

/// The launch must be watched again, in smaller units of memory.
struct NarrowAccess {};

class AccessChecker : public ptx::Observer {
 public:
  AccessChecker(const ptx::Program& program, const Launch& launch,
                std::map<std::size_t, int>& unit_bits)
      : program_(program),
        unit_bits_(unit_bits),
        blocks_(launch.grid.count()),
        block_threads_(static_cast<std::uint32_t>(launch.block.count())) {
    report.arguments.resize(launch.arguments.size());
    report.has_run.resize(program.steps.size());
    std::size_t bytes = 0;
    for (const Argument& one : launch.arguments) {
      bytes += one.bytes.size();
    }
    report.has_sampled_races = bytes > most_watched_bytes && blocks_ > 4 * sampled_runs;
    for (const ptx::Step& step : program.steps) {
      kinds_.push_back(step.op == "load" || step.op == "store" ? Kind::access : Kind::other);
      if (step.op == "fence" || step.type.format != nullptr) {
        kinds_.back() = step.op == "fence" ? Kind::fence : Kind::arithmetic;
      }
    }
  }

  void begin_launch(const ptx::Memory& memory, std::span<const std::byte> /*registers*/) override {
    memory_ = &memory;
    races_.emplace(program_, memory.views().size(), block_threads_);
    for (const ptx::MemoryView& view : memory.views()) {
      const auto narrow = unit_bits_.find(units_.size());
      units_.push_back(narrow == unit_bits_.end() ? 2 : narrow->second);
      if (view.argument) {
        ArgumentUse& use = report.arguments[*view.argument];
        use.unit_bits = units_.back();
        use.flags.resize((view.bytes >> use.unit_bits) + 1);
      }
    }
  }

  void begin_block(std::uint64_t block) override {
    first_thread_ = static_cast<std::uint32_t>(block * block_threads_);
    seeks_races_ =
        blocks_ * block_threads_ > 1 &&
        (!report.has_sampled_races || block % (blocks_ / sampled_runs) < 4 || block + 4 >= blocks_);
    races_->begin_block(block);
  }

  bool before(const ptx::LaneOperands& operands, const ptx::ActiveLanes& lanes) override {
    const auto step = static_cast<std::uint32_t>(operands.step - program_.steps.data());
    report.has_run[step] = 1;
    if (kinds_[step] == Kind::access) {
      lanes.for_each([&](std::size_t lane) { access(operands, lane, step); });
    } else if (kinds_[step] == Kind::fence) {
      races_->fence();
    } else if (kinds_[step] == Kind::arithmetic) {
      const std::size_t weight = operands.step->op == "dot" ? 2 * operands.step->in.size() : 1;
      lanes.for_each([&](std::size_t /*lane*/) { report.arithmetic += weight; });
    }
    return false;
  }

  void meet_apart(const ptx::Step& step, std::size_t lane) override {
    throw ptx::ThreadFault({ptx::ThreadFault::Kind::waits_in_vain, step.line, lane});
  }
  void synchronise_block() override { races_->synchronise_block(); }
  void synchronise_warp(std::size_t warp, std::uint32_t lanes) override {
    races_->synchronise_warp(warp, lanes);
  }

  std::set<std::size_t>
      completed_by_caller;  // Arguments in which what a caller writes is no result.
  AccessReport report;

 private:
  enum class Kind : std::uint8_t { other, access, fence, arithmetic };

  void access(const ptx::LaneOperands& operands, std::size_t lane, std::uint32_t step) {
    const auto [number, offset] = memory_->place_of(operands, lane);
    const ptx::MemoryView& view = memory_->views()[number];
    const std::size_t bytes = operands.step->type.width / 8;
    if (view.space == ptx::Space::local) {
      return;
    }
    const int unit_bits = units_[number];
    if (bytes >> unit_bits == 0) {
      unit_bits_[number] = std::countr_zero(bytes);
      throw NarrowAccess{};
    }
    const bool is_shared = view.space == ptx::Space::shared;
    if (is_shared && view.object->bytes == 0) {
      report.shared_end = std::max(report.shared_end, offset + bytes);
    }
    const bool is_write = operands.out == nullptr;
    const auto thread = static_cast<std::uint32_t>(first_thread_ + lane);
    for (std::size_t unit = offset >> unit_bits; unit < (offset + bytes) >> unit_bits; ++unit) {
      if (view.argument && is_write && operands.step->line.line == 0 &&
          completed_by_caller.contains(*view.argument)) {
        continue;
      }
      if (view.argument) {
        ArgumentUse& use = report.arguments[*view.argument];
        use.end = std::max(use.end, offset + bytes);
        note_use(use, unit, thread, step);
      } else if (view.space == ptx::Space::global && view.is_writable &&
                 blocks_ * block_threads_ == 1) {
        note_state(view, number, unit, *operands.step);
      }
      if (!seeks_races_ || !view.is_writable || report.race) {
        continue;
      }
      std::uint32_t value = 0;
      if (is_write) {
        std::memcpy(
            &value,
            operands.in[1] + lane * std::max<std::size_t>(bytes, 4) + (unit << unit_bits) - offset,
            1U << unit_bits);
      }
      if (const auto rival = races_->visit(number, is_shared, unit, thread, step, value)) {
        const ptx::Step& theirs = program_.steps[rival->step];
        report.race = {{rival->thread, theirs.line, theirs.out == ptx::no_register},
                       {thread, operands.step->line, is_write},
                       view.argument ? "" : view.object->name,
                       view.argument.value_or(0),
                       offset,
                       bytes};
      }
    }
  }

  void note_state(const ptx::MemoryView& view, std::size_t number, std::size_t unit,
                  const ptx::Step& step) {
    const bool is_write = step.out == ptx::no_register;
    const bool was_read_first = !first_uses_.try_emplace({number, unit}, is_write).first->second;
    if (is_write && was_read_first && step.line.line != 0 && !view.object->name.empty()) {
      report.kept_state.emplace(view.object->name, step.line);
    }
  }

  void note_use(ArgumentUse& use, std::size_t unit, std::uint32_t thread, std::uint32_t step) {
    const ptx::Step& access = program_.steps[step];
    std::uint8_t& flags = use.flags[unit];
    if ((flags & ArgumentUse::written) != 0 &&
        use.last_writes[unit].first - first_thread_ >= block_threads_) {
      report.are_blocks_linked = true;
    }
    if (access.out == ptx::no_register) {
      use.last_writes.resize(use.flags.size());
      use.last_writes[unit] = {thread, step};
      flags |= ArgumentUse::written;
    } else if (flags == 0) {
      flags = access.atomicity == ptx::Atomicity::none ? ArgumentUse::read_first
                                                       : ArgumentUse::updated_first;
    }
  }

  const ptx::Program& program_;
  std::map<std::size_t, int>& unit_bits_;  // Of the views that need smaller units than the usual.
  const std::uint64_t blocks_;
  const std::uint32_t block_threads_;
  std::vector<Kind> kinds_;
  std::vector<int> units_;
  std::map<std::pair<std::size_t, std::size_t>, bool>
      first_uses_;  // By view and unit: was it a write?
  const ptx::Memory* memory_ = nullptr;
  std::optional<RaceFinder> races_;
  std::uint32_t first_thread_ = 0;
  bool seeks_races_ = false;
};

/// A kernel's parameters mostly reach it without a load.
void note_parameters(const ptx::Machine& machine, AccessReport& report) {
  for (const ptx::LaunchInput& input : machine.program().inputs) {
    if (input.kind == ptx::LaunchInput::Kind::parameter && machine.uses(input.value)) {
      ArgumentUse& use = report.arguments[input.index];
      for (std::size_t byte = 0; byte * 8 < static_cast<std::size_t>(input.type.width); ++byte) {
        use.flags[(input.offset + byte) >> use.unit_bits] |= ArgumentUse::read_first;
      }
    }
  }
}

}  // namespace

Access AccessReport::writer_of(const Reading& reading, Element element) const {
  const Quantity& quantity = reading.interface.quantities[element.quantity];
  const ArgumentUse& use = arguments[quantity.argument];
  const auto [thread, step] =
      use.last_writes[(quantity.start + quantity.offset_of(element.index)) >> use.unit_bits];
  return {thread, reading.plain.program().steps[step].line, true};
}

AccessReport check_accesses(const Reading& reading, const LaunchData& data,
                            std::uint64_t most_work) {
  if (data.grid.count() * data.block.count() >= 1U << 31) {
    throw Error("a launch may have up to 2^31 threads");
  }
  for (std::map<std::size_t, int> unit_bits;;) {
    LaunchData copy = data;
    PreparedLaunch prepared(reading.interface, copy);
    prepared.launch.limit = std::chrono::hours(24);  // The work is limited instead.
    AccessChecker checker(reading.plain.program(), prepared.launch, unit_bits);
    for (const Descriptor& one : reading.interface.descriptors) {
      if (reading.is_read_by_gcc) {
        checker.completed_by_caller.insert(one.place.argument);
      }
    }
    try {
      checker.report.work = reading.plain.run(prepared.launch, {&checker, {}, most_work}).work;
    } catch (const NarrowAccess&) {
      continue;
    }
    note_parameters(reading.plain, checker.report);
    return std::move(checker.report);
  }
}

}  // namespace ulpscope::routine

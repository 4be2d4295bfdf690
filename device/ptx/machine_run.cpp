#include <algorithm>
#include <chrono>
#include <ctime>
#include <numeric>
#include <random>

#include "device/ptx/lane_scheduler.h"
#include "device/ptx/lanes.h"
#include "device/ptx/machine.h"
#include "device/ptx/uncertainty.h"
#include "support/context.h"

namespace ulpscope::ptx {
namespace {

/// Blocks whose threads have nothing to do with each other run side by side, up to this many lanes.
constexpr std::size_t usual_lanes = 256;
/// Choosing a step takes about as long as running it for this many lanes.
constexpr std::uint64_t work_of_a_step = 24;

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

template <class Word>
void copy_lanes(std::byte* __restrict to, const std::byte* __restrict from, ActiveLanes lanes) {
  for (std::size_t lane = lanes.range.first; lane < lanes.range.end; ++lane) {
    const Word mask = -static_cast<Word>(lanes.mask[lane]);
    set_lane(to, lane, (lane_of<Word>(from, lane) & mask) | (lane_of<Word>(to, lane) & ~mask));
  }
}

std::uint64_t word_of_lane(const std::byte* values, std::size_t lane, bool is_wide) {
  return is_wide ? lane_of<std::uint64_t>(values, lane) : lane_of<std::uint32_t>(values, lane);
}

void set_word_of_lane(std::byte* values, std::size_t lane, bool is_wide, std::uint64_t word) {
  is_wide ? set_lane(values, lane, word) : set_lane(values, lane, static_cast<std::uint32_t>(word));
}

/// Unlike the time of day, it does not run on while other work has the processor.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace

/// One call of `run`.
class Machine::Run {
 public:
  Run(const Machine& machine, const Launch& launch, const Supervision& supervision)
      : machine_(machine),
        launch_(launch),
        supervision_(supervision),
        observer_(supervision.observer),
        binding_(machine.program_, launch),
        block_lanes_(launch.block.count()),
        blocks_at_once_(machine.has_cooperation_ || observer_ != nullptr ||
                                !supervision.blocks.empty()
                            ? 1
                            : std::max<std::size_t>(1, usual_lanes / block_lanes_)),
        lanes_(block_lanes_ * blocks_at_once_),
        slot_bytes_((lanes_ * 4 + sizeof(CacheLine) - 1) / sizeof(CacheLine) * sizeof(CacheLine)),
        frame_((machine.frame_words_ + 2) * slot_bytes_ / sizeof(CacheLine)),
        memory_(machine.program_, binding_, launch.shared_bytes, lanes_),
        uncertainty_(memory_),
        end_(static_cast<std::uint32_t>(machine.code_.size())),
        scheduler_(end_) {
    fill_registers();
    for (const Bound& bound : machine.code_) {
      const Step& step = machine.program_.steps[bound.step];
      auto& lanes_of =
          operands_.emplace_back(&step, step.out == no_register ? nullptr : at(step.out));
      for (std::size_t position = 0; position < std::min(step.in.size(), lanes_of.in.size());
           ++position) {
        lanes_of.in[position] = at(step.in[position]);
      }
    }
  }

  LaunchResult run() {
    result_.endings.assign(launch_.patience_seconds != 0 ? launch_.cases : 0, case_not_run);
    result_.uncertain.resize(machine_.has_doubts() ? launch_.cases : 0);
    if (observer_ != nullptr) {
      observer_->begin_launch(memory_, std::as_bytes(std::span(frame_)));
    }
    std::vector blocks(supervision_.blocks.begin(), supervision_.blocks.end());
    if (blocks.empty() && launch_.order != 0 && blocks_at_once_ == 1) {
      blocks.resize(launch_.grid.count());
      std::iota(blocks.begin(), blocks.end(), 0);
      mix(blocks);
    }
    const std::uint64_t count = blocks.empty() ? launch_.grid.count() : blocks.size();
    for (std::uint64_t index = 0; index < count && !has_given_up_; index += blocks_at_once_) {
      block_ = blocks.empty() ? index : blocks[index];
      try {
        run_blocks(std::min<std::uint64_t>(blocks_at_once_, count - index));
      } catch (ThreadFault& fault) {
        fault.facts.block = block_ + fault.facts.lane / block_lanes_;
        fault.facts.lane %= block_lanes_;
        throw;
      }
    }
    if (observer_ != nullptr) {
      observer_->end_launch();
    }
    result_.uncertain_bytes = uncertainty_.of_arguments(launch_.arguments.size());
    return std::move(result_);
  }

 private:
  std::byte* slot(std::size_t number) { return frame_.front().bytes.data() + number * slot_bytes_; }
  std::byte* at(Register value) { return slot(machine_.slots_[value]); }
  std::byte* scratch() { return slot(machine_.frame_words_); }

  void fill(Register value, LaneRange lanes, std::uint64_t bits) {
    if (machine_.slots_[value] >= machine_.frame_words_) {
      return;
    }
    std::byte* const values = at(value);
    const bool is_wide = machine_.program_.registers[value].is_wide;
    for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
      set_word_of_lane(values, lane, is_wide, bits);
    }
  }

  void fill_registers() {
    const Program& program = machine_.program_;
    std::vector<bool> is_filled(machine_.frame_words_);
    for (Register value = 0; value < program.registers.size(); ++value) {
      const auto number = machine_.slots_[value];
      if (program.registers[value].constant && number < is_filled.size() && !is_filled[number]) {
        is_filled[number] = true;
        fill(value, {0, lanes_}, *program.registers[value].constant);
      }
    }
    for (const LaunchInput& input : program.inputs) {
      const bool is_rank = input.kind == LaunchInput::Kind::thread_rank;
      if (!is_rank && input.kind != LaunchInput::Kind::thread) {
        fill(input.value, {0, lanes_}, binding_.value_of(input));
        continue;
      }
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        const auto rank = lane % block_lanes_;
        fill(input.value, {lane, lane + 1},
             is_rank ? rank : launch_.block.place_of(rank)[input.index]);
      }
    }
  }

  template <class Items>
  void mix(Items& items) {
    for (std::size_t left = items.size(); launch_.order != 0 && left > 1; --left) {
      std::swap(items[left - 1], items[random_() % left]);
    }
  }

  void run_blocks(std::size_t count) {
    for (const LaunchInput& input : machine_.program_.inputs) {
      for (std::size_t index = 0; input.kind == LaunchInput::Kind::block && index < count;
           ++index) {
        fill(input.value, {index * block_lanes_, (index + 1) * block_lanes_},
             launch_.grid.place_of(block_ + index)[input.index]);
      }
    }
    const std::size_t first_case = block_ * block_lanes_;
    std::size_t lanes = count * block_lanes_;
    if (launch_.cases != 0) {
      lanes = std::min(lanes, launch_.cases - std::min(first_case, launch_.cases));
    }
    if (!result_.endings.empty() && lanes != 0) {
      std::fill_n(&result_.endings[first_case], lanes, case_finished);
      looping_since_ = 0;
    }
    uncertainty_.begin_block(block_);
    if (observer_ != nullptr) {
      observer_->begin_block(block_);
    }
    for (std::uint32_t place = lanes == 0 ? end_ : scheduler_.start(lanes); place != end_;) {
      place = take_step(place);
      if (place >= scheduler_.next_waiting()) {
        place = scheduler_.schedule(place);
      }
      while (place == end_ && has_parked_ && wake_parked()) {
        place = scheduler_.schedule(end_);
      }
    }
    for (std::size_t lane = 0;
         uncertainty_.has_begun() && !result_.uncertain.empty() && lane < lanes; ++lane) {
      result_.uncertain[first_case + lane] = uncertainty_.has_lane(lane) ? 1 : 0;
    }
    if (result_.work >= next_check_) {
      check_limits();
    }
  }

  /// Returns the place at which the active lanes go on.
  std::uint32_t take_step(std::uint32_t place) {
    const Bound& bound = machine_.code_[place];
    result_.work += work_of_a_step + scheduler_.active_count();
    if (bound.action == Action::branch) {
      if (bound.target <= place && result_.work >= next_check_ && !check_limits()) {
        return give_up_active_lanes();
      }
      if (observer_ != nullptr) {
        observer_->before(operands_[place], scheduler_.active());
      }
      return scheduler_.branch(operands_[place].in[0], bound.target, place + 1);
    }
    if (bound.action == Action::serial_begin) {
      return run_serially(place + 1);
    }
    if (bound.action >= Action::barrier && !gather_lanes(place)) {
      return scheduler_.schedule(place);
    }
    act(place, scheduler_.active());
    return place + 1;
  }

  void act(std::uint32_t place, const ActiveLanes& lanes) {
    const LaneOperands& operands = operands_[place];
    if (observer_ == nullptr) {
      carry_out(machine_.code_[place], operands, lanes);
    } else if (!observer_->before(operands, lanes)) {
      carry_out(machine_.code_[place], operands, lanes);
      observer_->after(operands, lanes);
    }
  }

  void carry_out(const Bound& bound, const LaneOperands& operands, const ActiveLanes& lanes) {
    switch (bound.action) {
      case Action::compute:
        return compute(bound, operands, lanes);
      case Action::load:
      case Action::store:
        return access(bound.action, operands, lanes);
      case Action::doubt:
        return operands.step->type.is_wide() ? doubt<std::uint64_t>(operands, lanes)
                                             : doubt<std::uint32_t>(operands, lanes);
      case Action::dot:
        return add_products(*bound.core, operands, lanes);
      case Action::unordered:
        return copy_unordered(operands, lanes);
      case Action::barrier:
        return pass_barrier(operands, lanes);
      case Action::warp_sync:
      case Action::warp_shuffle:
      case Action::warp_ballot:
      case Action::warp_active:
        return exchange_in_warps(bound.action, operands, lanes);
      case Action::nothing:
        return;
      default:
        throw ThreadFault({.kind = operands.step->number == 0 ? ThreadFault::Kind::trap
                                                              : ThreadFault::Kind::beyond_model,
                           .line = operands.step->line,
                           .lane = lanes.range.first,
                           .trap_number = operands.step->number});
    }
  }

  /// Throws, or returns false if the cases at hand have had their time.
  bool check_limits() {
    next_check_ = result_.work + (1 << 18);
    throw_if_interrupted();
    if (result_.work > supervision_.most_work) {
      throw TooMuchWork();
    }
    if (launch_.patience_seconds != 0) {
      const double now = thread_seconds();
      looping_since_ = looping_since_ == 0 ? now : looping_since_;
      return now - looping_since_ <= launch_.patience_seconds;
    }
    if (std::chrono::steady_clock::now() - start_ > limit_) {
      throw NoAnswer(limit_);
    }
    return true;
  }

  /// The lanes that wait behind the loop then go on.
  std::uint32_t give_up_active_lanes() {
    scheduler_.active().for_each([&](std::size_t lane) {
      result_.endings.at(block_ * block_lanes_ + lane) = case_timed_out;
    });
    looping_since_ = 0;
    has_given_up_ = true;
    return scheduler_.schedule(end_);
  }

  void compute(const Bound& bound, const LaneOperands& operands, const ActiveLanes& lanes) {
    if (lanes.mask == nullptr || !bound.must_preserve) {
      return execute(*bound.instruction, operands, lanes.range);
    }
    execute(*bound.instruction, {operands.step, scratch(), operands.in}, lanes.range);
    bound.instruction->gives_wide ? copy_lanes<std::uint64_t>(operands.out, scratch(), lanes)
                                  : copy_lanes<std::uint32_t>(operands.out, scratch(), lanes);
  }

  void access(Action action, const LaneOperands& operands, const ActiveLanes& lanes) {
    if (launch_.cases == 0 && observer_ == nullptr &&
        (uncertainty_.has_begun() || operands.step->atomicity == Atomicity::ordered)) {
      uncertainty_.follow(operands, lanes);
    }
    action == Action::load ? memory_.load(operands, lanes) : memory_.store(operands, lanes);
  }

  template <class Word>
  void doubt(const LaneOperands& operands, const ActiveLanes& lanes) {
    const auto differ = [&](std::size_t lane) {
      return lane_of<Word>(operands.in[0], lane) ^ lane_of<Word>(operands.in[1], lane);
    };
    Word any = 0;
    for (std::size_t lane = lanes.range.first; lane < lanes.range.end; ++lane) {
      any |= differ(lane);
    }
    for (std::size_t lane = lanes.range.first; any != 0 && lane < lanes.range.end; ++lane) {
      if (lanes.has(lane) && differ(lane) != 0) {
        uncertainty_.mark_lane(lane);
      }
    }
  }

  void copy_unordered(const LaneOperands& operands, const ActiveLanes& lanes) {
    const bool is_wide = operands.step->type.is_wide();
    lanes.for_each([&](std::size_t lane) {
      set_word_of_lane(operands.out, lane, is_wide, word_of_lane(operands.in[0], lane, is_wide));
      if (launch_.grid.count() * block_lanes_ > 1) {
        uncertainty_.mark_lane(lane);
      }
    });
  }

  void add_products(const TensorCore& core, const LaneOperands& operands,
                    const ActiveLanes& lanes) {
    const Step& step = *operands.step;
    const std::size_t words = step.in.size() / 2;
    const int width = step.from.width;
    const std::size_t per_word = std::max(1, 32 / width);
    // Products of zeros take no part, so they can fill up a short form of the instruction.
    const std::size_t length = std::max(words * per_word, core.form.length());
    std::vector<Word> terms(2 * length + 1);
    lanes.for_each([&](std::size_t lane) {
      for (std::size_t index = 0; index < 2 * words * per_word; ++index) {
        const auto word = word_of_lane(at(step.in[index / per_word]), lane, width == 64);
        terms[index / (words * per_word) * length + index % (words * per_word)] =
            word >> index % per_word * width & static_cast<Word>(low_bits(width));
      }
      terms.back() = word_of_lane(at(step.in.back()), lane, step.type.is_wide()) &
                     static_cast<Word>(low_bits(step.type.width));
      set_word_of_lane(operands.out, lane, step.type.is_wide(),
                       model_dot(core.form, core.path, terms));
    });
  }

  /// Returns the place after the serial steps.
  std::uint32_t run_serially(std::uint32_t first) {
    std::vector<std::size_t> order;
    scheduler_.active().for_each([&](std::size_t lane) { order.push_back(lane); });
    mix(order);
    std::uint32_t place = first;
    for (const std::size_t lane : order) {
      for (place = first; machine_.code_[place].action != Action::serial_end; ++place) {
        act(place, {{lane, lane + 1}});
      }
      result_.work += work_of_a_step * (place - first);
    }
    return place + 1;
  }

  /// A bit for each lane of the warp that begins at `first` for which `holds`.
  template <class Holds>
  std::uint32_t bits_of_warp(std::size_t first, const Holds& holds) const {
    std::uint32_t bits = 0;
    for (std::size_t lane = first; lane < std::min(first + warp_lanes, scheduler_.lanes());
         ++lane) {
      bits |= (holds(lane) ? 1U : 0U) << (lane - first);
    }
    return bits;
  }

  std::uint32_t mask_at(std::uint32_t place, std::size_t lane) const {
    return lane_of<std::uint32_t>(operands_[place].in[0], lane);
  }

  /// Parks the active lanes that must wait at this step for others, and returns whether none must.
  bool gather_lanes(std::uint32_t place) {
    const Action action = machine_.code_[place].action;
    if (scheduler_.are_all_active() || action == Action::warp_active) {
      return true;
    }
    const std::size_t count = scheduler_.active_count();
    for (std::size_t first = 0; first < scheduler_.lanes(); first += warp_lanes) {
      const std::uint32_t absent = bits_of_warp(first, [&](std::size_t lane) {
        return scheduler_.is_live(lane) && !scheduler_.is_active(lane);
      });
      for (std::size_t lane = first; lane < std::min(first + warp_lanes, scheduler_.lanes());
           ++lane) {
        if (scheduler_.is_active(lane) &&
            (action == Action::barrier || (mask_at(place, lane) & absent) != 0)) {
          scheduler_.park(lane, place);
          has_parked_ = true;
        }
      }
    }
    return scheduler_.active_count() == count;
  }

  Action waiting_at(std::size_t lane) const {
    return scheduler_.is_parked(lane) ? machine_.code_[scheduler_.place_of(lane)].action
                                      : Action::nothing;
  }

  /// Lets the parked lanes of one warp go on whose partners have all arrived or ended.
  bool wake_in_warp(std::size_t first) {
    for (std::size_t lane = first; lane < std::min(first + warp_lanes, scheduler_.lanes());
         ++lane) {
      if (waiting_at(lane) <= Action::barrier) {
        continue;
      }
      const std::uint32_t place = scheduler_.place_of(lane);
      // The lanes of a __syncwarp need not come to the same one.
      const bool is_plain = waiting_at(lane) == Action::warp_sync;
      const std::uint32_t needed =
          mask_at(place, lane) &
          bits_of_warp(first, [&](std::size_t other) { return scheduler_.is_live(other); });
      const std::uint32_t arrived = bits_of_warp(first, [&](std::size_t other) {
        return is_plain ? waiting_at(other) == Action::warp_sync
                        : scheduler_.is_parked(other) && scheduler_.place_of(other) == place &&
                              mask_at(place, other) == mask_at(place, lane);
      });
      if ((needed & ~arrived) != 0) {
        continue;
      }
      for (std::size_t other = first; other < first + warp_lanes; ++other) {
        if ((needed >> (other - first) & 1) != 0 || other == lane) {
          scheduler_.resume(other, scheduler_.place_of(other) + (is_plain ? 1 : 0));
        }
      }
      if (is_plain && observer_ != nullptr) {
        observer_->synchronise_warp(first / warp_lanes, needed);
      }
      return true;
    }
    return false;
  }

  /// No lane can run. Returns false if that is because all have ended.
  bool wake_parked() {
    bool has_woken = false;
    for (std::size_t first = 0; first < scheduler_.lanes(); first += warp_lanes) {
      has_woken = wake_in_warp(first) || has_woken;
    }
    std::vector<std::size_t> parked;
    bool is_one_barrier = true;
    for (std::size_t lane = 0; !has_woken && lane < scheduler_.lanes(); ++lane) {
      if (scheduler_.is_parked(lane)) {
        parked.push_back(lane);
        is_one_barrier =
            is_one_barrier && scheduler_.place_of(lane) == scheduler_.place_of(parked[0]);
      }
    }
    if (!is_one_barrier && observer_ != nullptr && waiting_at(parked[0]) == Action::barrier) {
      observer_->meet_apart(*operands_[scheduler_.place_of(parked[0])].step, parked[0]);
    }
    for (const std::size_t lane : parked) {
      const LaneOperands& operands = operands_[scheduler_.place_of(lane)];
      if (waiting_at(lane) != Action::barrier || (!is_one_barrier && operands.out != nullptr)) {
        throw ThreadFault({ThreadFault::Kind::waits_in_vain, operands.step->line, lane});
      }
      scheduler_.resume(lane, scheduler_.place_of(lane) + (is_one_barrier ? 0 : 1));
    }
    if (!is_one_barrier) {
      pass_barrier({}, {});
    }
    return has_parked_ = has_woken || !parked.empty();
  }

  void pass_barrier(const LaneOperands& operands, const ActiveLanes& lanes) {
    uncertainty_.pass_barrier();
    if (observer_ != nullptr) {
      observer_->synchronise_block();
    }
    if (operands.out == nullptr) {
      return;
    }
    std::uint32_t count = 0;
    bool is_uncertain = false;
    lanes.for_each([&](std::size_t lane) {
      count += lane_of<bool>(operands.in[0], lane) ? 1 : 0;
      is_uncertain = is_uncertain || uncertainty_.has_lane(lane);
    });
    lanes.for_each([&](std::size_t lane) {
      set_lane(operands.out, lane, count);
      if (is_uncertain) {
        uncertainty_.mark_lane(lane);
      }
    });
  }

  void exchange_in_warps(Action action, const LaneOperands& operands, const ActiveLanes& lanes) {
    const bool is_wide = operands.step->type.is_wide();
    std::array<int, max_lanes> sources;
    for (std::size_t first = lanes.range.first / warp_lanes * warp_lanes; first < lanes.range.end;
         first += warp_lanes) {
      const std::uint32_t present =
          bits_of_warp(first, [&](std::size_t lane) { return scheduler_.is_active(lane); });
      const std::uint32_t uncertain =
          !uncertainty_.has_begun()
              ? 0
              : bits_of_warp(first, [&](std::size_t lane) { return uncertainty_.has_lane(lane); });
      const std::uint32_t ayes =
          action != Action::warp_ballot ? ~0U : bits_of_warp(first, [&](std::size_t lane) {
            return lane_of<bool>(operands.in[1], lane);
          });
      std::uint32_t told = 0;
      for (std::uint32_t left = present; left != 0; left &= left - 1) {
        const std::size_t lane = first + std::countr_zero(left);
        const std::uint32_t partners =
            present &
            (action == Action::warp_active ? ~0U : lane_of<std::uint32_t>(operands.in[0], lane));
        std::uint32_t used = action == Action::warp_ballot ? partners : 0;
        if (action == Action::warp_shuffle) {
          const std::uint32_t source = lane_of<std::uint32_t>(operands.in[2], lane) % warp_lanes;
          used = 1U << source;
          sources[lane] = (partners & used) != 0 ? static_cast<int>(first + source) : -1;
          set_word_of_lane(
              operands.out, lane, is_wide,
              sources[lane] < 0 ? 0 : word_of_lane(operands.in[1], first + source, is_wide));
        } else if (action != Action::warp_sync) {
          set_lane(operands.out, lane, partners & ayes);
        }
        if ((used & (uncertain | ~partners)) != 0) {
          uncertainty_.mark_lane(lane);
        }
        if (observer_ != nullptr && action != Action::warp_active && (partners & ~told) != 0) {
          observer_->synchronise_warp(first / warp_lanes, partners);
          told |= partners;
        }
      }
    }
    if (observer_ != nullptr && action == Action::warp_shuffle) {
      observer_->shuffle(operands, lanes, sources);
    }
  }

  const Machine& machine_;
  const Launch& launch_;
  const Supervision& supervision_;
  Observer* const observer_;
  const Binding binding_;
  const std::size_t block_lanes_;
  const std::size_t blocks_at_once_;
  const std::size_t lanes_;
  const std::size_t slot_bytes_;
  std::vector<CacheLine> frame_;
  const Memory memory_;
  Uncertainty uncertainty_;
  const std::uint32_t end_;
  LaneScheduler scheduler_;
  std::vector<LaneOperands> operands_;
  LaunchResult result_;
  std::uint64_t block_ = 0;  // The first of those at hand.
  bool has_parked_ = false;
  std::minstd_rand random_{static_cast<std::uint32_t>(launch_.order)};
  std::uint64_t next_check_ = 1 << 18;  // In units of work.
  double looping_since_ = 0;
  bool has_given_up_ = false;
  const std::chrono::seconds limit_ = launch_.limit_or(answer_limit());
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

LaunchResult Machine::run(const Launch& launch, const Supervision& supervision) const {
  return Run(*this, launch, supervision).run();
}

}  // namespace ulpscope::ptx

#include "device/ptx/machine.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <limits>
#include <memory>

#include "device/launch.h"
#include "device/ptx/flow.h"
#include "device/ptx/lanes.h"
#include "device/ptx/memory.h"
#include "support/context.h"
#include "support/error.h"

namespace ulpscope::ptx {
namespace {

constexpr std::size_t unused = std::numeric_limits<std::size_t>::max();

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

template <class Word, class Value>
void fill_lanes(std::byte* values, const Value& value_at) {
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    set_lane(values, lane, static_cast<Word>(value_at(lane)));
  }
}

template <class Word>
void copy_lanes(std::byte* __restrict to, const std::byte* __restrict from,
                const LaneMask& chosen) {
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    const Word mask = -static_cast<Word>(chosen[lane]);
    set_lane(to, lane, (lane_of<Word>(from, lane) & mask) | (lane_of<Word>(to, lane) & ~mask));
  }
}

/// Unlike the time of day, it does not run on while other work has the processor.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace

/// One call of `run`. Lanes that branch apart wait at their targets while those that are furthest
/// behind go on, so they meet again wherever their paths do.
class Machine::Run {
 public:
  Run(const Machine& machine, std::span<const std::byte> operands, std::span<std::byte> results,
      std::chrono::seconds limit, const Patience* patience)
      : machine_(machine),
        memory_(machine.program_, operands, results),
        frame_((machine.frame_bytes_ + lanes * sizeof(std::uint64_t)) / sizeof(CacheLine)),
        end_(static_cast<std::uint32_t>(machine.code_.size())),
        limit_(limit),
        patience_(patience) {
    const auto& registers = machine.program_.registers;
    for (Register value = 0; value < registers.size(); ++value) {
      if (registers[value].constant) {
        set(value, [bits = *registers[value].constant](std::uint32_t /*lane*/) { return bits; });
      }
    }
    for (const Bound& bound : machine.code_) {
      const Step& step = machine.program_.steps[bound.step];
      auto& lanes_of =
          operands_.emplace_back(&step, step.out == no_register ? nullptr : at(step.out));
      std::ranges::transform(step.in, lanes_of.in.begin(),
                             [&](Register value) { return at(value); });
    }
  }

  template <class Value>
  void set(Register value, const Value& value_at) {
    if (machine_.offsets_[value] == unused) {
      return;
    }
    machine_.program_.registers[value].is_wide ? fill_lanes<std::uint64_t>(at(value), value_at)
                                               : fill_lanes<std::uint32_t>(at(value), value_at);
  }

  bool has_given_up() const { return has_given_up_; }

  /// `doubts` has a byte a lane.
  void run_lanes(std::size_t first, std::size_t count, std::uint8_t* doubts) {
    if (patience_ != nullptr) {
      endings_ = patience_->endings.subspan(first, std::min<std::size_t>(count, lanes));
      std::ranges::fill(endings_, case_finished);
      looping_since_ = 0;
    }
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      resumes_at_[lane] = lane < count ? 0 : end_;
    }
    active_.fill(0);
    for (std::uint32_t place = schedule(end_); place != end_;) {
      const Bound& bound = machine_.code_[place];
      const LaneOperands& operands = operands_[place];
      ++place;
      if (bound.action == Action::branch) {
        place = branch(operands.in[0], bound.target, place);
      } else {
        act(bound, operands, doubts);
      }
      if (place >= next_waiting_) {
        place = schedule(place);
      }
    }
  }

 private:
  std::byte* frame() { return frame_.front().bytes.data(); }
  std::byte* at(Register value) { return frame() + machine_.offsets_[value]; }

  /// Leaves the active lanes at `place`, and takes up those that are furthest behind.
  std::uint32_t schedule(std::uint32_t place) {
    std::uint32_t first = end_;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      resumes_at_[lane] = active_[lane] != 0 ? place : resumes_at_[lane];
      first = std::min(first, resumes_at_[lane]);
    }
    std::uint32_t count = 0;
    std::uint32_t next = end_;
    for (std::size_t lane = 0; first != end_ && lane < lanes; ++lane) {
      const bool goes = resumes_at_[lane] == first;
      active_[lane] = goes ? 1 : 0;
      count += goes ? 1 : 0;
      next = std::min(next, goes ? end_ : resumes_at_[lane]);
    }
    active_count_ = count;
    next_waiting_ = next;
    return first;
  }

  bool is_out_of_patience() {
    const double now = thread_seconds();
    looping_since_ = looping_since_ == 0 ? now : looping_since_;
    return now - looping_since_ > patience_->seconds;
  }

  /// The lanes that wait behind the loop then go on.
  std::uint32_t give_up_active_lanes() {
    for (std::size_t lane = 0; lane < endings_.size(); ++lane) {
      endings_[lane] = active_[lane] != 0 ? std::uint8_t{case_timed_out} : endings_[lane];
    }
    looping_since_ = 0;
    has_given_up_ = true;
    return schedule(end_);
  }

  std::uint32_t branch(const std::byte* condition, std::uint32_t target, std::uint32_t next) {
    if (target < next && ++repeats_ % 256 == 0) {
      throw_if_interrupted();
      if (patience_ != nullptr && is_out_of_patience()) {
        return give_up_active_lanes();
      }
      if (patience_ == nullptr && std::chrono::steady_clock::now() - start_ > limit_) {
        throw NoAnswer(limit_);
      }
    }
    std::uint32_t taken = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      taken += lane_of<bool>(condition, lane) ? active_[lane] : 0;
    }
    if (taken == 0 || taken == active_count_) {
      return taken == 0 ? next : target;
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const bool leaves = (lane_of<bool>(condition, lane) ? active_[lane] : 0) != 0;
      resumes_at_[lane] = leaves ? target : resumes_at_[lane];
      active_[lane] = leaves ? 0 : active_[lane];
    }
    return schedule(next);
  }

  void act(const Bound& bound, const LaneOperands& operands, std::uint8_t* doubts) {
    const LaneMask* active = active_count_ == lanes ? nullptr : &active_;
    switch (bound.action) {
      case Action::compute:
        return compute(bound, operands);
      case Action::load:
        return memory_.load(operands, active);
      case Action::store:
        return memory_.store(operands, active);
      case Action::doubt:
        return operands.step->type.is_wide() ? doubt<std::uint64_t>(operands, doubts)
                                             : doubt<std::uint32_t>(operands, doubts);
      default:
        throw Error("the code under test trapped, or failed an assertion");
    }
  }

  void compute(const Bound& bound, const LaneOperands& operands) {
    if (!bound.must_preserve || next_waiting_ == end_) {
      return execute(*bound.instruction, operands);
    }
    std::byte* scratch = frame() + machine_.frame_bytes_;
    execute(*bound.instruction, {operands.step, scratch, operands.in});
    bound.instruction->gives_wide ? copy_lanes<std::uint64_t>(operands.out, scratch, active_)
                                  : copy_lanes<std::uint32_t>(operands.out, scratch, active_);
  }

  template <class Word>
  void doubt(const LaneOperands& operands, std::uint8_t* __restrict doubts) const {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const bool differ =
          lane_of<Word>(operands.in[0], lane) != lane_of<Word>(operands.in[1], lane);
      doubts[lane] |= differ ? active_[lane] : 0;
    }
  }

  const Machine& machine_;
  Memory memory_;
  std::vector<CacheLine> frame_;  // The registers, then room for one more.
  std::vector<LaneOperands> operands_;
  const std::uint32_t end_;
  LaneMask active_{};
  std::array<std::uint32_t, lanes> resumes_at_{};
  std::uint32_t active_count_ = 0;
  std::uint32_t next_waiting_ = 0;
  std::uint64_t repeats_ = 0;
  std::chrono::seconds limit_;
  const Patience* patience_;
  std::span<std::uint8_t> endings_;  // Of the lanes.
  double looping_since_ = 0;
  bool has_given_up_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Machine::Machine(Program program)
    : program_(std::move(program)), offsets_(program_.registers.size(), unused) {
  static const std::map<std::string, Action> actions{{"load", Action::load},
                                                     {"store", Action::store},
                                                     {"branch", Action::branch},
                                                     {"trap", Action::trap},
                                                     {"doubt", Action::doubt}};
  const Flow flow(program_);
  const auto allocate = [&](Register value) {
    if (value != no_register && offsets_[value] == unused) {
      offsets_[value] = frame_bytes_;
      frame_bytes_ += lanes * (program_.registers[value].is_wide ? 8 : 4);
    }
  };
  std::vector<std::uint32_t> code_places;
  for (std::size_t place = 0; place < program_.steps.size(); ++place) {
    const Step& step = program_.steps[place];
    code_places.push_back(static_cast<std::uint32_t>(code_.size()));
    std::ranges::for_each(step.in, allocate);
    allocate(step.out);
    if (const auto action = actions.find(step.op); action != actions.end()) {
      code_.push_back({action->second, place});
    } else if (step.op != "label") {
      code_.push_back({Action::compute, place, find_instruction(step), 0,
                       flow.is_in_loop(place) || flow.writers(step.out).size() > 1});
    }
  }
  for (Bound& bound : code_) {
    if (bound.action == Action::branch) {
      bound.target = code_places[flow.place_of(program_.steps[bound.step].number)];
    }
  }
}

bool Machine::has_doubts() const {
  return std::ranges::count(code_, Action::doubt, &Bound::action) != 0;
}

std::vector<std::uint8_t> Machine::run(std::size_t threads, std::span<const std::byte> operands,
                                       std::span<std::byte> results, std::chrono::seconds limit,
                                       const Patience* patience) const {
  static_assert(lanes % threads_per_block == 0);
  std::vector<std::uint8_t> doubts(has_doubts() ? threads + lanes : 0);
  Run run(*this, operands, results, limit, patience);
  if (patience != nullptr) {
    std::ranges::fill(patience->endings, case_not_run);
  }
  run.set(Program::count, [&](std::uint32_t /*lane*/) { return threads; });
  run.set(Program::thread_in_block, [](std::uint32_t lane) { return lane % threads_per_block; });
  for (std::size_t first = 0; first < threads && !run.has_given_up(); first += lanes) {
    run.set(Program::block_number,
            [block = static_cast<std::uint32_t>(first / threads_per_block)](std::uint32_t lane) {
              return block + lane / threads_per_block;
            });
    run.run_lanes(first, threads - first, doubts.empty() ? nullptr : &doubts[first]);
  }
  doubts.resize(std::min(doubts.size(), threads));
  return doubts;
}

}  // namespace ulpscope::ptx

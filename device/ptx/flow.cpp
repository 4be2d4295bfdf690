#include "device/ptx/flow.h"

#include <algorithm>
#include <numeric>

namespace ulpscope::ptx {
namespace {

/// These become a routine with branches of its own.
bool has_slow_path(const Program& program, const Step& step) {
  if (step.type.format != nullptr) {
    return step.op == "div" || step.op == "rcp" || step.op == "sqrt";
  }
  return (step.op == "div" || step.op == "rem") && !program.registers[step.in[1]].constant;
}

}  // namespace

Flow::Flow(const Program& program)
    : program_(&program),
      writers_(program.registers.size()),
      readers_(program.registers.size()),
      successors_(program.steps.size()),
      predecessors_(program.steps.size()),
      in_loop_(program.steps.size()) {
  const auto& steps = program.steps;
  for (std::size_t place = 0; place < steps.size(); ++place) {
    if (steps[place].op == "label") {
      labels_[steps[place].number] = place;
    }
  }
  const auto connect = [&](std::size_t from, std::size_t to) {
    successors_[from].push_back(to);
    predecessors_[to].push_back(from);
  };
  for (std::size_t place = 0; place < steps.size(); ++place) {
    const Step& step = steps[place];
    if (step.out != no_register) {
      writers_[step.out].push_back(place);
    }
    for (const Register value : step.in) {
      if (readers_[value].empty() || readers_[value].back() != place) {
        readers_[value].push_back(place);
      }
    }
    const auto is_taken = step.op == "branch" ? program.registers[step.in[0]].constant : 0;
    if (!is_taken || *is_taken != 0) {
      connect(place, place_of(step.number));
    }
    if (is_taken.value_or(0) == 0 && place + 1 < steps.size()) {
      connect(place, place + 1);
    }
  }
  // A label that nothing leads to does not lead on.
  const auto is_reached = reached();
  for (auto& sources : predecessors_) {
    std::erase_if(sources, [&](std::size_t source) { return !is_reached[source]; });
  }
  find_loops();
  find_blocks();
}

void Flow::find_loops() {
  std::size_t earliest_target = successors_.size();
  for (std::size_t place = successors_.size(); place-- > 0;) {
    for (const auto next : successors_[place]) {
      earliest_target = std::min(earliest_target, next);
    }
    in_loop_[place] = earliest_target <= place;
  }
}

void Flow::find_blocks() {
  const auto goes_straight_on = [&](std::size_t place) {
    const auto& next = successors_[place];
    return !next.empty() && next.front() == next.back() && !predecessors_[next[0]].empty() &&
           std::ranges::count(predecessors_[next[0]], place) ==
               std::ssize(predecessors_[next[0]]) &&
           !has_slow_path(*program_, program_->steps[place]);
  };
  blocks_.resize(successors_.size());
  std::iota(blocks_.begin(), blocks_.end(), 0);
  for (std::size_t first = 0; first < blocks_.size(); ++first) {
    if (first == 0 || predecessors_[first].empty() || !goes_straight_on(predecessors_[first][0])) {
      for (auto place = first; goes_straight_on(place) && successors_[place][0] != 0;) {
        place = successors_[place][0];
        blocks_[place] = first;
      }
    }
  }
}

std::vector<std::size_t> Flow::reachable(std::size_t start, Register value,
                                         const std::vector<std::vector<std::size_t>>& edges) const {
  std::vector<bool> seen(edges.size());
  std::vector<std::size_t> found;
  for (std::vector<std::size_t> pending = edges[start]; !pending.empty();) {
    const auto place = pending.back();
    pending.pop_back();
    if (!seen[place]) {
      seen[place] = true;
      found.push_back(place);
      if (program_->steps[place].out != value) {
        pending.insert(pending.end(), edges[place].begin(), edges[place].end());
      }
    }
  }
  return found;
}

std::vector<bool> Flow::reached() const {
  std::vector<bool> all(successors_.size());
  if (all.empty()) {
    return all;
  }
  all[0] = true;
  for (const auto place : reachable(0, static_cast<Register>(writers_.size()), successors_)) {
    all[place] = true;
  }
  return all;
}

std::vector<std::size_t> Flow::readers_of(std::size_t writer) const {
  const Register value = program_->steps[writer].out;
  if (writers_[value].size() == 1) {
    return readers_[value];
  }
  auto found = reachable(writer, value, successors_);
  std::erase_if(found, [&](std::size_t place) {
    return !std::ranges::binary_search(readers_[value], place);
  });
  std::ranges::sort(found);
  return found;
}

std::vector<std::size_t> Flow::writers_reaching(std::size_t reader, Register value) const {
  if (writers_[value].size() <= 1) {
    return writers_[value];
  }
  auto found = reachable(reader, value, predecessors_);
  std::erase_if(found, [&](std::size_t place) { return program_->steps[place].out != value; });
  return found;
}

}  // namespace ulpscope::ptx

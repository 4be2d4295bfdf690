#include "src/commands/trace/comparison.h"

#include <algorithm>
#include <list>
#include <unordered_map>

namespace ulpscope::trace {
namespace {

/// Steps that keep their order in every run.
using Lane = std::vector<std::size_t>;

struct Division {
  bool by_process;
  bool by_stream;
  bool by_thread;
};

/// A pool of threads may serve one stream, and several threads may share one.
constexpr std::array<Division, 5> divisions{{{false, false, false},
                                             {true, false, false},
                                             {true, true, false},
                                             {true, false, true},
                                             {true, true, true}}};

std::vector<Lane> lanes_of(const Recording& recording, const Division& division) {
  std::map<std::array<std::uint32_t, 3>, std::size_t> numbers;
  std::vector<Lane> lanes;
  for (std::size_t index = 0; index < recording.steps.size(); ++index) {
    const Step& step = recording.steps[index];
    const std::array key{division.by_process ? step.process : 0,
                         division.by_stream ? step.entry.stream : 0,
                         division.by_thread ? step.entry.thread : 0};
    const auto number = numbers.try_emplace(key, lanes.size()).first->second;
    lanes.resize(numbers.size());
    lanes[number].push_back(index);
  }
  return lanes;
}

/// The change ignores stale bytes beside those that were written, and the result those that were
/// overwritten.
bool wrote_the_same(const Step& a, const Step& b) {
  return a.change.matches(b.change) || a.result.matches(b.result);
}

bool may_be_of_one_thread(const Step& a, const Step& b) {
  return a.entry.thread == b.entry.thread || ((a.entry.thread | b.entry.thread) & of_library) != 0;
}

bool host_data_differs(const Step& a, const Step& b) {
  return !a.from_host.matches(b.from_host) ||
         (a.entry.kind == StepKind::copy_in && !a.entry.copied.matches(b.entry.copied));
}

/// Pairs the lanes of two runs by what they do, since their numbers are a matter of chance.
class Pairing {
 public:
  Pairing(const Recording& first, const Recording& other, const Division& division,
          Likeness likeness)
      : first_(first), other_(other), likeness_(likeness) {
    comparison_.agreeing = first.steps.size();
    comparison_.was_reordered = division.by_process;
    const auto mine = lanes_of(first, division);
    const auto theirs = lanes_of(other, division);
    // Those that agree throughout go first, so that no other lane takes their partners.
    std::list<Lane> unpaired;
    std::vector<bool> is_paired(std::max(mine.size(), theirs.size()));
    for (std::size_t number = 0; number < theirs.size(); ++number) {
      is_paired[number] = number < mine.size() && closeness(mine[number], theirs[number]).is_whole;
      if (is_paired[number]) {
        add_pair(mine[number], theirs[number]);
      } else {
        unpaired.push_back(theirs[number]);
      }
    }
    std::vector<const Lane*> left;
    for (const Lane& lane : mine) {
      if (is_paired[&lane - mine.data()]) {
        continue;
      }
      const auto best = closest(lane, unpaired);
      if (best != unpaired.end() && closeness(lane, *best).is_whole) {
        add_pair(lane, *best);
        unpaired.erase(best);
      } else {
        left.push_back(&lane);
      }
    }
    for (const Lane* lane : left) {
      const auto best = closest(*lane, unpaired);
      add_pair(*lane, best == unpaired.end() ? Lane{} : *best);
      if (best != unpaired.end()) {
        unpaired.erase(best);
      }
    }
    for (const Lane& lane : unpaired) {
      add_pair({}, lane);
    }
  }

  Comparison result() && {
    for (auto* steps : {&comparison_.host_data, &comparison_.unseen_data}) {
      std::erase_if(*steps, [&](std::size_t step) { return step > comparison_.agreeing; });
      std::ranges::sort(*steps);
    }
    return std::move(comparison_);
  }

 private:
  struct Closeness {
    bool is_whole;
    std::size_t agreeing;
    bool goes_on_alike;  // With the same work.

    auto operator<=>(const Closeness&) const = default;
  };

  Closeness closeness(const Lane& mine, const Lane& theirs) const {
    const auto [a, b] = std::ranges::mismatch(mine, theirs, [&](std::size_t x, std::size_t y) {
      return agree(first_.steps[x], other_.steps[y], likeness_);
    });
    return {a == mine.end() && b == theirs.end(), static_cast<std::size_t>(a - mine.begin()),
            a != mine.end() && b != theirs.end() && first_.steps[*a].work == other_.steps[*b].work};
  }

  std::list<Lane>::iterator closest(const Lane& lane, std::list<Lane>& candidates) const {
    constexpr std::size_t most_tried = 1024;
    auto best = candidates.begin();
    Closeness most{};
    std::size_t tried = 0;
    for (auto one = best; one != candidates.end() && !most.is_whole && ++tried <= most_tried;
         ++one) {
      if (const Closeness own = closeness(lane, *one); own > most) {
        most = own;
        best = one;
      }
    }
    return best;
  }

  void add_pair(const Lane& mine, const Lane& theirs) {
    const std::size_t agreeing = closeness(mine, theirs).agreeing;
    for (std::size_t place = 0; place < std::min({agreeing + 1, mine.size(), theirs.size()});
         ++place) {
      const Step& a = first_.steps[mine[place]];
      const Step& b = other_.steps[theirs[place]];
      if (a.work == b.work && host_data_differs(a, b)) {
        comparison_.host_data.push_back(mine[place]);
      }
      if (a.work == b.work && !a.unseen.resembles(b.unseen)) {
        comparison_.unseen_data.push_back(mine[place]);
      }
      if (place < agreeing && a.entry.launch != 0 && !wrote_the_same(a, b)) {
        comparison_.blurred.insert(mine[place]);
      }
    }
    Comparison::Parting parting;
    if (agreeing < mine.size()) {
      parting.first = mine[agreeing];
    }
    if (agreeing < theirs.size()) {
      parting.other = theirs[agreeing];
    }
    if ((!parting.first && (!parting.other || !first_.is_whole())) ||
        (!parting.other && !other_.is_whole())) {
      return;
    }
    const auto place =
        parting.first ? *parting.first : std::min(*parting.other, first_.steps.size());
    if (!comparison_.parting || place < comparison_.agreeing) {
      comparison_.parting = parting;
      comparison_.agreeing = place;
    }
  }

  const Recording& first_;
  const Recording& other_;
  Likeness likeness_;
  Comparison comparison_;
};

auto merit_of(const Comparison& one) {
  return std::tuple(!one.parting, one.agreeing, -std::ssize(one.host_data));
}

bool copies_to_host(const Step& step) {
  return step.entry.kind == StepKind::copy_out ||
         (step.entry.kind == StepKind::graph && !step.entry.copied.is_zero());
}

using Key = std::uint64_t (*)(const Step&);

/// Whether the chosen steps of the two runs pair off in any order, each pair by one of the keys.
bool pair_off(const Recording& first, const Recording& other, bool (*is_chosen)(const Step&),
              std::initializer_list<Key> keys) {
  std::array<std::vector<const Step*>, 2> left;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const Step& step : (side == 0 ? first : other).steps) {
      if (is_chosen(step)) {
        left[side].push_back(&step);
      }
    }
  }
  for (const Key key : keys) {
    std::array<std::unordered_map<std::uint64_t, std::int64_t>, 2> counts;
    for (std::size_t side = 0; side < 2; ++side) {
      for (const Step* step : left[side]) {
        ++counts[side][key(*step)];
      }
    }
    for (std::size_t side = 0; side < 2; ++side) {
      std::erase_if(left[side],
                    [&](const Step* step) { return counts[1 - side][key(*step)]-- > 0; });
    }
  }
  return left[0].empty() && left[1].empty();
}

template <std::uint64_t Digest::* Member>
std::uint64_t copied_key(const Step& step) {
  return step.entry.copied.*Member;
}

template <Digest Step::* Effect, std::uint64_t Digest::* Member>
std::uint64_t effect_key(const Step& step) {
  return step.entry.kind == StepKind::copy_in
             ? step.work
             : folded(folded(step.work, step.entry.copied.*Member), step.*Effect.*Member);
}

bool is_any(const Step& /*step*/) { return true; }

/// As when threads take their jobs from a queue.
bool have_same_steps(const Recording& first, const Recording& other) {
  return pair_off(
      first, other, is_any,
      {effect_key<&Step::result, &Digest::exact>, effect_key<&Step::change, &Digest::exact>,
       effect_key<&Step::result, &Digest::by_allocation>,
       effect_key<&Step::change, &Digest::by_allocation>});
}

std::optional<bool> copies_to_host_differ(const Recording& first, const Recording& other,
                                          const Comparison::Parting& parting) {
  if (std::ranges::none_of(first.steps, copies_to_host) || !first.is_whole() || !other.is_whole()) {
    return std::nullopt;
  }
  const bool part_at_copy = parting.first && parting.other &&
                            first.steps[*parting.first].entry.kind == StepKind::copy_out &&
                            first.steps[*parting.first].work == other.steps[*parting.other].work;
  return part_at_copy ||
         !pair_off(first, other, copies_to_host,
                   {copied_key<&Digest::exact>, copied_key<&Digest::by_allocation>});
}

Comparison best_pairing(const Recording& first, const Recording& other, Likeness likeness) {
  std::optional<Comparison> best;
  for (const Division& division : divisions) {
    auto one = Pairing(first, other, division, likeness).result();
    if (!best || merit_of(one) > merit_of(*best)) {
      best = std::move(one);
    }
    if (!best->parting && best->host_data.empty()) {
      break;
    }
  }
  return *best;
}

}  // namespace

bool agree(const Step& a, const Step& b, Likeness likeness) {
  if (likeness == Likeness::same_thread && !may_be_of_one_thread(a, b)) {
    return false;
  }
  const bool may_be_other_work =
      likeness == Likeness::any_launch && a.entry.launch != 0 && b.entry.launch != 0;
  if ((a.work != b.work && !may_be_other_work) || a.entry.kind == StepKind::copy_in) {
    return a.work == b.work;
  }
  // A graph can both copy to the host and write on the GPU.
  return a.entry.copied.matches(b.entry.copied) &&
         (wrote_the_same(a, b) ||
          (!a.has_varied && (a.change.resembles(b.change) || a.result.resembles(b.result))));
}

bool have_same_work(const Recording& first, const Recording& other) {
  return pair_off(first, other, is_any, {[](const Step& step) { return step.work; }});
}

Comparison compare(const Recording& first, const Recording& other, Likeness likeness) {
  auto best = best_pairing(first, other, likeness);
  if (likeness == Likeness::same_work && first.has_several_threads()) {
    if (!best.parting) {
      best.changed_threads = best_pairing(first, other, Likeness::same_thread).parting.has_value();
    } else if (have_same_steps(first, other)) {
      return {.agreeing = first.steps.size(), .changed_threads = true};
    }
  }
  if (best.parting) {
    best.copies_to_host_differ = copies_to_host_differ(first, other, *best.parting);
  }
  return best;
}

}  // namespace ulpscope::trace

#include "src/commands/bisect/runs/search.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::bisect {
namespace {

Items united(const Items& a, const Items& b) {
  Items all;
  std::ranges::set_union(a, b, std::back_inserter(all));
  return all;
}

Items without(const Items& a, const Items& b) {
  Items rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return rest;
}

Items common(const Items& a, const Items& b) {
  Items both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

Items first_of(const Items& items, std::size_t count) {
  return {items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count)};
}

class Searcher {
 public:
  explicit Searcher(const Search& search) : search_(search) {}

  Items all() const {
    Items items(search_.count);
    std::iota(items.begin(), items.end(), 0);
    return items;
  }

  bool matters(const Items& items) {
    std::unique_lock lock(mutex_);
    if (items.empty() || answers_.contains(items)) {
      return !items.empty() && answers_.at(items);
    }
    lock.unlock();
    const bool answer = search_.matters(items);
    lock.lock();
    return answers_[items] = answer;
  }

  void ask_at_once(const std::vector<Items>& sets) {
    run_in_parallel(sets.size(), search_.width, [&](std::size_t index) { matters(sets[index]); });
    throw_if_interrupted();
  }

  /// Divides the items into so many parts, or into single ones if they are fewer.
  std::vector<Items> parts_that_matter(const Items& items, std::size_t most) {
    std::vector<Items> parts(std::min(most, items.size()));
    for (std::size_t index = 0; index < items.size(); ++index) {
      parts[index * parts.size() / items.size()].push_back(items[index]);
    }
    ask_at_once(parts);
    std::erase_if(parts, [&](const Items& part) { return !matters(part); });
    return parts;
  }

  /// The first `innocent` of the items do not matter together.
  Items smallest_set(Items items, std::size_t innocent) {
    Items needed;
    do {
      if (!needed.empty() && (items.empty() || !matters(united(needed, items)))) {
        return {};
      }
      const auto length = shortest_start(needed, items, needed.empty() ? innocent : 0);
      needed = united(needed, {items[length - 1]});
      items.resize(length - 1);
    } while (!matters(needed));
    for (const auto member : Items(needed)) {
      if (const auto others = without(needed, {member}); matters(others)) {
        needed = others;
      }
    }
    return needed;
  }

 private:
  /// How many of the first items must join those that are `needed`. With two or three trials at a
  /// time, this takes at most 1.5 log2(n) of them.
  std::size_t shortest_start(const Items& needed, const Items& items, std::size_t too_few) {
    std::size_t enough = items.size();
    while (enough - too_few > 1) {
      const std::size_t gap = enough - too_few;
      const std::size_t parts = gap <= 8 ? 2 : std::min(search_.width, 3U) + 1;
      Items lengths;
      std::vector<Items> sets;
      for (std::size_t part = 1; part < parts; ++part) {
        lengths.push_back(too_few + gap * part / parts);
        sets.push_back(united(needed, first_of(items, lengths.back())));
      }
      ask_at_once(sets);
      for (std::size_t index = 0; index < sets.size() && lengths[index] < enough; ++index) {
        (matters(sets[index]) ? enough : too_few) = lengths[index];
      }
    }
    return enough;
  }

  const Search& search_;
  std::mutex mutex_;
  std::map<Items, bool> answers_;
};

}  // namespace

Items find_one_set(const Search& search) {
  Searcher searcher(search);
  return search.count == 0 ? Items{} : searcher.smallest_set(searcher.all(), 0);
}

bool find_sets(const Search& search, const std::function<void(const Items&)>& found) {
  Searcher searcher(search);
  Items rest = searcher.all();
  std::vector<Items> sets;
  const auto keep = [&](const Items& set) {
    found(set);
    sets.push_back(set);
    rest = without(rest, set);
  };
  std::size_t innocent = 0;
  bool has_tried_each = false;
  do {
    const auto set = rest.empty() ? Items{} : searcher.smallest_set(rest, innocent);
    if (set.empty()) {
      return false;
    }
    keep(set);
    innocent = set.size() > 1 ? 0 : std::ranges::lower_bound(rest, set.back()) - rest.begin();
    // Where every few items matter, it is cheaper to try each than to search.
    if (!has_tried_each && sets.size() >= 3 && set.back() < 5 * sets.size() &&
        sets.size() * 10 >= rest.size() && searcher.matters(rest)) {
      has_tried_each = true;
      std::ranges::for_each(
          searcher.parts_that_matter(without(rest, first_of(rest, innocent)), rest.size()), keep);
    }
  } while (rest.size() > innocent && searcher.matters(rest));
  if (search.may_cancel(without(searcher.all(), rest))) {
    auto parts = searcher.parts_that_matter(rest, 64);
    // What is left must again change nothing.
    parts.push_back(rest);
    for (const auto& part : parts) {
      while (searcher.matters(common(part, rest))) {
        const auto set = searcher.smallest_set(common(part, rest), 0);
        if (set.empty()) {
          return false;
        }
        keep(set);
      }
    }
  }
  // A member of a set may have a substitute among the rest.
  for (std::size_t index = 0; index < sets.size(); ++index) {
    for (const auto member : sets[index].size() > 1 ? Items(sets[index]) : Items{}) {
      const auto others = united(rest, without(sets[index], {member}));
      if (const auto set = searcher.matters(others) ? searcher.smallest_set(others, 0) : Items{};
          without(set, rest).size() < set.size()) {
        keep(set);
      }
    }
  }
  return true;
}

}  // namespace ulpscope::bisect

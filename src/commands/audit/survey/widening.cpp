#include "src/commands/audit/survey/widening.h"

#include <algorithm>
#include <cmath>

#include "src/commands/audit/search/deadline.h"
#include "support/context.h"
#include "support/error.h"

namespace ulpscope::audit {
namespace {

using InputNames = std::vector<std::string>;

constexpr Effort brief{2048, 0.3};
constexpr double most_seconds = 8;
/// Compilers make vector loops that take up to 64 elements a turn, and leave fewer to scalar code.
constexpr double beyond_vectors = 80;
/// A float adds up a thousand 16-bit samples without rounding.
constexpr double beyond_exact_sums = 2048;
constexpr double any_integer = 0x1p64;

std::set<double> ends_beyond(const std::vector<double>& constants) {
  std::set<double> highs;
  for (const double constant : constants) {
    if (constant == std::floor(constant) && constant >= 6 && constant < 0x1p52) {
      highs.insert(constant < 512 ? 2 * constant + 2 : constant + constant / 8);
    }
  }
  return highs;
}

/// The other ends to try, in order: a little below zero, and then beyond each constant of the
/// source.
std::vector<double> ends_to_try(const std::vector<double>& constants) {
  std::set<double> highs = ends_beyond(constants);
  highs.insert({16, 72, 160, 1100, 8200});
  std::vector<double> ends{-32};
  for (auto high = highs.begin(); high != highs.end(); ++high) {
    // One that is not much higher serves as well.
    if (std::next(high) == highs.end() || *std::next(high) > 1.25 * *high ||
        *high > 2 * ends.back()) {
      ends.push_back(*high);
    }
  }
  return ends;
}

InputNames movable_to(const InputDomain& domain, double end) {
  InputNames names;
  for (const Input& input : domain.inputs) {
    const bool can_be_negative =
        !input.is_length && input.format->encoding == Encoding::signed_integer;
    if (input.is_free_integer && (end < 0 ? can_be_negative : end > input.range->high)) {
      names.push_back(input.name);
    }
  }
  return names;
}

/// Empty if the arrays grow too long, or the function goes beyond them.
std::optional<Exploration> moved(Exploration exploration, const InputNames& names, double end) {
  auto& request = exploration.shape().request;
  for (const auto& name : names) {
    (end < 0 ? request.lowest : request.highest)[name] = end;
  }
  try {
    exploration.settle(brief);
  } catch (const Error&) {
    throw_if_interrupted();
    return std::nullopt;
  }
  return exploration;
}

}  // namespace

Exploration widened(Exploration exploration) {
  const Deadline deadline(most_seconds);
  for (const double end : ends_to_try(exploration.shape().constants)) {
    const auto names = movable_to(exploration.domain(), end);
    // A path that only chooses a value is worth the first few tries.
    const bool is_wanted = exploration.misses_arithmetic() ||
                           (!exploration.unreached().empty() && end < 2 * beyond_vectors);
    if (names.empty() || !is_wanted || deadline.has_passed()) {
      continue;
    }
    auto all = moved(exploration, names, end);
    if (all && all->unreached().size() >= exploration.unreached().size()) {
      continue;
    }
    // One of them may do alone, and the others then keep their usual range.
    for (const auto& name : names.size() > 1 ? names : InputNames{}) {
      auto one = deadline.has_passed() ? std::nullopt : moved(exploration, {name}, end);
      if (one && one->unreached().size() < exploration.unreached().size()) {
        exploration = std::move(*one);
      }
      if (all && exploration.unreached().size() <= all->unreached().size()) {
        break;
      }
    }
    if (all && all->unreached().size() < exploration.unreached().size()) {
      exploration = std::move(*all);
    }
  }
  return exploration;
}

Exploration enlarged(Exploration exploration) {
  const Deadline deadline(most_seconds);
  const auto tries = [&](const InputNames& names, double end) {
    auto larger =
        names.empty() || deadline.has_passed() ? std::nullopt : moved(exploration, names, end);
    const bool serves = larger && larger->finishes_with();
    if (serves) {
      exploration = std::move(*larger);
    }
    return serves;
  };
  const auto movable = [&](double end, bool are_lengths) {
    InputNames names = movable_to(exploration.domain(), end);
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::find(exploration.domain().inputs, name, &Input::name)->is_length !=
             are_lengths;
    });
    return names;
  };
  const auto take_first_that_serves = [&](const std::vector<double>& ends) {
    for (const double end : ends) {
      const InputNames all = movable_to(exploration.domain(), end);
      const InputNames lengths = movable(end, true);
      if (tries(all, end) || (lengths != all && tries(lengths, end))) {
        return;
      }
    }
  };
  // What neither bounds a loop nor indexes an array may be a time, a colour or a random word.
  InputNames unbounded = movable(any_integer, false);
  std::erase_if(unbounded, [&](const std::string& name) {
    return !exploration.finishes_with(name, any_integer);
  });
  tries(unbounded, any_integer);
  for (const auto& name : movable_to(exploration.domain(), -1)) {
    for (const double end : {-any_integer, -1100.0, -beyond_vectors}) {
      if (std::ranges::count(unbounded, name) != 0 && exploration.finishes_with(name, end) &&
          tries({name}, end)) {
        break;
      }
    }
  }
  take_first_that_serves({beyond_vectors, beyond_vectors / 2, beyond_vectors / 4});
  // Such as the stride of a loop, or the size from which it runs on several threads.
  auto ends = ends_beyond(exploration.shape().constants);
  std::erase_if(ends, [](double end) { return end <= beyond_vectors || end > most_array_values; });
  take_first_that_serves({ends.rbegin(), ends.rend()});
  if (std::ranges::any_of(exploration.domain().inputs, [](const Input& input) {
        return !input.length_words.empty() && input.format->is_integer();
      })) {
    tries(movable(beyond_exact_sums, true), beyond_exact_sums);
  }
  return exploration;
}

std::set<Exploration::Block> unreached_without_ranges(Exploration exploration) {
  auto within = exploration.unreached();
  auto& shape = exploration.shape();
  if (shape.request.ranges.empty() && !shape.conditions) {
    return within;
  }
  shape.request.ranges.clear();
  // Too few of an array's values are tried to conclude that none within its range reaches a block.
  for (const Input& input : exploration.domain().inputs) {
    if (input.capacity > 1 && input.range && !input.is_free_integer) {
      shape.request.ranges.push_back(
          fmt::format("{}={}:{}", input.name, input.range->low, input.range->high));
    }
  }
  shape.conditions = {};
  try {
    exploration.settle({16384, 1});
  } catch (const Error&) {
    throw_if_interrupted();  // What ran before it went beyond an array still counts.
  }
  std::erase_if(within,
                [&](const auto& block) { return !exploration.unreached().contains(block); });
  if (!within.empty()) {
    const auto further = widened(std::move(exploration)).unreached();
    std::erase_if(within, [&](const auto& block) { return !further.contains(block); });
  }
  return within;
}

}  // namespace ulpscope::audit

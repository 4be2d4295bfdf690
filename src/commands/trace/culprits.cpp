#include "src/commands/trace/culprits.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/measures.h"
#include "src/arrays/npz_writer.h"
#include "src/commands/trace/atomics.h"
#include "src/commands/trace/calls.h"
#include "src/commands/trace/record/words.h"
#include "src/output/phrases.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

void widen(Spread& spread, const Format& format, Bits a, Bits b) {
  const double x = to_double(decode(format, a));
  const double y = to_double(decode(format, b));
  if (std::isnan(x) && std::isnan(y)) {
    return;
  }
  double distance = INFINITY;
  if (format.is_integer()) {
    distance = std::abs(x - y);
  } else if (!std::isnan(x) && !std::isnan(y)) {
    distance = static_cast<double>(ulp_distance(format, a, b));
  }
  spread.max_distance = std::max(spread.max_distance, distance);
  if (std::isfinite(x) && std::isfinite(y) && x != y) {
    spread.max_relative_difference = std::max(spread.max_relative_difference,
                                              std::abs(x - y) / std::max(std::abs(x), std::abs(y)));
  }
}

std::vector<Spread> spreads_in(const Recording& recording, const Relaunch& relaunch) {
  std::map<std::uint32_t, Spread> spreads;
  for (const auto& [parameter, type, first, second] : relaunch.differences) {
    const Format* format = array_format(recording.texts[type]);
    for (int shift = 0; format != nullptr && shift < 64; shift += format->width) {
      const Bits a = first >> shift & low_bits(format->width);
      const Bits b = second >> shift & low_bits(format->width);
      if (a != b) {
        const Spread none{parameter, recording.texts[type]};
        widen(spreads.try_emplace(parameter, none).first->second, *format, a, b);
      }
    }
  }
  std::vector<Spread> all;
  for (const auto& [parameter, spread] : spreads) {
    all.push_back(spread);
  }
  return all;
}

/// Of a graph, the most that any of its kernels has.
std::string atomics_at(const Recording& recording, const Step& step) {
  std::set<std::string> found;
  for (const auto& symbol : split(recording.texts[step.entry.name], "\n")) {
    const auto code = recording.code.find(symbol);
    found.insert(code == recording.code.end() ? "unknown" : atomics_of(symbol, code->second));
  }
  for (const char* kind : {"floating-point", "compare-and-swap", "unknown"}) {
    if (found.contains(kind)) {
      return kind;
    }
  }
  return "none";
}

/// Null unless that step was tried.
const RelaunchEntry* relaunch_of(const Recording& recording, const Step& step) {
  const auto found = std::ranges::find(recording.relaunches, step.entry.order,
                                       [](const Relaunch& one) { return one.entry.order; });
  return found == recording.relaunches.end() ? nullptr : &found->entry;
}

}  // namespace

Relaunches::Relaunches(const Recording& recording) {
  std::map<std::size_t, const Relaunch*> by_step;
  for (const Relaunch& relaunch : recording.relaunches) {
    const auto step = std::ranges::lower_bound(recording.steps, relaunch.entry.order, {},
                                               [](const Step& one) { return one.entry.order; });
    if (step != recording.steps.end() && step->entry.order == relaunch.entry.order) {
      by_step[step - recording.steps.begin()] = &relaunch;
    }
  }
  std::set<std::string> repeated;
  std::set<std::string> varied;
  std::set<std::string> doubtful;
  std::map<std::string, std::pair<std::string, const Step*>> obstacles;
  for (const auto& [index, relaunch] : by_step) {
    const RelaunchEntry& entry = relaunch->entry;
    const Step& step = recording.steps[index];
    const auto& name = recording.texts[step.entry.name];
    if (entry.launches < 2) {
      obstacles[name] = {recording.texts[entry.obstacle], &step};
      continue;
    }
    if (entry.results > 1 && !has_varied(recording, step)) {
      doubtful.insert(short_name(readable_name(recording, step)));
      continue;
    }
    repeated.insert(name);
    if (entry.results == 1) {
      steady.insert(step.work);
    }
    if (entry.results > 1 && varied.insert(name).second) {
      culprits[index] = {call_at(recording, index),
                         entry.launches,
                         entry.results,
                         entry.differing_bytes,
                         spreads_in(recording, *relaunch),
                         !entry.lists_all_differences,
                         atomics_at(recording, step)};
    }
  }
  kernels = repeated.size();
  std::map<std::string, Words> by_reason;
  for (const auto& [name, obstacle] : obstacles) {
    if (!repeated.contains(name)) {
      by_reason[obstacle.first].push_back(short_name(readable_name(recording, *obstacle.second)));
    }
  }
  for (const auto& [reason, names] : by_reason) {
    missed.push_back(fmt::format("not launched again, since {}: {}", reason, listed(names, 2)));
  }
  if (!doubtful.empty()) {
    doubt = fmt::format(
        "memory varied while {} ran again, which may be a race in it, or the program's "
        "other threads writing there",
        listed({doubtful.begin(), doubtful.end()}, 2));
  }
}

bool has_varied(const Recording& recording, const Step& step) {
  const RelaunchEntry* entry = relaunch_of(recording, step);
  return entry != nullptr && entry->results > 1 &&
         (!step.entry.beside_threads || atomics_at(recording, step) == "floating-point");
}

std::uint64_t equal_relaunches(const Recording& recording, const Step& step) {
  const RelaunchEntry* entry = relaunch_of(recording, step);
  return entry != nullptr && entry->launches > 1 && entry->results == 1 ? entry->launches : 0;
}

}  // namespace ulpscope::trace

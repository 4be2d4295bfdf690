#include "src/commands/trace/stored_steps.h"

#include <array>
#include <charconv>

#include "support/error.h"
#include "support/files.h"

namespace ulpscope::trace {
namespace {

constexpr std::size_t most_stored_bytes = 240 * mebibyte;

using StepFields = std::array<std::uint64_t, 36>;

/// The order of a line's numbers. Those that are usually 0 come last, and are then left out.
template <class Visit>
void for_each_field(Step& step, const Visit& visit) {
  StepEntry& entry = step.entry;
  std::size_t place = 0;
  const auto each = [&](auto&... fields) { (visit(place++, fields), ...); };
  each(entry.kind, entry.name, step.process, entry.thread, entry.stream, entry.grid[0],
       entry.grid[1], entry.grid[2], entry.block[0], entry.block[1], entry.block[2], entry.bytes,
       entry.numbers, entry.structures, entry.offsets, entry.placement, entry.code,
       step.allocations);
  for (Digest* digest :
       {&step.inputs, &step.change, &step.result, &entry.copied, &step.from_host, &step.unseen}) {
    // The three are mostly equal, so that this gives zeros. Doing it twice undoes it.
    const auto subtract = [&] {
      digest->by_allocation ^= digest->exact;
      digest->without_addresses ^= digest->exact;
    };
    subtract();
    each(digest->exact, digest->by_allocation, digest->without_addresses);
    subtract();
  }
}

std::string line_of(Step step) {
  std::array<char, 17 * std::tuple_size_v<StepFields>> line;
  char* next = line.data();
  char* end = next;
  for_each_field(step, [&](std::size_t /*place*/, auto field) {
    next = std::to_chars(next, next + 16, static_cast<std::uint64_t>(field), 16).ptr;
    end = static_cast<std::uint64_t>(field) != 0 ? next : end;
    *next++ = ' ';
  });
  return {line.data(), end};
}

std::optional<Step> step_in(const std::string& line) {
  StepFields fields{};
  const char* next = line.data();
  const char* const end = next + line.size();
  for (std::size_t place = 0; next != end; ++place) {
    if (place == fields.size() || (place > 0 && *next++ != ' ')) {
      return std::nullopt;
    }
    const auto [after, problem] = std::from_chars(next, end, fields[place], 16);
    if (problem != std::errc{}) {
      return std::nullopt;
    }
    next = after;
  }
  Step step;
  for_each_field(step, [&]<class Field>(std::size_t place, Field& field) {
    field = static_cast<Field>(fields[place]);
  });
  return step;
}

}  // namespace

std::optional<StoredSteps> stored(const Recording& recording) {
  StoredSteps kept{recording.is_whole() && recording.unobserved.empty() &&
                   !recording.has_stray_write};
  std::map<TextNumber, TextNumber> names;
  std::size_t bytes = 0;
  for (Step step : recording.steps) {
    const auto [name, is_new] = names.try_emplace(step.entry.name, names.size());
    if (is_new) {
      bytes += kept.names.emplace_back(recording.texts[step.entry.name]).size();
    }
    step.entry.name = name->second;
    bytes += kept.steps.emplace_back(line_of(step)).size() + 3;
    if (bytes > most_stored_bytes) {
      return std::nullopt;
    }
  }
  return kept;
}

Recording restored(const StoredSteps& steps) {
  Recording recording{steps.names};
  if (!steps.is_whole) {
    recording.failures = {"not all of it was observed"};
  }
  std::uint64_t launches = 0;
  for (const auto& line : steps.steps) {
    auto step = step_in(line);
    if (!step || step->entry.kind > StepKind::fill || step->entry.name >= steps.names.size()) {
      throw Error("record.recording.steps[{}] is damaged", recording.steps.size());
    }
    step->entry.launch = step->entry.kind <= StepKind::graph ? ++launches : 0;
    recording.steps.push_back(*step);
  }
  recording.identify_work();
  return recording;
}

}  // namespace ulpscope::trace

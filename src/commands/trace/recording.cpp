#include "src/commands/trace/recording.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <unordered_map>

#include "src/commands/trace/calls.h"
#include "src/commands/trace/record/words.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/files.h"

namespace ulpscope::trace {
namespace {

[[noreturn]] void refuse_log() { throw Error("the log of a traced process is damaged"); }

template <class Value>
Value take(std::string_view& bytes) {
  Value value;
  if (bytes.size() < sizeof value) {
    refuse_log();
  }
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

/// An argument's place counts. The other allocations come in no particular order.
class Combination {
 public:
  void add(const Digest& part, bool is_argument) {
    const std::uint64_t place = is_argument ? ++arguments_ : 0;
    sum_ = combined(sum_, part, [&](std::uint64_t sum, std::uint64_t more) {
      return sum + folded(folded(0, place), more);
    });
  }
  Digest whole() const { return sum_; }
  /// For a digest that decides nothing, and is stored in less room.
  Digest halved() const {
    return {sum_.exact >> 32, sum_.by_allocation >> 32, sum_.without_addresses >> 32};
  }

 private:
  Digest sum_;
  std::uint64_t arguments_ = 0;
};

/// The host may read managed and pinned memory as it is, with no copy to compare. So there it
/// counts which allocation was written, and where the addresses in it lead.
Digest as_compared(const Digest& digest, MemoryKind kind, std::uint64_t identity) {
  if (!host_can_write(kind)) {
    return digest;
  }
  const auto by_allocation = folded(identity, digest.by_allocation);
  return {folded(identity, digest.exact), by_allocation, by_allocation};
}

class LogReader {
 public:
  LogReader(Recording& recording, std::uint32_t process)
      : recording_(recording),
        process_(process),
        first_text_(recording.texts.size() - 1),
        first_step_(recording.steps.size()) {}

  void read(std::string_view log) {
    const auto header = take<LogHeader>(log);
    if (header.bytes < sizeof header || header.bytes - sizeof header > log.size()) {
      refuse_log();
    }
    for (log = log.substr(0, header.bytes - sizeof header); !log.empty();) {
      const auto [kind, bytes] = take<EntryHeader>(log);
      if ((std::size_t{bytes} + 7) / 8 * 8 > log.size()) {
        refuse_log();
      }
      read_entry(kind, log.substr(0, bytes));
      log.remove_prefix((std::size_t{bytes} + 7) / 8 * 8);
    }
    recording_.has_tuner = recording_.has_tuner || !tuners_.empty();
    std::erase_if(recording_.steps, [&](const Step& step) {
      return step.process == process_ && tuners_.contains(step.entry.thread) &&
             step.entry.kind != StepKind::copy_out;
    });
    renumber_threads();
    if (steps_ < header.steps_begun && !has_failed_) {
      add_once(recording_.failures,
               fmt::format("a process ended before the GPU had finished its last {}",
                           counted(header.steps_begun - steps_, "call")));
    }
  }

 private:
  void renumber_threads() {
    const auto own = std::span(recording_.steps).subspan(first_step_);
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const Step& step : own) {
      numbers[step.entry.thread];
    }
    std::uint32_t next = 0;
    for (auto& [thread, number] : numbers) {
      number = next++ | (thread & of_library);
    }
    for (Step& step : own) {
      step.entry.thread = numbers[step.entry.thread];
    }
  }

  void renumber(TextNumber& number) const {
    if (first_text_ + number >= recording_.texts.size()) {
      refuse_log();
    }
    number += number == 0 ? 0 : first_text_;
  }

  const std::string& text(TextNumber number) const {
    renumber(number);
    return recording_.texts[number];
  }

  void read_entry(EntryKind kind, std::string_view bytes) {
    switch (kind) {
      case EntryKind::text:
        recording_.texts.emplace_back(bytes);
        return;
      case EntryKind::device:
        add_once(recording_.devices, std::string(bytes));
        return;
      case EntryKind::failure:
        has_failed_ = true;
        add_once(recording_.failures, std::string(bytes));
        return;
      case EntryKind::unobserved:
        add_once(recording_.unobserved, std::string(bytes));
        return;
      case EntryKind::step:
        return read_step(bytes);
      case EntryKind::relaunch:
        return read_relaunch(bytes);
      case EntryKind::code: {
        const auto& kernel = text(take<CodeEntry>(bytes).kernel);
        recording_.code[kernel] = bytes;
        return;
      }
      case EntryKind::tuner:
        tuners_.insert(take<std::uint32_t>(bytes));
        return;
      case EntryKind::stray_write:
        recording_.has_stray_write = true;
        return;
      case EntryKind::saved: {
        const auto [name, type] = take<SavedEntry>(bytes);
        recording_.saved.push_back({text(name), text(type), std::string(bytes)});
        return;
      }
    }
    refuse_log();
  }

  void read_relaunch(std::string_view bytes) {
    auto& [entry, differences] =
        recording_.relaunches.emplace_back(Relaunch{take<RelaunchEntry>(bytes), {}});
    renumber(entry.obstacle);
    while (!bytes.empty()) {
      renumber(differences.emplace_back(take<DifferenceEntry>(bytes)).type);
    }
  }

  void read_step(std::string_view bytes) {
    ++steps_;
    Step step{take<StepEntry>(bytes), process_};
    StepEntry& entry = step.entry;
    if (entry.kind > StepKind::fill) {
      refuse_log();
    }
    for (TextNumber* number : {&entry.name, &entry.range, &entry.stack}) {
      renumber(*number);
    }
    for (std::uint64_t* hash :
         {&entry.numbers, &entry.structures, &entry.offsets, &entry.placement, &entry.code}) {
      *hash = *hash == 0 ? 0 : folded(0, *hash) >> 32;
    }
    if (entry.was_refused) {
      recording_.refused_launches += entry.launch != 0 ? 1 : 0;
      return;
    }
    recording_.shares_memory_with_host |= entry.overlaps_host;
    read_buffers(step, bytes);
    recording_.steps.push_back(step);
  }

  void read_buffers(Step& step, std::string_view bytes) {
    Combination change;
    Combination result;
    Combination inputs;
    Combination from_host;
    Combination unseen;
    while (!bytes.empty()) {
      const auto [identity, allocation, kind, is_argument, is_only_read, before, after] =
          take<BufferEntry>(bytes);
      step.allocations |= std::uint64_t{1} << allocation % 32;
      inputs.add(as_compared(before, kind, identity), is_argument);
      recording_.shares_memory_with_host |= host_can_write(kind) && step.entry.launch != 0;
      // New memory is filled so that its digest is 0, but a variable may start with anything.
      const auto last =
          last_seen_.try_emplace(allocation, kind == MemoryKind::variable ? before.exact : 0).first;
      if (std::exchange(last->second, after.exact) != before.exact) {
        (host_can_write(kind) ? from_host : unseen).add(before, false);
      }
      if (after.exact != before.exact) {
        change.add(as_compared(combined(after, before, std::minus()), kind, identity), is_argument);
        result.add(as_compared(after, kind, identity), is_argument);
        step.entry.has_types = step.entry.has_types && is_argument;
        step.changes_host_memory |= host_can_write(kind);
      }
    }
    step.change = change.whole();
    step.result = result.whole();
    step.inputs = inputs.halved();
    step.from_host = from_host.halved();
    step.unseen = unseen.halved();
  }

  Recording& recording_;
  std::uint32_t process_;
  std::size_t first_text_;
  std::size_t first_step_;
  std::uint64_t steps_ = 0;
  bool has_failed_ = false;
  std::set<std::uint32_t> tuners_;
  std::unordered_map<std::uint32_t, std::uint64_t> last_seen_;  // By allocation.
};

/// A kernel that never changes the memory that we watch must have its effect elsewhere.
void note_unseen_effects(Recording& recording, bool StepEntry::* has_means, const char* sentence) {
  std::map<TextNumber, const Step*> without_effect;
  for (const Step& step : recording.steps) {
    if (step.entry.*has_means) {
      const Step*& first = without_effect.try_emplace(step.entry.name, &step).first->second;
      first = step.change.is_zero() && step.entry.copied.is_zero() ? first : nullptr;
    }
  }
  for (const auto& [name, step] : without_effect) {
    if (step != nullptr) {
      add_once(recording.unobserved,
               fmt::format(fmt::runtime(sentence), short_name(readable_name(recording, *step))));
    }
  }
}

}  // namespace

std::uint64_t Recording::launches() const {
  return std::ranges::count_if(steps, [](const Step& step) { return step.entry.launch != 0; });
}

bool Recording::has_several_threads() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return step.entry.thread != 0 && (step.entry.thread & of_library) == 0;
  });
}

void Recording::identify_work() {
  std::vector<std::uint64_t> names;
  std::ranges::transform(texts, std::back_inserter(names), hash_of_name);
  for (Step& step : steps) {
    const StepEntry& entry = step.entry;
    step.work = folded(folded(names[entry.name], static_cast<unsigned>(entry.kind)), entry.bytes);
    for (std::size_t axis = 0; axis < entry.grid.size(); ++axis) {
      step.work = folded(step.work, std::uint64_t{entry.grid[axis]} << 32 | entry.block[axis]);
    }
  }
}

Recording read_recording(const std::filesystem::path& folder) {
  Recording recording;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() != ".log") {
      continue;
    }
    if (const auto log = read_file(file, 16384 * mebibyte); log.empty()) {
      add_once(recording.failures, "a process could not write its log");
    } else {
      LogReader(recording, std::atoi(file.path().stem().c_str())).read(log);
    }
  }
  std::ranges::sort(recording.steps, {}, [](const Step& step) { return step.entry.order; });
  recording.identify_work();
  note_unseen_effects(recording, &StepEntry::prints, "what {} prints, and it writes nothing else");
  note_unseen_effects(recording, &StepEntry::has_plain_address,
                      "what {} may write to the host's plain memory, and it changes nothing else");
  return recording;
}

}  // namespace ulpscope::trace

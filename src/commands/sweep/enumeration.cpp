#include "src/commands/sweep/enumeration.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "src/commands/sweep/agreement.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/census.h"
#include "src/output/phrases.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::sweep {
namespace {

using filter::BlockSummary;

template <class Work>
double seconds_to_do(const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

std::string rough_time(double seconds) {
  constexpr std::pair<double, const char*> units[] = {
      {86400, "day"}, {3600, "hour"}, {60, "minute"}};
  for (const auto& [length, name] : units) {
    if (seconds >= 2 * length) {
      return counted(std::llround(seconds / length), name);
    }
  }
  return counted(std::llround(std::ceil(seconds)), "second");
}

class Enumeration {
 public:
  Enumeration(const std::vector<std::unique_ptr<SweptFunction>>& builds,
              const EnumerationPlan& plan, FunctionProgress progress)
      : subject_(builds.front()->subject()),
        plan_(plan),
        space_(subject_, plan.ranges, plan.most_in_small_blocks),
        own_(plan.part.blocks_of(space_.blocks().size())),
        progress_(std::move(progress)),
        failures_(builds.size()) {
    const Filter filter =
        plan.use_filter ? Filter::of(subject_, builds.front()->expression()) : Filter{};
    for (const auto& swept : builds) {
      scanners_.emplace_back(*swept, space_, filter, plan.seed, plan.threads);
    }
    for (const Scanner& other : std::span(scanners_).subspan(1)) {
      comparers_.emplace_back(scanners_.front(), other);
    }
    round_ = space_.has_large_blocks() ? 1 : most_in_round();
    progress_.summaries.resize(builds.size());
    auto& agreement = progress_.outcome.agreement;
    for (auto other = agreement.size() + 1; other < builds.size(); ++other) {
      agreement.push_back({builds.front()->build().name(),
                           builds[other]->build().name(),
                           subject_.operation->name,
                           std::string(subject_.format->name),
                           0,
                           0,
                           {}});
    }
    done_ = std::ranges::min(progress_.summaries, {}, &std::vector<BlockSummary>::size).size();
  }

  double share_done() const {
    return own_.empty() ? 1 : static_cast<double>(done_) / static_cast<double>(own_.size());
  }

  /// What a resumed run goes on from: nothing of a round that was cut short.
  FunctionProgress whole_rounds() const {
    auto progress = progress_;
    for (auto& summaries : progress.summaries) {
      summaries.resize(std::min(summaries.size(), done_));
    }
    return progress;
  }

  /// Times a sample of the work that is left.
  void say_how_long() {
    double seconds = 0;
    std::uint64_t inputs = 0;
    for (const std::size_t block : std::span(own_).subspan(done_)) {
      inputs += space_.blocks()[block].size();
    }
    for (std::size_t target = 0; target < scanners_.size() && inputs > 0; ++target) {
      attempt(target, [&] {
        seconds += seconds_for_input(scanners_[target]) * static_cast<double>(inputs);
      });
    }
    // Comparing runs both targets again.
    warn(fmt::format("{} of {} will take about {}; after Ctrl-C, --resume goes on",
                     counted(inputs, "input"), subject_.operation->name,
                     rough_time(seconds * (scanners_.size() > 1 ? 2 : 1))));
  }

  void run_round() {
    const auto most = std::min({round_, own_.size() - done_, space_.consecutive_from(own_[done_])});
    std::size_t count = 1;
    while (count < most && own_[done_ + count] == own_[done_] + count) {
      ++count;
    }
    const std::size_t asked = count;
    const double seconds = seconds_to_do([&] {
      count = scan_on_all(count);
      compare_all(count);
    });
    done_ += count;
    if (count < asked) {
      round_ = 2 * count;
    } else if (seconds < 0.25) {
      round_ = std::min(2 * round_, most_in_round());
    }
  }

  FunctionProgress stripes() const {
    auto progress = progress_;
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      auto& result = progress.outcome.results.emplace_back(blank_result(scanners_[target].swept()));
      for (const std::size_t block : own_) {
        result.cases += space_.blocks()[block].size();
      }
      result.failure = failures_[target].empty() ? std::nullopt : std::optional(failures_[target]);
    }
    return progress;
  }

  void take_stripes(const FunctionProgress& stripes, const Part& part) {
    const auto blocks = part.blocks_of(own_.size());
    const auto& [results, agreement, gpu_seconds] = stripes.outcome;
    const auto require = [&](bool fits) {
      if (!fits) {
        throw Error("shard {} does not hold its stripes of {}", part.index + 1,
                    subject_.operation->name);
      }
    };
    require(results.size() == scanners_.size() && stripes.summaries.size() == scanners_.size() &&
            agreement.size() + 1 == scanners_.size());
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      failures_[target] =
          failures_[target].empty() ? results[target].failure.value_or("") : failures_[target];
      require(results[target].failure || stripes.summaries[target].size() == blocks.size());
      progress_.summaries[target].resize(own_.size());
      for (std::size_t index = 0; failures_[target].empty() && index < blocks.size(); ++index) {
        progress_.summaries[target][blocks[index]] = stripes.summaries[target][index];
      }
    }
    for (std::size_t other = 0; other < agreement.size(); ++other) {
      Disagreement& total = progress_.outcome.agreement[other];
      const auto& witness = agreement[other].witness;
      total.cases += agreement[other].cases;
      total.differing += agreement[other].differing;
      // Blocks are in the order of their inputs' encodings, as are those in hex.
      if (witness && (!total.witness || witness->inputs < total.witness->inputs)) {
        total.witness = witness;
      }
    }
  }

  FunctionOutcome conclude() {
    auto outcome = progress_.outcome;
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      auto& result = outcome.results.emplace_back(blank_result(scanners_[target].swept()));
      attempt(target, [&] {
        result = take_census(scanners_[target], progress_.summaries[target], plan_.max_ulp);
      });
      if (!failures_[target].empty()) {
        result.failure = failures_[target];
      }
    }
    std::erase_if(outcome.agreement,
                  [&](const Disagreement& pair) { return pair.cases != space_.size(); });
    return outcome;
  }

 private:
  /// About a tenth of a second's work for each thread, or half the inputs where a GPU does it all.
  std::size_t most_in_round() const {
    if (std::ranges::all_of(scanners_, &Scanner::filters_on_device)) {
      return 32768;
    }
    return std::size_t{scanners_[0].filter().twin != nullptr ? 512U : 32U} *
           (plan_.threads == 0 ? available_cores() : plan_.threads);
  }

  /// Doubles a sample from the middle until it has taken long enough to time.
  double seconds_for_input(const Scanner& scanner) const {
    const std::size_t middle = space_.blocks().size() / 2;
    const InputRun block = space_.blocks()[middle];
    const std::size_t most_blocks = std::min(most_in_round(), space_.blocks().size() - middle);
    for (std::uint64_t wanted = filter::block_size;; wanted *= 2) {
      std::vector<BlockSummary> summaries(std::min(wanted / space_.block_length(), most_blocks));
      std::uint64_t inputs = std::min(wanted, block.size());
      const double seconds = seconds_to_do([&] {
        if (summaries.empty()) {
          scanner.scan_run({block.first, block.first + inputs - 1}, scanner.filter());
        } else {
          inputs = space_.blocks()[middle + scanner.scan(middle, summaries).blocks - 1].last -
                   block.first + 1;
        }
      });
      if ((seconds > 0.1 && wanted > filter::block_size) || summaries.size() == most_blocks) {
        return seconds / static_cast<double>(inputs);
      }
    }
  }

  /// Returns how many of the `count` blocks every target has done.
  std::size_t scan_on_all(std::size_t count) {
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      attempt(target, [&] {
        auto& summaries = progress_.summaries[target];
        summaries.resize(done_ + count);
        const auto [blocks, gpu_seconds] =
            scanners_[target].scan(own_[done_], std::span(summaries).subspan(done_));
        count = blocks;
        progress_.outcome.gpu_seconds += gpu_seconds;
      });
    }
    // A target that has failed keeps none, so that a resumed run does not pass over its blocks.
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      progress_.summaries[target].resize(failures_[target].empty() ? done_ + count : 0);
    }
    return count;
  }

  void compare_all(std::size_t count) {
    auto agreement = progress_.outcome.agreement;
    const auto newest = [&](std::size_t target) {
      return std::span(progress_.summaries[target]).subspan(done_, count);
    };
    for (std::size_t other = 1; other < scanners_.size() && failures_[0].empty(); ++other) {
      attempt(other, [&] {
        progress_.outcome.gpu_seconds += comparers_[other - 1].compare(
            own_[done_], newest(0), newest(other), agreement[other - 1]);
      });
    }
    progress_.outcome.agreement = std::move(agreement);
  }

  /// A crash or a hang is that target's result.
  template <class Work>
  void attempt(std::size_t target, const Work& work) {
    try {
      if (failures_[target].empty()) {
        work();
      }
    } catch (const Error& error) {
      failures_[target] = error.what();
    }
  }

  Subject subject_;
  const EnumerationPlan& plan_;
  InputSpace space_;
  std::vector<std::size_t> own_;  // The blocks that the summaries stand for.
  FunctionProgress progress_;
  std::vector<std::string> failures_;
  std::vector<Scanner> scanners_;
  std::vector<ResultComparer> comparers_;  // Of the first target with each other.
  std::size_t done_ = 0;
  std::size_t round_ = 0;  // The blocks to take next.
};

}  // namespace

FunctionProgress enumerate(const std::vector<std::unique_ptr<SweptFunction>>& builds,
                           const EnumerationPlan& plan, Checkpoint& checkpoint,
                           const std::function<void(double)>& advanced) {
  const auto& function = builds.front()->subject().operation->name;
  Enumeration enumeration(builds, plan, checkpoint.progress_of(function));
  advanced(enumeration.share_done());
  try {
    if (plan.says_how_long) {
      enumeration.say_how_long();
    }
    while (enumeration.share_done() < 1) {
      const double before = enumeration.share_done();
      enumeration.run_round();
      advanced(enumeration.share_done() - before);
      if (checkpoint.is_due()) {
        checkpoint.update(function, enumeration.whole_rounds());
      }
    }
    return plan.part.count == 1 ? FunctionProgress{enumeration.conclude(), {}}
                                : enumeration.stripes();
  } catch (const Interrupted&) {
    checkpoint.update(function, enumeration.whole_rounds());
    throw;
  }
}

FunctionOutcome conclude_parts(const std::vector<std::unique_ptr<SweptFunction>>& builds,
                               const EnumerationPlan& plan,
                               const std::vector<FunctionProgress>& parts) {
  Enumeration whole(builds, plan, {});
  for (std::size_t index = 0; index < parts.size(); ++index) {
    whole.take_stripes(parts[index], {index, parts.size()});
  }
  return whole.conclude();
}

}  // namespace ulpscope::sweep

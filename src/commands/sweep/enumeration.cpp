#include "src/commands/sweep/enumeration.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/census.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::sweep {
namespace {

using filter::BlockSummary;

bool is_all_correct(const BlockSummary& summary, const InputRun& run) {
  return summary.histogram[0] == run.size() && summary.findings[filter::wrong_zero_sign] == 0;
}

struct BlockDifference {
  std::uint64_t count = 0;
  std::optional<Witness> first;
};

BlockDifference compare_block(const Scanner& first, const Scanner& second, std::size_t block) {
  const Subject& subject = first.swept().subject();
  const Format& format = subject.result_format();
  const auto ours = first.results(block);
  const auto theirs = second.results(block);
  BlockDifference difference;
  for (std::size_t place = 0; place < ours.size(); ++place) {
    if (ours[place] != theirs[place] && !same_but_for_payload(format, ours[place], theirs[place]) &&
        difference.count++ == 0) {
      const auto input = static_cast<std::uint32_t>(first.space().blocks()[block].first + place);
      difference.first = witness_of(
          subject, {first.space().operands(input), ours[place], {{}, {theirs[place]}}, {}});
    }
  }
  return difference;
}

class Enumeration {
 public:
  Enumeration(const std::vector<std::unique_ptr<SweptFunction>>& builds,
              const EnumerationPlan& plan, FunctionProgress progress)
      : subject_(builds.front()->subject()),
        plan_(plan),
        space_(subject_, plan.range),
        own_(plan.part.blocks_of(space_.blocks().size())),
        progress_(std::move(progress)),
        failures_(builds.size()) {
    for (const auto& swept : builds) {
      scanners_.emplace_back(*swept, space_, plan.use_filter ? twin_for(subject_) : nullptr,
                             plan.seed);
    }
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

  void run_round() {
    const auto most = std::min(blocks_per_round(), own_.size() - done_);
    std::size_t count = 1;
    while (count < most && own_[done_ + count] == own_[done_] + count) {
      ++count;
    }
    for (std::size_t target = 0; target < scanners_.size(); ++target) {
      attempt(target, [&] {
        std::vector<BlockSummary> more(count);
        progress_.outcome.gpu_seconds += scanners_[target].scan(own_[done_], more, plan_.threads);
        auto& summaries = progress_.summaries[target];
        summaries.resize(done_);
        summaries.insert(summaries.end(), more.begin(), more.end());
      });
    }
    auto agreement = progress_.outcome.agreement;
    for (std::size_t other = 1; other < scanners_.size() && failures_[0].empty(); ++other) {
      attempt(other, [&] { compare(other, count, agreement[other - 1]); });
    }
    progress_.outcome.agreement = std::move(agreement);
    done_ += count;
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
        result = take_census(scanners_[target], progress_.summaries[target], plan_.max_ulp,
                             plan_.threads);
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
  std::size_t blocks_per_round() const {
    if (scanners_.size() == 1 && scanners_[0].filters_on_device()) {
      return 32768;
    }
    return std::size_t{scanners_[0].uses_filter() ? 512U : 16U} *
           (plan_.threads == 0 ? available_cores() : plan_.threads);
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

  void compare(std::size_t other, std::size_t count, Disagreement& total) const {
    std::vector<BlockDifference> differences(count);
    run_all(count, plan_.threads, [&](std::size_t index) {
      const auto block = own_[done_ + index];
      const InputRun run = space_.blocks()[block];
      // Where there is one right answer, two targets that both gave it everywhere agree.
      if (!scanners_[0].uses_filter() ||
          !is_all_correct(progress_.summaries[0][done_ + index], run) ||
          !is_all_correct(progress_.summaries[other][done_ + index], run)) {
        differences[index] = compare_block(scanners_[0], scanners_[other], block);
      }
    });
    for (std::size_t index = 0; index < count; ++index) {
      total.cases += space_.blocks()[own_[done_ + index]].size();
      total.differing += differences[index].count;
      total.witness = total.witness ? total.witness : differences[index].first;
    }
  }

  Subject subject_;
  const EnumerationPlan& plan_;
  InputSpace space_;
  std::vector<std::size_t> own_;  // The blocks that the summaries stand for.
  FunctionProgress progress_;
  std::vector<std::string> failures_;
  std::vector<Scanner> scanners_;
  std::size_t done_ = 0;
};

}  // namespace

FunctionProgress enumerate(const std::vector<std::unique_ptr<SweptFunction>>& builds,
                           const EnumerationPlan& plan, Checkpoint& checkpoint,
                           const std::function<void(double)>& advanced) {
  const auto& function = builds.front()->subject().operation->name;
  Enumeration enumeration(builds, plan, checkpoint.progress_of(function));
  advanced(enumeration.share_done());
  try {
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

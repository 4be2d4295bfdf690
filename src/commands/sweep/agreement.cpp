#include "src/commands/sweep/agreement.h"

#include "reference/measures.h"
#include "src/commands/sweep/attribution.h"
#include "support/context.h"

namespace ulpscope::sweep {
namespace {

using filter::ComparedRun;
using filter::Difference;

/// Enough for a launch to take far longer than it takes to start.
constexpr std::size_t stored_result_bytes = std::size_t{128} << 20;

bool is_all_correct(const filter::BlockSummary& summary, const InputRun& run) {
  return summary.histogram[0] == run.size() && summary.without_answer == 0 &&
         summary.findings[filter::wrong_zero_sign] == 0;
}

/// An integer may have no prescribed value, and a signalling NaN may or may not give a NaN.
bool has_one_right_answer(const Subject& subject) {
  return !subject.result_format().is_integer() &&
         (subject.operation->arity == 1 || subject.operation->family == Family::arithmetic);
}

}  // namespace

std::optional<DeviceJudge> ResultComparer::device_judge(const Subject& subject) {
  auto formats = formats_source(subject);
  return formats.empty() ? std::nullopt
                         : std::optional(DeviceJudge{"agreement", std::move(formats)});
}

bool ResultComparer::is_on_device() const {
  const auto has_judge = [](const Scanner* scanner) {
    return scanner->filters_on_device() && scanner->swept().has_judge("agreement");
  };
  const DeviceContext* device = first_->swept().module().device();
  return has_judge(first_) && has_judge(second_) && device != nullptr &&
         device == second_->swept().module().device();
}

double ResultComparer::compare(std::size_t first_block, std::span<const filter::BlockSummary> ours,
                               std::span<const filter::BlockSummary> theirs, Disagreement& total) {
  const Subject& subject = first_->swept().subject();
  const std::size_t most_runs =
      stored_result_bytes / filter::block_size / subject.result_format().storage_bytes();
  // Two targets that both gave the one right answer throughout a block agree there.
  const bool may_skip = first_->uses_filter() && has_one_right_answer(subject);
  std::vector<ComparedRun> runs;
  double seconds = 0;
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const InputRun block = first_->space().blocks()[first_block + index];
    total.cases += block.size();
    if (may_skip && is_all_correct(ours[index], block) && is_all_correct(theirs[index], block)) {
      continue;
    }
    for (std::size_t done = 0; done < block.size(); done += filter::block_size) {
      runs.push_back(
          {block.first + done, std::min<std::size_t>(filter::block_size, block.size() - done)});
      if (runs.size() == most_runs) {
        seconds += compare_runs(std::exchange(runs, {}), total);
      }
    }
  }
  return runs.empty() ? seconds : seconds + compare_runs(runs, total);
}

double ResultComparer::compare_runs(std::span<const ComparedRun> runs, Disagreement& total) {
  std::vector<Difference> differences(runs.size());
  double seconds = 0;
  if (is_on_device()) {
    seconds = on_device(runs, differences);
  } else {
    run_all(runs.size(), first_->threads(),
            [&](std::size_t index) { differences[index] = on_host(runs[index]); });
  }
  for (std::size_t index = 0; index < runs.size(); ++index) {
    total.differing += differences[index].count;
    if (!total.witness && differences[index].count != 0) {
      const Input input = runs[index].first + (filter::block_size - differences[index].from_end);
      total.witness = witness_of(first_->swept().subject(), {first_->space().operands(input),
                                                             first_->result(input),
                                                             {{}, {second_->result(input)}},
                                                             {}});
    }
  }
  return seconds;
}

double ResultComparer::on_device(std::span<const ComparedRun> runs,
                                 std::span<Difference> differences) {
  throw_if_interrupted();
  if (!stored_) {
    stored_ = first_->swept().module().device()->allocate(stored_result_bytes);
  }
  const auto run_on = [&](const Scanner& scanner, const Argument& answer) {
    SweptFunction& swept = scanner.swept();
    return swept.module().run_judge(
        swept.kernel(), "agreement", runs.size() * filter::blocks_per_compared_run,
        {argument::value(std::as_bytes(std::span(&scanner.space().numbering(), 1))),
         argument::input(std::as_bytes(runs)), argument::resident(*stored_), answer});
  };
  const double seconds = run_on(*first_, argument::number(0));
  return seconds + run_on(*second_, argument::zeroed_output(std::as_writable_bytes(differences)));
}

Difference ResultComparer::on_host(const ComparedRun& run) const {
  const Format& format = first_->swept().subject().result_format();
  const InputRun inputs{run.first, run.first + run.count - 1};
  const auto ours = first_->results(inputs);
  const auto theirs = second_->results(inputs);
  Difference difference{};
  for (filter::Word place = ours == theirs ? ours.size() : 0; place < ours.size(); ++place) {
    if (ours[place] != theirs[place] && !same_but_for_payload(format, ours[place], theirs[place]) &&
        difference.count++ == 0) {
      difference.from_end = filter::block_size - place;
    }
  }
  return difference;
}

}  // namespace ulpscope::sweep

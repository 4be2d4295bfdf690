#include "src/judge/file_comparison.h"

#include "reference/measures.h"
#include "src/judge/special_results.h"

namespace ulpscope {

void FileTally::merge(const FileTally& other) {
  mismatches += other.mismatches;
  wrong_in_file += other.wrong_in_file;
  flag_mismatches += other.flag_mismatches;
  flags_compared += other.flags_compared;
  not_compared += other.not_compared;
  first.merge(other.first);
}

FileTally compare_with_file(const Batch& batch, const KernelOutput& output,
                            const VectorFile& file) {
  const Format& format = batch.subject.result_format();
  const Flags checked = batch.subject.operation->checked_flags;
  FileTally tally;
  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    const auto& stated = file.statement(batch.first + index);
    const Rounded& correct = batch.expected[index].rounded;
    const Bits got = output.results[index];
    const Flags raised = output.flags.empty() ? Flags{} : output.flags[index];
    const Flags listed = stated.flags.value_or(raised);
    double rank = 0;
    if (output.is_uncertain(index)) {
      continue;
    }
    if (!correct.representable) {
      ++tally.not_compared;
      continue;  // IEEE 754 prescribes no result, so a file can only show its writer's habit.
    }
    tally.flags_compared += stated.flags && !output.flags.empty() && checked != 0 ? 1 : 0;
    if (!same_but_for_payload(format, got, stated.result)) {
      const bool file_is_wrong = !same_but_for_payload(format, stated.result, correct.bits);
      ++tally.mismatches;
      tally.wrong_in_file += file_is_wrong ? 1 : 0;
      rank = file_is_wrong ? 0 : 1;
    } else if (!output.flags.empty() &&
               ((listed ^ raised) & checked & ~flags_left_open(batch, index) &
                ~flag_of_early_tininess(batch, index)) != 0) {
      ++tally.flag_mismatches;
      rank = 2;
    } else {
      continue;
    }
    if (tally.first.would_take(rank, batch.first + index)) {
      tally.first.take(rank, {batch.first + index, batch.cases.operands(index), got, stated.result,
                              raised, listed});
    }
  }
  return tally;
}

}  // namespace ulpscope

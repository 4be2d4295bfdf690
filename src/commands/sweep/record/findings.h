#pragma once

#include "src/commands/common/between_runs.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/result_words.h"
#include "src/commands/sweep/record/record.h"

namespace ulpscope::sweep {

/// Such as "1:2", or "a=1:2 and b=3:4". Empty if there are none.
std::string describe_ranges(const Request& request);

/// Such as "exp f32", or "fast_exp against exp f32".
std::string describe_subject(const SweepResult& result);

/// The target, marked if it is modelled or uncertain.
std::string label_of(const SweepResult& result);

/// In hex, then in decimal.
std::string describe_witness(const SweepResult& result, const Witness& witness);

/// Whether the deviation's example is the one that exceeds the result's bound.
bool breaks_bound(const SweepResult& result, const Deviation& deviation);

/// Whether the bound counts from the correctly rounded result, so that an error of 2.4 ULP keeps a
/// bound of 2.
bool counts_whole_steps(const BoundVerdict& bound);

/// Wrong results that have no size, and so are not in the largest error. A search finds only some.
struct Unmeasured {
  std::uint64_t flushed = 0;
  std::uint64_t wrong_class = 0;  // Wrongly NaN, infinite or finite.

  std::uint64_t total() const { return flushed + wrong_class; }
};

Unmeasured unmeasured_in(const SweepResult& result);

/// Whether no result has an error in ULPs, so that `max_ulp_error` means nothing.
bool is_all_unmeasured(const SweepResult& result);

/// Whether a bound is stated for any of the inputs.
bool has_bound(const SweepResult& result);

/// Whether a bound is stated for some of the inputs, but not for all.
bool has_partial_bound(const SweepResult& result);

/// The verdict on the result's bound, with what it leaves out. Empty if there is no bound.
std::string verdict_on_bound_of(const SweepResult& result);

/// A finding's claim for people. As records hold it, it may begin with the name of a kind.
std::string plain_claim(const std::string& claim);

/// As `findings_in`, with the witnesses apart.
std::vector<Finding> witnessed_findings(const SweepResult& result);

/// The result's subject, as the helpers of check's record take it.
Result as_check_result(const SweepResult& result);

/// The same under the name of the user's function, if there is one.
Result as_called(const SweepResult& result);

/// A command that gives the witness's bits again, on the result's target and any `other`.
std::string replay_command(const Request& request, const SweepResult& result,
                           const Witness& witness, const std::string& other = "");

/// Says that the figures of the target called `label` are those of its compiler's `vector_math`.
std::string describe_vector_math(const std::string& label, const Compiler& compiler);

Digests digests_of(const Record& record, const std::string& target);

}  // namespace ulpscope::sweep

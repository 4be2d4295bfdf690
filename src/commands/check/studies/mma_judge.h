#pragma once

#include <map>

#include "device/model/tensor_core.h"
#include "device/target.h"
#include "src/commands/check/studies/error_tally.h"
#include "src/commands/common/from_tally.h"
#include "vectors/mma_file.h"

namespace ulpscope::check {

/// What one unit did on some cases of one form. Judges merge in any order.
class MmaJudge {
 public:
  /// A result counts as explained only if `model` gives its bits. `core` is the row that the model
  /// comes from, if any, and decides whether other bits are a finding. `file` may be null.
  MmaJudge(const MmaForm& form, const std::optional<Datapath>& model, const TensorCore* core,
           const MmaFile* file)
      : form_(form), model_(model), core_(core), file_(file) {}

  /// `first` is the place of the cases in the whole sequence.
  void judge(const MmaCases& cases, std::span<const Word> results, std::uint64_t first);
  void merge(const MmaJudge& other);

  std::uint64_t model_mismatches() const;

  /// Sets the measures, deviations, digests and file comparison of `result`.
  void fill(Result& result) const;

 private:
  struct Seen {
    std::uint64_t count = 0;
    Best simplest;
  };

  Cause cause_of(Word got, Word expected) const;
  void note(Seen& seen, bool by_simplicity, std::uint64_t index, std::span<const Word> operands,
            Word got, Word expected) const;
  Witness witness_of(const Best& best) const;

  MmaForm form_;
  std::optional<Datapath> model_;
  const TensorCore* core_;
  const MmaFile* file_;
  ErrorTally errors_;
  Best worst_;
  std::map<Cause, Seen> causes_;
  Seen allowed_departures_;  // From the model, where no recording supports it.
  Seen unlike_file_;
  std::uint64_t inputs_digest_ = 0;
  std::uint64_t results_digest_ = 0;
};

}  // namespace ulpscope::check

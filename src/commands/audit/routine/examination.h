#pragma once

#include "src/commands/audit/routine/formula_difference.h"
#include "src/commands/audit/routine/routine_coverage.h"
#include "src/commands/audit/routine/shapes.h"

namespace ulpscope::audit {

/// A launch that can be made again.
struct LaunchChoice {
  LaunchShape shape;
  Draw draw;
};

/// Runs launch after launch, measures each on the targets and judges some, until one shows a fault.
class Examination {
 public:
  Examination(const Setting& setting, LaunchPlan plan);

  /// Throws `Interrupted`, after which the members tell what was done.
  void run(Progress& progress);

  /// A thread's fault, a race, or the use of something unset. Its text is no sentence yet.
  std::optional<RoutineFinding> fault;
  std::optional<RoutineFinding> overrun;
  std::optional<FormulaDifference> difference;
  /// Why that fault or difference may lie with the inputs or with the judge, and not with the code.
  std::string doubt;
  std::string obstacle;       // Why else it cannot be called rounding.
  std::optional<Trial> last;  // The one that has the fault or the difference.
  Trial first;
  std::optional<std::pair<Results, Judgement>> slow_first;  // Kept if they took long to get.
  std::set<std::size_t> free_integers;

  std::vector<SideTally> tallies;
  RoutineCoverage coverage;
  std::vector<LaunchChoice> differing;  // A few, the ordinary ones first.
  std::vector<LaunchChoice> losing;     // Likewise, where one side alone has a NaN or an infinity.
  std::uint64_t losing_cases = 0;
  std::string overflow;  // Tells of a NaN or an infinity where the exact value is a number.
  std::vector<std::string> sizes;  // As `integers_text` gives them.
  std::uint64_t judged_cases = 0;
  std::uint64_t judged_values = 0;
  bool is_sampled = false;
  bool do_inputs_vary = false;  // Else one run is all that there is.
  bool do_lengths_vary = false;
  std::uint64_t affordable_cases = 0;

 private:
  bool has_ended() const { return last.has_value(); }
  void require_all_inputs() const;
  /// Why a fault of the trial may be the inputs' doing; empty if it cannot.
  std::string doubt_about(const Trial& trial, bool may_hang_on_values) const;

  /// Returns false if the trial has a fault or a race, and then ends the examination.
  bool admit(const Trial& trial);
  void examine(std::size_t shape, const Trial& trial, bool is_counted);
  void measure_only(std::size_t shape, const Draw& draw);
  void note_gaps(const LaunchShape& shape, const Draw& draw, const Results& results,
                 const LaunchGaps& gaps);
  void weigh(const Trial& trial, const Results& results, const Judgement& judgement);
  void weigh_bits(const Trial& trial, const Results& results, const Judgement& judgement,
                  std::size_t place);
  std::string doubt_about_difference(const Trial& trial, const Judgement& judgement) const;

  const Setting& setting_;
  std::vector<LaunchShape> shapes_;
  std::vector<std::size_t> output_counts_;  // By shape.
  std::uint64_t spent_ = 0;                 // Floating-point steps that were judged.
  std::string last_stop_;                   // Why a launch could not be judged.
  std::string astray_;  // Tells of a number that is too far from its own exact value.
  std::uint64_t unjudged_cases_ = 0;
  /// Of the launches that were only measured, the one with the largest difference.
  std::optional<std::pair<std::size_t, Draw>> worst_;
  double worst_size_ = 0;
};

}  // namespace ulpscope::audit

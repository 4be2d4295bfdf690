#include "src/commands/audit/causes/witness.h"

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/causes/quality.h"
#include "src/commands/audit/record/words.h"
#include "src/program/replay/trace_reading.h"
#include "src/targets/environment.h"
#include "support/add_once.h"

namespace ulpscope::audit {
namespace {

class WitnessMaker {
 public:
  WitnessMaker(const BuildSet& build_set, WordSpan point)
      : build_set_(build_set),
        function_(build_set.function),
        point_(point),
        answers_(run_all(build_set.builds, only(point), full_patience)) {}

  AuditWitness make(std::optional<std::size_t> output) {
    Gap widest;
    for (std::size_t build = 1; build < build_set_.compared; ++build) {
      widest = std::max(widest, gap_of(build));
    }
    output_ = output.value_or(widest.kind == Gap::Kind::none || widest.kind == Gap::Kind::ending
                                  ? function_.main_output
                                  : widest.output);
    witness_.function = function_.name;
    witness_.inputs = inputs_at(function_.domain, point_);
    witness_.output = function_.outputs[output_].name;
    witness_.format = format().name;
    witness_.differs = static_cast<bool>(widest);
    witness_.is_finding = widest.exceeds(build_set_.tolerance);
    for (std::size_t build = 0; build < build_set_.compared; ++build) {
      add_result(build);
      if (gap_of(build, shown())) {
        explain(build);
      }
    }
    judge();
    withhold_verdict_if_order_may_differ();
    // In a search, each other cause has a witness of its own.
    for (std::size_t build = 1; build < build_set_.compared && !output; ++build) {
      note_other_outputs(build);
    }
    return std::move(witness_);
  }

 private:
  const Format& format() const { return *function_.outputs[output_].format; }
  OutputRange shown() const { return {output_, output_ + 1}; }
  Gap gap_of(std::size_t build, OutputRange outputs = {}) const {
    return gap_between(function_.outputs, answers_[0], answers_[build], 0, outputs);
  }

  void add_result(std::size_t index) {
    const Build& build = *build_set_.builds[index];
    const Answers& answers = answers_[index];
    auto& result = witness_.results.emplace_back();
    result.target = build.name();
    result.origin = name_of(build.description().origin);
    if (!answers.finished(0)) {
      if (!build.failure().empty()) {
        result.failure = build.failure();
      } else if (answers.was_run(0) || answers.is_too_slow(0)) {
        result.failure = answers.failure(0);
      } else {
        result.failure = "not run, since it has no result on the CPU";
      }
      return;
    }
    result.got = to_hex(format(), answers.word(0, output_));
    result.uncertain = answers.is_uncertain(0) ? std::optional(true) : std::nullopt;
    BitsByName outputs;
    std::size_t word = 0;
    for (const auto& parameter : function_.signature().parameters) {
      const auto end = word + (parameter.is_output ? parameter.elements : 0);
      if (end > word && (parameter.is_seen_written || (word <= output_ && output_ < end))) {
        outputs.all.push_back({parameter.name, {}, parameter.elements > 1});
        for (; word < end; ++word) {
          outputs.all.back().bits.push_back(to_hex(*parameter.format, answers.word(0, word)));
        }
      }
      word = end;
    }
    if (outputs.all.size() > 1 || outputs.all.front().is_array) {
      result.outputs = std::move(outputs);
    }
  }

  void explain(std::size_t build) {
    const Pair pair = build_set_.pair(build, shown());
    const auto flag = deciding_flag(pair, point_);
    for (const Reason& reason : build_set_.diagnose(build, point_, shown())) {
      auto& explanation = add_explanation(witness_.explanations, pair, reason);
      if (flag && !explanation.given_flag && (flag->first == reason.side || !explanation.flag)) {
        explanation.given_flag = flag->second;
        explanation.flag = explanation.flag.value_or(flag->second);
      }
      add_once(witness_.causes, explanation.kind);
    }
  }

  void note_other_outputs(std::size_t build) {
    for (const auto& [outputs, gap] :
         differing_variables(function_.outputs, answers_[0], answers_[build])) {
      if (outputs.first <= output_ && output_ < outputs.end && gap_of(build, shown())) {
        continue;
      }
      std::vector<CauseExplanation> causes;
      for (const Reason& reason : build_set_.diagnose(build, point_, outputs)) {
        add_explanation(causes, build_set_.pair(build), reason);
      }
      for (const CauseExplanation& cause : causes) {
        witness_.notes.push_back(
            {"other-output",
             fmt::format("{} differs too, on {}. {}", function_.outputs[gap.output].name,
                         build_set_.builds[build]->name(), cause_sentence(cause)),
             cause.place});
      }
    }
  }

  void note(const char* kind, const std::string& text, const ir::Site& site) {
    witness_.notes.push_back({kind, text, place_of(function_, site)});
  }

  /// Returns whether the language defines one answer.
  bool read_as_written(const ReplayTrace& written) {
    auto remarks = written.remarks;
    if (written.run.stop) {
      remarks.push_back(*written.run.stop);
    }
    for (const auto& remark : remarks) {
      witness_.notes.push_back(note_of(function_, remark));
    }
    if (!remarks.empty()) {
      return false;
    }
    witness_.as_written = to_hex(format(), written.run.outputs[output_]);
    if (const auto worst = worst_cancellation(written, output_);
        worst && !relies_on_rounding(written)) {
      note("cancellation", worst->text(), worst->site);
    }
    return true;
  }

  /// The reference takes clang's order, and GCC evaluates arguments from the right.
  void withhold_verdict_if_order_may_differ() {
    const auto is_of_gcc = [&](const std::string& target) {
      return std::ranges::any_of(build_set_.builds, [&](const Build* build) {
        return build->name() == target && build->description().toolchain == Toolchain::gcc;
      });
    };
    const bool is_doubtful =
        function_.program && !function_.spec && function_.program->functions.size() > 1 &&
        std::ranges::any_of(witness_.explanations, [&](const CauseExplanation& one) {
          return one.kind == "unexplained" && !one.flag &&
                 std::ranges::any_of(one.targets, is_of_gcc);
        });
    if (!is_doubtful || !witness_.exact) {
      return;
    }
    witness_.notes.push_back(
        {"no-verdict",
         "No target is called nearer, since GCC's result is unexplained and may be as valid. "
         "Compilers may evaluate the arguments of a call in any order, "
         "as in g(next(&seed), next(&seed)), and the exact value follows clang's.",
         {}});
    for (auto& result : witness_.results) {
      result.ulp_error.reset();
      result.nearest = {};
    }
  }

  void judge() {
    const auto written = function_.program ? std::optional(function_.replay(point_)) : std::nullopt;
    if (!(written && read_as_written(*written)) && !function_.spec) {
      return;
    }
    const ExactResult exact = function_.exact(point_);
    if (exact.stop) {
      witness_.notes.push_back(note_of(function_, *exact.stop));
      return;
    }
    if (exact.assumes_a_tie) {
      witness_.notes.push_back(
          {"assumed-tie",
           "The exact value takes two compared values as equal because thousands of digits agree.",
           {}});
    }
    const Real& value = exact.values[output_];
    witness_.exact = to_hex(format(), encode(format(), value));
    double least = std::numeric_limits<double>::infinity();
    double most = 0;
    for (std::size_t build = 0; build < build_set_.compared; ++build) {
      if (answers_[build].finished(0)) {
        const double error = ulp_error(format(), answers_[build].word(0, output_), value);
        witness_.results[build].ulp_error = error;
        least = std::min(least, error);
        most = std::max(most, error);
      }
    }
    // Where code counts on its roundings, a build that is nearer to real arithmetic has broken it.
    const bool is_misleading =
        !function_.spec &&
        (is_unlike_real_arithmetic(function_, *written, output_, value) ||
         ((relies_on_rounding(*written) || written->run.from_bits || exact.assumes_a_tie) &&
          ulp_error(format(), written->run.outputs[output_], value) > std::max(least, 1.0)));
    if (is_misleading && least < most) {
      witness_.notes.push_back({"no-verdict",
                                "No target is called nearer: this code relies on rounding, so real "
                                "arithmetic may side with the build that broke it. The value as "
                                "written is likelier the one intended; --spec can state it.",
                                {}});
    }
    for (auto& result : witness_.results) {
      if (is_misleading) {
        result.ulp_error.reset();
      } else if (result.ulp_error && least < most) {
        result.nearest = *result.ulp_error == least;
      }
    }
  }

  const BuildSet& build_set_;
  const AuditedFunction& function_;
  WordSpan point_;
  std::vector<Answers> answers_;
  std::size_t output_ = 0;
  AuditWitness witness_;
};

}  // namespace

AuditWitness witness_at(const BuildSet& build_set, WordSpan point,
                        std::optional<std::size_t> output) {
  return WitnessMaker(build_set, point).make(output);
}

}  // namespace ulpscope::audit

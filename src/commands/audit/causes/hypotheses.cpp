#include "src/commands/audit/causes/hypotheses.h"

#include <algorithm>

#include "src/commands/audit/builds/gap.h"
#include "src/commands/audit/search/drawing.h"
#include "src/judge/documentation.h"
#include "src/program/replay/patterns.h"
#include "support/add_once.h"

namespace ulpscope::audit {
namespace {

using Rewrites = std::map<const ir::Instruction*, StepRewrite>;

constexpr std::uint64_t instructions_for_a_replay = 1'000'000;
constexpr std::uint64_t most_neighbours = 32;
constexpr double neighbours_patience = 0.1;

/// Adds to `all` a copy of each of its members as `change` leaves it.
template <class Change>
void branch(std::vector<ReplayRules>& all, bool applies, const Change& change) {
  for (std::size_t index = 0, count = applies ? all.size() : 0; index < count; ++index) {
    all.push_back(all[index]);
    change(all.back());
  }
}

/// Moves each finite value that is not zero a little, so that the same code is likely to run, but
/// with other roundings.
Words jittered(const InputDomain& domain, WordSpan point, Random& random) {
  Words moved(point.begin(), point.end());
  domain.for_each_word(point, [&](const Input& input, std::size_t word) {
    const Format& format = *input.format;
    if (format.is_integer() || !decode(format, point[word]).is_finite_nonzero()) {
      return;
    }
    const auto changed = point[word] ^ random.bits(std::min(format.fraction_bits * 3 / 4, 60));
    if (input.admits(value_of(format, changed))) {
      moved[word] = changed;
    }
  });
  return moved;
}

class HypothesisSearch {
 public:
  HypothesisSearch(const AuditedFunction& function, Build& build, WordSpan point, WordSpan observed,
                   OutputRange compared, const SourceVariant& variant)
      : function_(function),
        build_(build),
        given_(point),
        compared_(compared),
        variant_(variant),
        plausible_(plausible_causes(build.documentation().allowed_for(user_code_subject()),
                                    build.traits())) {
    add_sample(point, observed);
  }

  std::optional<Replay> find(bool looks_nearby) {
    const ReplayTrace written = function_.replay(point());
    if (written.run.stop) {
      return std::nullopt;
    }
    find_choices(written);
    const auto settings = settings_for(written);
    if (looks_nearby && (!choices_.empty() || settings.size() > 1)) {
      add_neighbours(written.run.instructions);
    }
    std::optional<ReplayRules> at_point;
    const auto planned = planned_rewrites();
    // The likeliest few are tried however long the function runs.
    for (std::size_t index = 0; index < planned.size() && (index < 2 || has_budget(1)); ++index) {
      for (ReplayRules rules : settings) {
        rules.rewrites = planned[index];
        if (misses(rules, 1) == 0) {
          return made(without_needless(rules), true);
        }
        if (!at_point && gives(rules, samples_.front())) {
          at_point = rules;
        }
      }
    }
    ReplayRules start = at_point.value_or(settings.front());
    start.rewrites = everywhere({StepRewrite::fuse_first});
    if (const auto rules = choices_.size() > 1 ? climbed_from(start) : std::nullopt) {
      return made(without_needless(*rules), true);
    }
    return at_point ? std::optional(made(*at_point, false)) : std::nullopt;
  }

 private:
  struct Sample {
    Words point;
    Words observed;
  };

  const Words& point() const { return samples_.front().point; }
  bool has_budget(int shares) const { return spent_ < shares * instructions_for_a_replay; }

  void add_sample(WordSpan point, WordSpan observed) {
    Words& kept =
        samples_
            .emplace_back(Sample{{point.begin(), point.end()}, {observed.begin(), observed.end()}})
            .point;
    for (const Input& input : function_.domain.inputs) {
      if (variant_.reverses_arrays) {
        std::ranges::reverse(std::span(kept).subspan(input.first, input.length(point)));
      }
    }
  }

  void add_neighbours(std::uint64_t instructions) {
    const auto count = std::clamp<std::uint64_t>(instructions_for_a_replay / 4 / (instructions + 1),
                                                 2, most_neighbours);
    Random random(1);
    Points points{function_.domain.words};
    for (std::uint64_t turn = 0; turn < count; ++turn) {
      // A GPU must not be given a point at which the function may never end.
      const Words moved = jittered(function_.domain, given_, random);
      if (function_.domain.admits(moved) && !function_.replay(moved).run.stop) {
        points.add(moved);
      }
    }
    const Answers answers = build_.run(points, neighbours_patience);
    for (std::size_t index = 0; index < points.count; ++index) {
      if (answers.finished(index)) {
        add_sample(points[index], answers.words(index));
      }
    }
  }

  bool gives(const ReplayRules& rules, const Sample& sample) {
    const auto run = function_.replay(sample.point, rules).run;
    spent_ += run.instructions;
    return !run.stop && !gap_between(function_.outputs, run.outputs, sample.observed, compared_);
  }

  /// At how many samples the rules fail, counted no further than `most`.
  std::size_t misses(const ReplayRules& rules, std::size_t most) {
    std::size_t count = 0;
    for (auto sample = samples_.begin(); sample != samples_.end() && count < most; ++sample) {
      count += gives(rules, *sample) ? 0 : 1;
    }
    return count;
  }

  Replay made(const ReplayRules& rules, bool holds_nearby) const {
    return {&function_, &build_, point(), rules, function_.replay(point(), rules), holds_nearby};
  }

  /// Changes one instruction's rewrite at a time, while that makes more of the samples right.
  std::optional<ReplayRules> climbed_from(ReplayRules rules) {
    std::size_t fewest = misses(rules, samples_.size());
    for (std::size_t before = fewest + 1; fewest != 0 && fewest < before;) {
      before = fewest;
      for (const auto* instruction : order_) {
        auto offered = choices_.at(instruction);
        offered.push_back(StepRewrite::none);
        for (const StepRewrite rewrite : offered) {
          const StepRewrite kept = std::exchange(rules.rewrites[instruction], rewrite);
          const auto count = kept != rewrite && has_budget(2) ? misses(rules, fewest) : fewest;
          rules.rewrites[instruction] = count < fewest ? rewrite : kept;
          fewest = count;
        }
      }
    }
    return fewest == 0 ? std::optional(rules) : std::nullopt;
  }

  /// A compiler that fuses does so wherever it can, but the other rewrites must earn their place.
  ReplayRules without_needless(ReplayRules rules) {
    for (const auto* instruction : order_) {
      StepRewrite& rewrite = rules.rewrites[instruction];
      if (const StepRewrite tried = rewrite; tried > StepRewrite::fuse_second && has_budget(3)) {
        rewrite = StepRewrite::none;
        rewrite = misses(rules, 1) == 0 ? StepRewrite::none : tried;
      }
    }
    return rules;
  }

  void find_choices(const ReplayTrace& written) {
    const auto& values = written.values;
    for (const TracedValue& step : values) {
      const auto offer = [&](bool applies, StepRewrite rewrite) {
        if (applies && !choices_.contains(step.step.instruction)) {
          order_.push_back(step.step.instruction);
        }
        if (applies && std::ranges::count(choices_[step.step.instruction], rewrite) == 0) {
          choices_[step.step.instruction].push_back(rewrite);
        }
      };
      const bool fuses = plausible_.contains(Cause::contraction);
      const bool first = product_in(values, step, 0).has_value();
      const bool second = product_in(values, step, 1).has_value();
      offer(fuses && (first || second), StepRewrite::fuse_first);
      offer(fuses && first && second, StepRewrite::fuse_second);
      const bool regroups = plausible_.contains(Cause::reassociation) && chain_in(values, step);
      offer(regroups, StepRewrite::cancel);
      offer(regroups, StepRewrite::regroup);
      offer(regroups, StepRewrite::regroup_other);
      offer(step.is("div") && build_.recipe().is_cpu() && plausible_.contains(Cause::reciprocal),
            StepRewrite::reciprocal);
      offer(step.is("div") && values[step.operands[1]].is("sqrt") &&
                plausible_.contains(Cause::approximation),
            StepRewrite::inverse_root);
    }
  }

  /// At each instruction, the first of `preferred` that it offers.
  Rewrites everywhere(std::initializer_list<StepRewrite> preferred) const {
    Rewrites rewrites;
    for (const auto& [instruction, offered] : choices_) {
      const auto* chosen = std::ranges::find_first_of(preferred, offered);
      if (chosen != preferred.end()) {
        rewrites[instruction] = *chosen;
      }
    }
    return rewrites;
  }

  std::vector<Rewrites> planned_rewrites() const {
    using enum StepRewrite;
    std::vector<Rewrites> planned;
    const auto plan = [&](const Rewrites& rewrites) { add_once(planned, rewrites); };
    const std::array usual{Rewrites{}, everywhere({fuse_first}),
                           everywhere({fuse_second, fuse_first}), everywhere({cancel}),
                           everywhere({fuse_first, inverse_root, cancel, reciprocal})};
    std::ranges::for_each(usual, plan);
    for (std::size_t index = 0; index < std::min<std::size_t>(order_.size(), 64); ++index) {
      auto offered = choices_.at(order_[index]);
      offered.push_back(none);
      for (const StepRewrite rewrite : offered) {
        for (Rewrites rewrites : std::span(usual).first(3)) {
          rewrites[order_[index]] = rewrite;
          plan(rewrites);
        }
      }
    }
    return planned;
  }

  /// The rules that hold throughout a function, the likeliest first.
  std::vector<ReplayRules> settings_for(const ReplayTrace& written) const {
    const bool on_cpu = build_.recipe().is_cpu();
    const auto any_step = [&](auto holds) {
      return std::ranges::any_of(written.values, [&](const TracedValue& one) {
        return one.step.instruction != nullptr && holds(one, *one.step.instruction);
      });
    };
    const auto has_remark = [&](ir::Remark::Kind kind) {
      return std::ranges::count(written.remarks, kind, &ir::Remark::kind) != 0;
    };
    const bool flushes = plausible_.contains(Cause::flushed_result);
    const bool has_long_double =
        any_step([](const auto&, const auto& one) { return one.format == &f80; });
    std::vector all{ReplayRules{
        .flush = flushes ? ResultFlush::after_rounding : ResultFlush::none,
        .flushes_only_binary32 = !on_cpu,
        .long_double = on_cpu ? nullptr : &f64,
        .single_literals = build_.documentation().has_flag("-fsingle-precision-constant") ||
                           build_.documentation().has_flag("-cl-single-precision-constant"),
        .narrowed_factors = variant_.narrowed_factors,
        .narrowed_sums = variant_.narrowed_sums,
        .own =
            [&build = build_](const Operation& operation, const Format& format,
                              std::span<const Real> operands) {
              return build.own_result(operation, format, operands);
            },
        .fast_calls = !on_cpu && plausible_.contains(Cause::fast_function),
        .own_division = !on_cpu && plausible_.contains(Cause::approximation)}};
    branch(all, any_step([](const auto& step, const auto& one) {
             return step.is_constant && is_approximated(one.operation->family);
           }),
           [](ReplayRules& one) { one.folds_calls = true; });
    branch(
        all,
        !on_cpu && is_c_file(function_.for_cpu->file) &&
            any_step([](const auto&, const auto& one) { return one.format != one.operand_format; }),
        [](ReplayRules& one) { one.float_overloads = true; });
    branch(all, on_cpu && has_long_double, [](ReplayRules& one) { one.long_double = &f128; });
    branch(all, plausible_.contains(Cause::excess_precision),
           [](ReplayRules& one) { one.registers = &f80; });
    branch(all, plausible_.contains(Cause::excess_precision),
           [](ReplayRules& one) { one.assignments_round = true; });
    branch(all, flushes && function_.domain.is_extreme(point()),
           [](ReplayRules& one) { one.flush = ResultFlush::before_rounding; });
    for (const int ways : {1, 2}) {
      branch(all, has_remark(ir::Remark::Kind::undefined),
             [&](ReplayRules& one) { one.invalid_conversion += ways; });
      branch(all, has_remark(ir::Remark::Kind::unspecified),
             [&](ReplayRules& one) { one.tied_zero = ways; });
    }
    return all;
  }

  const AuditedFunction& function_;
  Build& build_;
  WordSpan given_;
  OutputRange compared_;
  SourceVariant variant_;
  Causes plausible_;
  std::vector<Sample> samples_;  // The point itself comes first.
  std::map<const ir::Instruction*, std::vector<StepRewrite>> choices_;
  std::vector<const ir::Instruction*> order_;  // Of the choices, as they first run.
  std::uint64_t spent_ = 0;
};

}  // namespace

StepRewrite Replay::rewrite_at(const ir::Instruction& instruction) const {
  if (const auto own = rules.rewrites.find(&instruction); own != rules.rewrites.end()) {
    return own->second;
  }
  const auto found = std::ranges::find_if(rules.rewrites, [&](const auto& one) {
    return instruction.site.line != 0 && one.first->site == instruction.site &&
           one.first->operation == instruction.operation;
  });
  return found == rules.rewrites.end() ? StepRewrite::none : found->second;
}

std::optional<Replay> replay_giving(const AuditedFunction& function, Build& build, WordSpan point,
                                    WordSpan observed, std::size_t output,
                                    const SourceVariant& variant) {
  return HypothesisSearch(function, build, point, observed, {output, output + 1}, variant)
      .find(true);
}

SourceVariant find_source_variant(const AuditedFunction& function, Build& build) {
  constexpr std::size_t series = 48;
  const auto points = draw_points(function.domain, Style::structured, 1, 0, series);
  const auto answers = build.run(points, full_patience / series);
  std::vector<SourceVariant> variants{{}, {.reverses_arrays = true}};
  for (const Format* narrow : {&tf32, &f16, &bf16}) {
    variants.insert(variants.end(), {{narrow, nullptr}, {nullptr, narrow}, {narrow, narrow}});
  }
  const auto found = std::ranges::find_if(variants, [&](const SourceVariant& variant) {
    for (std::size_t index = 0; index < points.count; ++index) {
      if (!answers.finished(index) ||
          !HypothesisSearch(function, build, points[index], answers.words(index), {}, variant)
               .find(false)) {
        return false;
      }
    }
    return true;
  });
  return found == variants.end() ? SourceVariant{} : *found;
}

}  // namespace ulpscope::audit

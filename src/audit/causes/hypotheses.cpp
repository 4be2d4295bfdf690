#include "src/audit/causes/hypotheses.h"

#include <algorithm>

#include "src/audit/builds/gap.h"
#include "src/audit/replay/patterns.h"
#include "src/audit/search/drawing.h"
#include "src/differ/documentation.h"
#include "support/add_once.h"

namespace ulpscope {
namespace {

using Rewrites = std::map<const ir::Instruction*, StepRewrite>;

constexpr std::uint64_t instruction_budget = 400'000;
constexpr int most_random_tries = 200;

/// Adds to `all` a copy of each of its members as `change` leaves it.
template <class Change>
void branch(std::vector<ReplayRules>& all, bool applies, const Change& change) {
  for (std::size_t index = 0, count = applies ? all.size() : 0; index < count; ++index) {
    all.push_back(all[index]);
    change(all.back());
  }
}

class Guesser {
 public:
  Guesser(const AuditedFunction& function, Build& build, WordSpan point, WordSpan observed,
          const SourceVariant& variant)
      : function_(function),
        build_(build),
        point_(point.begin(), point.end()),
        observed_(observed),
        variant_(variant),
        allowed_(
            Documentation(build.description()).allowed_for({find_operation("mul_add"), &f32})) {
    for (const Input& input : function.domain.inputs) {
      if (variant.reverses_arrays) {
        std::ranges::reverse(std::span(point_).subspan(input.first, input.length(point)));
      }
    }
  }

  std::optional<ReplayTrace> find() {
    const ReplayTrace written = function_.replay(point_);
    if (written.run.stop) {
      return std::nullopt;
    }
    find_choices(written);
    const auto settings = settings_for(written);
    Random random(1);
    const auto planned = planned_rewrites();
    const auto tries = planned.size() + (choices_.size() > 1 ? most_random_tries : 0);
    // The likeliest few are tried however long the function runs.
    for (std::size_t index = 0; index < tries && (index < 2 || spent_ < instruction_budget);
         ++index) {
      const auto rewrites = index < planned.size() ? planned[index] : drawn_rewrites(random);
      for (ReplayRules liberties : settings) {
        liberties.rewrites = rewrites;
        if (auto trace = matching(liberties)) {
          return without_needless(liberties, std::move(*trace));
        }
      }
    }
    return std::nullopt;
  }

 private:
  bool has_flag(std::string_view flag) const {
    return std::ranges::count(build_.description().flags, flag) != 0;
  }

  std::optional<ReplayTrace> matching(const ReplayRules& liberties) {
    ReplayTrace trace = function_.replay(point_, liberties);
    spent_ += trace.run.instructions;
    const bool matches =
        !trace.run.stop && !gap_between(function_.outputs, trace.run.outputs, observed_);
    return matches ? std::optional(std::move(trace)) : std::nullopt;
  }

  /// A compiler that fuses does so wherever it can, but the other rewrites must earn their place.
  ReplayTrace without_needless(ReplayRules liberties, ReplayTrace trace) {
    for (const auto* instruction : order_) {
      StepRewrite& rewrite = liberties.rewrites[instruction];
      if (const StepRewrite tried = rewrite;
          tried > StepRewrite::fuse_second && spent_ < 2 * instruction_budget) {
        rewrite = StepRewrite::none;
        auto plainer = matching(liberties);
        rewrite = plainer ? StepRewrite::none : tried;
        trace = plainer ? std::move(*plainer) : std::move(trace);
      }
    }
    return trace;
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
      const bool fuses = build_.traits().contains(Trait::contraction);
      const bool first = product_in(values, step, 0).has_value();
      const bool second = product_in(values, step, 1).has_value();
      offer(fuses && (first || second), StepRewrite::fuse_first);
      offer(fuses && first && second, StepRewrite::fuse_second);
      const bool regroups = allowed_.contains(Cause::reassociation) && chain_in(values, step);
      offer(regroups, StepRewrite::cancel);
      offer(regroups, StepRewrite::regroup);
      offer(regroups, StepRewrite::regroup_other);
      offer(step.is("div") && build_.recipe().is_cpu() && allowed_.contains(Cause::reciprocal),
            StepRewrite::reciprocal);
      offer(step.is("div") && values[step.operands[1]].is("sqrt") &&
                allowed_.contains(Cause::approximation),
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

  Rewrites drawn_rewrites(Random& random) const {
    Rewrites rewrites;
    for (const auto* instruction : order_) {
      const auto& offered = choices_.at(instruction);
      const auto index =
          static_cast<std::size_t>(random.between(0, static_cast<int>(offered.size())));
      rewrites[instruction] = index < offered.size() ? offered[index] : StepRewrite::none;
    }
    return rewrites;
  }

  /// The liberties that hold throughout a function, the likeliest first.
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
    const bool flushes = build_.traits().contains(Trait::flushing);
    const bool has_long_double =
        any_step([](const auto&, const auto& one) { return one.format == &f80; });
    std::vector all{
        ReplayRules{.flush = flushes ? ResultFlush::after_rounding : ResultFlush::none,
                    .flushes_only_binary32 = !on_cpu,
                    .long_double = on_cpu ? nullptr : &f64,
                    .single_literals = has_flag("-fsingle-precision-constant") ||
                                       has_flag("-cl-single-precision-constant"),
                    .narrowed_factors = variant_.narrowed_factors,
                    .narrowed_sums = variant_.narrowed_sums,
                    .own =
                        [this](const Operation& operation, const Format& format,
                               std::span<const Real> operands) {
                          return build_.own_result(operation, format, operands);
                        },
                    .fast_calls = !on_cpu && allowed_.contains(Cause::fast_function),
                    .own_division = !on_cpu && allowed_.contains(Cause::approximation)}};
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
    branch(all, build_.traits().contains(Trait::excess_precision),
           [](ReplayRules& one) { one.registers = &f80; });
    branch(all, build_.traits().contains(Trait::excess_precision),
           [](ReplayRules& one) { one.assignments_round = true; });
    branch(all, flushes && function_.domain.is_extreme(point_),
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
  Words point_;
  WordSpan observed_;
  SourceVariant variant_;
  Causes allowed_;
  std::map<const ir::Instruction*, std::vector<StepRewrite>> choices_;
  std::vector<const ir::Instruction*> order_;  // Of the choices, as they first run.
  std::uint64_t spent_ = 0;
};

}  // namespace

std::optional<ReplayTrace> replay_giving(const AuditedFunction& function, Build& build,
                                         WordSpan point, WordSpan observed,
                                         const SourceVariant& variant) {
  return Guesser(function, build, point, observed, variant).find();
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
          !replay_giving(function, build, points[index], answers.words(index), variant)) {
        return false;
      }
    }
    return true;
  });
  return found == variants.end() ? SourceVariant{} : *found;
}

}  // namespace ulpscope

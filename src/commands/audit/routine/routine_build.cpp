#include "src/commands/audit/routine/routine_build.h"

#include "device/cuda_only.h"
#include "device/kernel_source.h"
#include "src/commands/audit/target_choice.h"

namespace ulpscope::audit {

RoutineBuild::RoutineBuild(std::shared_ptr<const routine::Reading> reading,
                           const TargetRecipe& recipe)
    : TargetBuild(recipe, Canary::not_in_controls), reading_(std::move(reading)) {
  add_kernel({"add", &f32, &f32, 2});  // It brings the canary, which checks the flags.
}

RoutineBuild::RoutineBuild(const RoutineBuild& original, const FlagChange& change)
    : TargetBuild(original, change),
      reading_(original.reading_),
      why_translated_(original.why_translated_) {}

std::unique_ptr<TargetBuild> RoutineBuild::new_control(const FlagChange& change) const {
  return std::unique_ptr<TargetBuild>(new RoutineBuild(*this, change));
}

void RoutineBuild::compile() {
  compiled_.run([&] {
    Routine code = reading_->code;
    const std::string& lacking = reading_->why_not_on_gpu;
    if (!lacking.empty() && !recipe().is_cpu()) {
      throw Unfaithful("{}", lacking);
    }
    if (recipe().is_cpu() && code.for_cpu && why_translated_.empty()) {
      try {
        executable_ = target()->compile_routine(code);
        return;
      } catch (const Error& error) {
        // A translation is not what a CPU's own build gives, so it is only for code that has none.
        if (!is_cuda_file(code.for_cpu->file) || !lacking.empty() || uses_openmp(recipe()) ||
            !code.for_cpu->others.empty()) {
          throw;
        }
        why_translated_ = error.what();
      }
    }
    code.for_cpu.reset();
    executable_ = target()->compile_routine(code);
  });
}

Measured RoutineBuild::run(routine::LaunchData data, std::uint64_t order) {
  compile();
  routine::PreparedLaunch prepared(reading_->interface, data);
  prepared.launch.order = ptx::depends_on_order(reading_->plain.program()) ? order : 0;
  // The launch is known to end, and a large one takes its time.
  prepared.launch.limit = 10 * answer_limit();
  auto result = executable_->run(prepared.launch);
  prepared.collect();
  const bool is_translated =
      recipe().is_cpu() && (!reading_->code.for_cpu || !why_translated_.empty());
  const bool is_real = !is_translated && recipe().launcher.runner.empty();
  return {std::move(data), std::move(result.uncertain_bytes), is_real ? result.seconds : 0};
}

std::vector<FlagSwitch> RoutineBuild::switches() {
  compile();
  auto all = switches_for(documentation(), std::nullopt, traits(), executable_->vector_math());
  for (FlagSwitch& one : all) {
    if (reading_->is_fortran && !one.routines.empty()) {  // gfortran always knows of them.
      one.flag = "-ftree-vectorize";
      one.remedy = {{"-fno-tree-vectorize"}};
    }
    one.off = one.advised();  // A routine's worker cannot stand in for a vector routine.
  }
  // GCC 12 fuses the products of complex numbers in vectors even under -ffp-contract=off.
  if (documentation().toolchain() == Toolchain::gcc && traits().contains(Trait::contraction)) {
    all.push_back(
        {Cause::contraction, "-ftree-vectorize", {{"-ffp-contract=off", "-fno-tree-vectorize"}}});
  }
  return all;
}

TargetLibrary& RoutineBuild::library() {
  library_made_.run(
      [&] { library_ = std::make_unique<TargetLibrary>(*this, reading_->instructions); });
  return *library_;
}

}  // namespace ulpscope::audit

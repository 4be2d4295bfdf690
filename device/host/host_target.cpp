#include "device/host/host_target.h"

#include <algorithm>
#include <set>

#include "device/host/compiler.h"
#include "device/host/host_routine.h"
#include "device/host/machine.h"
#include "device/same_math.h"
#include "reference/rounding.h"
#include "support/error.h"
#include "support/process.h"

namespace ulpscope {
namespace {

std::string host_entry(const Kernel& kernel) { return symbol_of(kernel, RoundingControl::dynamic); }

void call_with_ones(Executable& executable, const Kernel& kernel) {
  const Format& format = *kernel.operand;
  Cases one(format, kernel.arity, 1);
  one.set(0, std::vector(kernel.arity, encode(format, from_double(1))));
  try {
    run_cases(executable, host_entry(kernel), kernel, one, false);
  } catch (const Error&) {
    return;  // Any run that has this input will report the failure.
  }
}

class HostTarget : public Target {
 public:
  HostTarget(HostCompiler compiler, Launcher launcher, Expectation expectation)
      : compiler_(std::move(compiler)),
        launcher_(std::move(launcher)),
        expectation_(expectation),
        description_{.toolchain = compiler_.toolchain(),
                     .device = launcher_.runner.empty() ? cpu_name() : launcher_.runner.front(),
                     .compiler = compiler_.version(),
                     .flags = compiler_.flags(),
                     .command = compiler_.command("host_worker.cpp", "worker"),
                     .has_exception_flags = true},
        formats_{&f32, &f64, &i8, &u8, &i32, &u32, &i64, &u64, &boolean} {
    const auto add_if = [&](const Format& format, bool present) {
      if (present) {
        formats_.insert(&format);
      }
    };
    const auto long_double_bits = compiler_.value_of("__LDBL_MANT_DIG__");
    add_if(f80, long_double_bits == "64");
    add_if(f128, long_double_bits == "113" || compiler_.defines("__SIZEOF_FLOAT128__"));
    add_if(f16, compiler_.defines("__FLT16_MAX__"));
    add_if(bf16, compiler_.defines("__BFLT16_MAX__"));
  }

  const TargetDescription& description() const override { return description_; }
  Expectation expectation() const override { return expectation_; }

  bool supports(const Kernel& kernel) const override {
    if (!formats_.contains(kernel.operand) || !formats_.contains(kernel.result) ||
        kernel.rounding == Rounding::away) {
      return false;
    }
    if (kernel.needs == Kernel::Needs::operators) {
      // No wider type gives bfloat16's fma without double rounding.
      return !(*kernel.operand == bf16 && kernel.operation == "fma");
    }
    if (same_math::replaces(description_.flags, kernel.operation, *kernel.operand)) {
      return true;  // Also those that only CUDA has.
    }
    return kernel.needs == Kernel::Needs::c_library &&
           (*kernel.operand == f32 || *kernel.operand == f64 || *kernel.operand == f80);
  }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    auto sources = module_sources({"host_worker.cpp", "host_types.h", "operations.h"}, kernels,
                                  RoundingControl::dynamic);
    std::ranges::move(host_main_sources(), std::back_inserter(sources));
    const auto trial = [first = kernels.front()](Executable& loaded) {
      call_with_ones(loaded, first);
    };
    return std::make_unique<Module>(
        load_on_host(compiler_.build(sources, &kernels.front()), launcher_, trial), host_entry);
  }

  std::unique_ptr<Executable> compile_routine(const Routine& routine) const override {
    return routine_on_cpu(routine, compiler_, launcher_);
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& flags) const override {
    auto all = compiler_.flags();
    all.insert(all.end(), flags.begin(), flags.end());
    if (!compiler_.defines("__x86_64__")) {
      std::erase(all, "-mfma");  // As in `open_host`.
    }
    return std::make_unique<HostTarget>(HostCompiler(compiler_.program(), all), launcher_,
                                        Expectation{});
  }

 private:
  HostCompiler compiler_;
  Launcher launcher_;
  Expectation expectation_;
  TargetDescription description_;
  std::set<const Format*> formats_;
};

}  // namespace

std::unique_ptr<Target> open_host(const TargetSpec& spec, const std::vector<std::string>& program,
                                  const Launcher& launcher) {
  if (!launcher.runner.empty() && find_program(launcher.runner.front()).empty()) {
    throw Error("its runner {} was not found", launcher.runner.front());
  }
  const HostCompiler plain(program, {});
  auto flags = spec.flags_for(plain.toolchain());
  flags.insert(flags.begin(), "-O2");
  const bool is_x86 = plain.defines("__x86_64__");
  if (!is_x86) {
    std::erase(flags, "-mfma");  // Other CPUs need no flag to fuse, and their compilers refuse it.
  }
  if (is_x86 && std::ranges::count(flags, "-mfma") != 0 &&
      std::ranges::count(cpu_features(), "fma") == 0) {
    throw Error("this CPU has no FMA instructions");
  }
  if (spec.has_mode("strict") && is_x86 && plain.defines("__FLT16_MAX__") &&
      (plain.toolchain() == Toolchain::gcc || plain.value_of("__clang_major__") != "15")) {
    // Otherwise a _Float16 expression is evaluated in float. Only clang 15 has the type and not
    // the flag.
    flags.insert(flags.begin() + 1, "-fexcess-precision=16");
  }
  auto expectation = spec.expectation();
  if (spec.has_mode("fast-math") && spec.modes.size() == 1 && spec.raw_flags.empty()) {
    expectation.present.insert(Trait::reassociation);
  }
  return std::make_unique<HostTarget>(HostCompiler(program, flags), launcher, expectation);
}

}  // namespace ulpscope

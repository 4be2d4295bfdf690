#include "device/host/host_target.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <set>

#include "device/host/compiler.h"
#include "device/host/loaded_code.h"
#include "device/host/machine.h"
#include "device/host/worker.h"
#include "reference/rounding.h"
#include "support/error.h"
#include "support/once.h"

namespace ulpscope {
namespace {

/// The names with the prefix of the vector function ABI.
std::vector<std::string> vector_symbols(const std::string& executable) {
  std::set<std::string> names;
  for (auto start = executable.find("_ZGV"); start != std::string::npos;
       start = executable.find("_ZGV", start + 1)) {
    const auto end = executable.find_first_of(std::string_view("@\0", 2), start);
    names.insert(executable.substr(start, end - start));
  }
  return {names.begin(), names.end()};
}

bool may_start_threads(const std::string& executable) {
  return std::ranges::any_of(
      std::array{"GOMP_", "__kmpc_", "pthread_create", "thrd_create", "_M_start_thread"},
      [&](const char* name) { return executable.find(name) != std::string::npos; });
}

class HostModule : public Module {
 public:
  HostModule(const std::string& executable, Launcher launcher, Kernel first_kernel)
      : executable_(memory_file(executable)),
        launcher_(std::move(launcher)),
        first_kernel_(std::move(first_kernel)),
        vector_math_(vector_symbols(executable)),
        has_threads_(may_start_threads(executable)),
        may_open_libraries_(executable.find("dlopen") != std::string::npos ||
                            executable.find("dlmopen") != std::string::npos) {}

  KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags) override {
    auto worker = take_worker();
    auto output = worker->run(kernel, cases, with_flags);
    put_back(std::move(worker));
    return output;
  }

  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) override {
    auto worker = take_worker();
    worker->run_consecutive(kernel, first, results);
    put_back(std::move(worker));
  }

  std::vector<std::string> vector_math() const override { return vector_math_; }

  std::string c_library() override { return loaded().c_library; }

  std::string code_digest() override {
    const LoadedCode& code = loaded();
    if (may_open_libraries_) {
      tried_.run([&] { call_with_ones(); });
    }
    const std::lock_guard lock(mutex_);
    if (digest_.empty()) {
      digest_ = code.digest(read_file(fmt::format("/proc/self/fd/{}", executable_.number())));
    }
    return digest_;
  }

 private:
  /// A library that the function opens must count before a sweep as it does afterwards.
  void call_with_ones() {
    const Format& format = *first_kernel_.operand;
    Cases one(format, first_kernel_.arity, 1);
    one.set(0, std::vector(first_kernel_.arity, encode(format, from_double(1))));
    try {
      run(first_kernel_, one, false);
    } catch (const Error&) {
      return;  // Any run that has this input will report the failure.
    }
  }

  /// Starts a worker only if none has run, since after Ctrl-C none can be started.
  const LoadedCode& loaded() {
    if (std::unique_lock lock(mutex_); !loaded_) {
      lock.unlock();
      put_back(take_worker());
    }
    return *loaded_;
  }

  void put_back(std::unique_ptr<Worker> worker) {
    const auto account = may_open_libraries_ ? worker->account() : "";
    const std::lock_guard lock(mutex_);
    if (loaded_->add_libraries(account)) {
      digest_.clear();
    }
    // Bounds the processes and descriptors that dozens of modules hold on a large machine.
    constexpr std::size_t most_kept = 16;
    if (idle_.size() < most_kept) {
      idle_.push_back(std::move(worker));
    }
  }

  std::unique_ptr<Worker> take_worker() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) {
      auto worker = std::make_unique<Worker>(executable_, launcher_, has_threads_);
      if (!loaded_) {
        loaded_.emplace(worker->account());
        may_open_libraries_ = may_open_libraries_ || loaded_->has_unusual_library();
      }
      return worker;
    }
    auto worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  FileDescriptor executable_;
  Launcher launcher_;
  Kernel first_kernel_;
  Once tried_;
  std::vector<std::string> vector_math_;
  bool has_threads_;
  std::atomic<bool> may_open_libraries_;  // If so, a worker is asked again after each run.
  std::mutex mutex_;
  std::string digest_;
  std::optional<LoadedCode> loaded_;  // The first worker is asked before it runs anything.
  std::vector<std::unique_ptr<Worker>> idle_;
};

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
    return kernel.needs == Kernel::Needs::c_library &&
           (*kernel.operand == f32 || *kernel.operand == f64 || *kernel.operand == f80);
  }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    return std::make_unique<HostModule>(
        compiler_.build(module_sources({"host_worker.cpp", "host_account.h", "host_flushing.h",
                                        "host_protocol.h", "host_types.h", "operations.h"},
                                       kernels, RoundingControl::dynamic),
                        &kernels.front()),
        launcher_, kernels.front());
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

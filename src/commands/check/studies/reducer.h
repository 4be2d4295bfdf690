#pragma once

#include <array>

#include "device/launch.h"
#include "device/reduction_method.h"
#include "reference/mma.h"
#include "reference/terms.h"
#include "src/targets/recipe.h"

namespace ulpscope::check {

/// On a CPU there is one block.
struct LaunchShape {
  unsigned blocks;
  unsigned threads;
};

struct Reduced {
  Word bits;
  double seconds;  // Without copying the terms.
};

/// kernels/reduction_methods.h, built for one target, one format, and either sums or dot products.
class Reducer {
 public:
  /// With a `gpu`, the code is kernels/cuda_reductions.cu. Otherwise it is host_reductions.cpp.
  Reducer(TargetDescription description, const Format& format, std::unique_ptr<Executable> code,
          std::unique_ptr<DeviceContext> gpu = nullptr, bool has_watchdog = false);

  const TargetDescription& description() const { return description_; }
  bool has(Method method) const { return gpu_ || method != Method::atomic_shared; }

  /// The same on every machine, so that its size does not change the results.
  std::vector<LaunchShape> launches() const;

  /// There must be at least one term. They must outlive the runs.
  void load(const Terms& terms);
  std::vector<Reduced> run(Method method, LaunchShape shape, std::uint64_t repeat);

 private:
  /// What a GPU has left to add up.
  struct Stage {
    DeviceMemory* values;
    std::uint64_t count;
    double seconds = 0;
  };

  std::vector<Reduced> run_on_cpu(Method method, LaunchShape shape, std::uint64_t repeat);
  void reduce_on_gpu(Method method, LaunchShape shape, Stage& stage);
  void pass(const char* entry, LaunchShape shape, Stage& stage, std::uint64_t sums_left);
  void add_in_order(Stage& stage);

  TargetDescription description_;
  const Format* format_;
  std::unique_ptr<DeviceContext> gpu_;
  bool has_watchdog_;
  std::unique_ptr<Executable> code_;
  const Terms* terms_ = nullptr;
  std::unique_ptr<DeviceMemory> a_;
  std::unique_ptr<DeviceMemory> b_;
  std::array<std::unique_ptr<DeviceMemory>, 2> partials_;
};

/// For f32 or f64. Null for a platform that is neither a CPU nor CUDA. Throws `Error`, saying what
/// is missing, if the target cannot run here.
std::unique_ptr<Reducer> open_reducer(const TargetRecipe& recipe, const Format& format,
                                      bool is_dot);

/// The machine code of every pass on a GPU. This needs no GPU.
std::string compile_reductions(const std::vector<std::string>& options);

}  // namespace ulpscope::check

#include "device/cuda/cuda_reducer.h"

#include <algorithm>

#include "device/cuda/gpu_description.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "device/pacing.h"

namespace ulpscope {
namespace {

constexpr std::int64_t pairwise_group = 16;
constexpr std::size_t most_threads = std::size_t{1024} * 256;
constexpr std::size_t long_sum_bytes = 2048;  // Holds kernels/reduction_methods.h's largest.

class CudaReducer : public Reducer {
 public:
  CudaReducer(const Gpu& gpu, const Format& format, const std::vector<std::string>& options)
      : gpu_(&gpu),
        value_bytes_(format.storage_bytes()),
        options_(options),
        code_(gpu, compile_reductions(options)) {}

  TargetDescription description() const override {
    auto command = options_;
    command.insert(command.begin(), {"nvrtc", "cuda_reductions.cu"});
    auto described = gpu_description(*gpu_, nvrtc::version(), command);
    described.flags = options_;
    return described;
  }

  // The same on every GPU, so that its size does not change the results.
  std::vector<Launch> launches() const override {
    return {{1024, 256}, {256, 1024}, {264, 128}, {31, 96}};
  }

  bool has(Method /*method*/) const override { return true; }

  void load(const Terms& terms) override {
    count_ = static_cast<std::int64_t>(terms.a.size());
    a_ = std::make_unique<GpuBuffer>(*gpu_, terms.a.bytes().size());
    b_ = std::make_unique<GpuBuffer>(*gpu_, terms.a.bytes().size());
    a_->upload(terms.a.bytes());
    if (terms.b.size() > 0) {
      b_->upload(terms.b.bytes());
    }
    const auto most_partials = std::max(2 * most_threads, terms.a.size() / pairwise_group + 1);
    for (auto& buffer : partials_) {
      buffer = std::make_unique<GpuBuffer>(*gpu_, most_partials * value_bytes_);
    }
  }

  std::vector<Reduced> run(Method method, Launch launch, std::uint64_t repeat) override {
    std::vector<Reduced> runs(repeat);
    for (Reduced& one : runs) {
      Stage stage{a_.get(), count_};
      partials_[0]->fill(0, long_sum_bytes);
      reduce(method, launch, stage);
      one = {0, stage.seconds};
      stage.values->download(std::as_writable_bytes(std::span(&one.bits, 1)).first(value_bytes_));
    }
    return runs;
  }

 private:
  /// What is left to add up.
  struct Stage {
    const GpuBuffer* values;
    std::int64_t count;
    double seconds = 0;
  };

  void pass(const char* kernel, Launch launch, Stage& stage, std::int64_t leaves) const {
    const GpuBuffer* out = partials_[stage.values == partials_[0].get() ? 1 : 0].get();
    stage.seconds += code_.timed_launch(
        kernel, launch.blocks, launch.threads,
        {stage.values->argument(), b_->argument(), &stage.count, out->argument()});
    stage = {out, leaves, stage.seconds};
  }

  /// One thread takes seconds over the longest sums.
  void add_in_order(Stage& stage) const {
    const auto total = static_cast<std::size_t>(count_);
    const std::size_t least = gpu_->has_watchdog() ? 16384 : total;
    const double seconds =
        launch_in_pieces(total, least, [&](std::size_t first, std::size_t count) {
          const std::uint64_t a = a_->address() + first * value_bytes_;
          const std::uint64_t b = b_->address() + first * value_bytes_;
          return code_.timed_launch("sequential", 1, 1, {&a, &b, &count, partials_[0]->argument()});
        });
    stage = {partials_[0].get(), 1, seconds};
  }

  void reduce(Method method, Launch launch, Stage& stage) const {
    constexpr Launch one_thread{1, 1};
    constexpr Launch one_block{1, 512};
    constexpr Launch one_warp{1, 32};
    const std::int64_t threads = std::int64_t{launch.blocks} * launch.threads;
    const auto groups = [&] { return (stage.count + pairwise_group - 1) / pairwise_group; };
    switch (method) {
      case Method::sequential:
        return add_in_order(stage);
      case Method::atomic:
        return pass("atomic", launch, stage, 1);
      case Method::compensated:
        pass("compensated", launch, stage, 2 * threads);
        pass("compensated_sums", one_block, stage, 2 * one_block.threads);
        pass("compensated_sums", one_warp, stage, 2 * one_warp.threads);
        return pass("compensated_total", one_thread, stage, 1);
      case Method::exact:
        pass("exact", launch, stage, 1);
        return pass("exact_total", one_thread, stage, 1);
      case Method::pairwise:
        pass("pairwise", launch, stage, groups());
        break;
      case Method::vectorised:
        pass("vectorised", launch, stage, threads);
        break;
      case Method::warp_tree:
        pass("warp_tree", launch, stage, threads / one_warp.threads);
        break;
      case Method::atomic_shared:
        pass("atomic_shared", launch, stage, launch.blocks);
        break;
    }
    while (stage.count > 1) {
      pass("pairwise_sums", launch, stage, groups());
    }
  }

  const Gpu* gpu_;
  std::size_t value_bytes_;
  std::vector<std::string> options_;
  GpuCode code_;
  std::int64_t count_ = 0;
  std::unique_ptr<GpuBuffer> a_;
  std::unique_ptr<GpuBuffer> b_;
  std::array<std::unique_ptr<GpuBuffer>, 2> partials_;
};

}  // namespace

std::string compile_reductions(const std::vector<std::string>& options) {
  return nvrtc::compile({embedded_file("cuda_reductions.cu"), embedded_file("reduction_methods.h")},
                        options);
}

std::unique_ptr<Reducer> open_cuda_reducer(const Gpu& gpu, const Format& format,
                                           const std::vector<std::string>& options) {
  return std::make_unique<CudaReducer>(gpu, format, options);
}

}  // namespace ulpscope

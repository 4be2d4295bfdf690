#include "device/spread_target.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "device/kernels/sweep_summary.h"

namespace ulpscope {

class SpreadTarget::Dispatcher {
 public:
  explicit Dispatcher(std::size_t devices) : loads_(devices) {}

  /// Calls `run` with the number of the device that has the fewest runs waiting.
  template <class Run>
  auto dispatch(std::size_t inputs, const Run& run) {
    std::unique_lock lock(mutex_);
    const auto chosen = std::ranges::min_element(loads_);
    ++chosen->waiting;
    chosen->inputs += inputs;
    lock.unlock();
    const std::shared_ptr<void> on_leaving(nullptr, [&](void*) {
      const std::lock_guard again(mutex_);
      --chosen->waiting;
    });
    return run(static_cast<std::size_t>(chosen - loads_.begin()));
  }

  std::vector<double> inputs() {
    const std::lock_guard lock(mutex_);
    std::vector<double> all(loads_.size());
    std::ranges::transform(loads_, all.begin(), &Load::inputs);
    return all;
  }

 private:
  struct Load {
    unsigned waiting = 0;
    std::uint64_t inputs = 0;

    auto operator<=>(const Load&) const = default;
  };

  std::mutex mutex_;
  std::vector<Load> loads_;
};

namespace {

class SpreadModule : public Module {
 public:
  SpreadModule(std::vector<std::unique_ptr<Module>> twins,
               std::shared_ptr<SpreadTarget::Dispatcher> dispatcher)
      : twins_(std::move(twins)), dispatcher_(std::move(dispatcher)) {}

  KernelOutput run(const Kernel& kernel, const Cases& cases, bool with_flags) override {
    return dispatcher_->dispatch(cases.size(), [&](std::size_t device) {
      return twins_[device]->run(kernel, cases, with_flags);
    });
  }

  void run_consecutive(const Kernel& kernel, std::uint32_t first,
                       std::span<std::uint32_t> results) override {
    dispatcher_->dispatch(results.size(), [&](std::size_t device) {
      twins_[device]->run_consecutive(kernel, first, results);
    });
  }

  std::string code_digest() override { return twins_.front()->code_digest(); }

  bool has_judges() const override { return twins_.front()->has_judges(); }

  double run_judge(const Kernel& kernel, std::span<const std::byte> request, std::size_t blocks,
                   std::span<std::byte> answer) override {
    return dispatcher_->dispatch(blocks * filter::block_size, [&](std::size_t device) {
      return twins_[device]->run_judge(kernel, request, blocks, answer);
    });
  }

 private:
  std::vector<std::unique_ptr<Module>> twins_;
  std::shared_ptr<SpreadTarget::Dispatcher> dispatcher_;
};

}  // namespace

SpreadTarget::SpreadTarget(std::vector<std::unique_ptr<Target>> twins)
    : twins_(std::move(twins)), dispatcher_(std::make_shared<Dispatcher>(twins_.size())) {}

std::unique_ptr<Module> SpreadTarget::compile(const std::vector<Kernel>& kernels) const {
  std::vector<std::unique_ptr<Module>> modules;
  for (const auto& twin : twins_) {
    modules.push_back(twin->compile(kernels));
  }
  return std::make_unique<SpreadModule>(std::move(modules), dispatcher_);
}

std::vector<double> SpreadTarget::shares() const {
  auto shares = dispatcher_->inputs();
  const double total = std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
  std::ranges::for_each(shares, [&](double& share) { share /= total; });
  return shares;
}

}  // namespace ulpscope

#include "device/spread_target.h"

#include <algorithm>
#include <mutex>
#include <numeric>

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

class SpreadExecutable : public Executable {
 public:
  SpreadExecutable(std::vector<std::unique_ptr<Module>> twins,
                   std::shared_ptr<SpreadTarget::Dispatcher> dispatcher)
      : twins_(std::move(twins)), dispatcher_(std::move(dispatcher)) {}

  LaunchResult run(const Launch& launch) override {
    return dispatcher_->dispatch(
        launch.cases, [&](std::size_t device) { return twins_[device]->executable().run(launch); });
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
  const Module& first = *modules.front();
  return std::make_unique<Module>(
      first, std::make_unique<SpreadExecutable>(std::move(modules), dispatcher_));
}

std::vector<double> SpreadTarget::shares() const {
  auto shares = dispatcher_->inputs();
  const double total = std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
  std::ranges::for_each(shares, [&](double& share) { share /= total; });
  return shares;
}

}  // namespace ulpscope

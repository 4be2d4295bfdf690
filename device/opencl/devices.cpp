#include "device/opencl/devices.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "device/cache.h"
#include "device/worker_context.h"
#include "support/context.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::opencl {
namespace {

/// What one run has of OpenCL.
class Workers {
 public:
  std::shared_ptr<DeviceContext> of(int number) {
    const std::lock_guard lock(mutex_);
    auto& found = by_number_[number];
    if (!found) {
      found = open_in_worker("opencl", number, answer_limit(), driver_settings());
    }
    return found;
  }

  std::vector<DeviceInfo> devices() {
    const std::lock_guard lock(mutex_);
    if (!devices_) {
      const auto bytes = of(0)->describe();
      devices_.emplace(bytes.size() / sizeof(DeviceInfo));
      bytes.copy(reinterpret_cast<char*>(devices_->data()), std::span(*devices_).size_bytes());
    }
    return *devices_;
  }

 private:
  /// PoCL offers no device unless it can write to a cache, which it would seek in the home folder.
  std::vector<std::string> driver_settings() {
    if (!environment_variable("POCL_CACHE_DIR").empty()) {
      return {};
    }
    auto folder = cache_folder();
    if (::access(folder.c_str(), W_OK) != 0) {
      folder = (temporary_cache_ ? *temporary_cache_ : temporary_cache_.emplace()).path();
    }
    return {"POCL_CACHE_DIR=" + (folder / "pocl").string()};
  }

  std::recursive_mutex mutex_;
  std::optional<TemporaryDirectory> temporary_cache_;
  std::map<int, std::shared_ptr<DeviceContext>> by_number_;
  std::optional<std::vector<DeviceInfo>> devices_;
};

}  // namespace

std::vector<DeviceInfo> devices() { return current_context().resources.get<Workers>().devices(); }

DeviceInfo device(int number) {
  const auto all = devices();
  if (all.empty()) {
    throw Error(
        "the OpenCL loader found no device; install your device's driver, or pocl-opencl-icd for "
        "this CPU");
  }
  if (number < 0 || number >= std::ssize(all)) {
    throw Error("there is no OpenCL device {}: the loader sees {}, numbered from 0", number,
                all.size());
  }
  return all[static_cast<std::size_t>(number)];
}

std::shared_ptr<DeviceContext> worker(int number) {
  device(number);
  return current_context().resources.get<Workers>().of(number);
}

std::string code_of(const std::string& source, const std::vector<std::string>& options) {
  return "-w " + join(options, " ") + '\0' + source;
}

}  // namespace ulpscope::opencl

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace ulpscope {

/// What the code below an engine keeps from one use to the next, such as worker processes. There is
/// one object of each type, and it ends with its context.
class Resources {
 public:
  /// Makes the object when it is first asked for. Any thread may call this.
  template <class Resource>
  Resource& get() {
    const std::lock_guard lock(mutex_);
    auto& kept = by_type_[typeid(Resource)];
    if (!kept) {
      kept = std::make_shared<Resource>();
    }
    return *static_cast<Resource*>(kept.get());
  }

  /// No engine may be running.
  void clear() { by_type_.clear(); }

 private:
  std::mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> by_type_;
};

}  // namespace ulpscope

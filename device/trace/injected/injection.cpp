// The driver loads this library when a program starts to use CUDA, since CUDA_INJECTION64_PATH
// names it. From then on CUPTI calls it before and after the driver's functions.

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "device/trace/injected/calls.h"

namespace ulpscope::trace {
namespace {

struct Cupti {
  using Callback = void (*)(void*, int, unsigned, const void*);

  void* library;
  int (*subscribe)(Handle*, Callback, void*) = Symbol{::dlsym(library, "cuptiSubscribe")};
  int (*enable)(unsigned, Handle, int, unsigned) = Symbol{::dlsym(library, "cuptiEnableCallback")};
  int (*is_enabled)(unsigned*, Handle, int,
                    unsigned) = Symbol{::dlsym(library, "cuptiGetCallbackState")};
  int (*name_of)(int, unsigned, const char**) = Symbol{::dlsym(library, "cuptiGetCallbackName")};
};

/// One that the program has loaded comes first, since two would not work side by side.
Cupti load_cupti(const char* found_by_ulpscope) {
  void* library = nullptr;
  for (const char* name : {"libcupti.so.14", "libcupti.so.13", "libcupti.so.12"}) {
    library = library != nullptr ? library : ::dlopen(name, RTLD_NOW | RTLD_NOLOAD);
  }
  if (library == nullptr && *found_by_ulpscope != 0) {
    library = ::dlopen(found_by_ulpscope, RTLD_NOW);
  }
  if (library == nullptr) {
    throw Failure(
        "CUPTI (libcupti.so) was not found; it comes with the CUDA Toolkit and as pip's "
        "nvidia-cuda-cupti, and ULPSCOPE_CUPTI can name the file");
  }
  return {library};
}

struct Function {
  std::string name;
  bool is_per_thread = false;
  Hook hook{};
};

Function function_named(std::string name, const std::vector<Hook>& hooks) {
  const bool is_per_thread = name.ends_with("_ptsz") || name.ends_with("_ptds");
  name.resize(name.size() - (is_per_thread ? 5 : 0));
  for (const Hook& hook : hooks) {
    for (const auto pattern : hook.names) {
      if (pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                 : name == pattern) {
        return {name, is_per_thread, {{}, hook.before, hook.after_success}};
      }
    }
  }
  return {};
}

/// It is never destroyed, since the program's own destructors may still use CUDA.
class Injection {
 public:
  explicit Injection(const char* folder) : log_(folder), tracer_(log_) {}

  void start() {
    guarded([&] {
      driver();
      cupti_ = load_cupti(log_.orders().cupti.data());
      if (const int status = cupti_->subscribe(&subscriber_, on_callback, this); status != 0) {
        throw Failure(status == cuda::already_subscribed
                          ? "another profiler is using CUPTI, which serves only one"
                          : "CUPTI refused to start, with error " + std::to_string(status));
      }
      enable_callbacks();
    });
  }

  void finish() {
    if (::getpid() != process_ || has_failed_) {
      return;
    }
    // Another thread may be inside a call that never returns.
    const std::unique_lock lock(mutex_, patience);
    guarded([&] {
      unsigned is_on = 0;
      if (!lock ||
          cupti_->is_enabled(&is_on, subscriber_, cuda::driver_domain, last_enabled_) != 0 ||
          is_on == 0) {
        throw Failure(lock ? "another profiler took CUPTI over while the program ran"
                           : "the program ended while one of its threads was using the GPU");
      }
      const OwnCalls own;
      tracer_.settle(std::chrono::minutes(1));
    });
  }

 private:
  void enable_callbacks() {
    std::vector<Hook> hooks = launch_hooks();
    std::ranges::copy(graph_hooks(), std::back_inserter(hooks));
    std::ranges::copy(copy_hooks(), std::back_inserter(hooks));
    std::ranges::copy(memory_hooks(), std::back_inserter(hooks));
    for (unsigned number = 1; number < functions_.size(); ++number) {
      const char* name = nullptr;
      if (cupti_->name_of(cuda::driver_domain, number, &name) != 0 || name == nullptr) {
        continue;
      }
      const Hook& hook = (functions_[number] = function_named(name, hooks)).hook;
      if (hook.before != nullptr || hook.after_success != nullptr) {
        enable(cuda::driver_domain, last_enabled_ = number);
      }
    }
    enable(cuda::resource_domain, cuda::context_ending);
    enable(cuda::resource_domain, cuda::module_loaded);
  }

  void enable(int domain, unsigned number) const {
    if (const int status = cupti_->enable(1, subscriber_, domain, number); status != 0) {
      throw Failure("CUPTI refused to report calls, with error " + std::to_string(status));
    }
  }

  static void on_callback(void* self, int domain, unsigned number, const void* data) {
    auto& injection = *static_cast<Injection*>(self);
    if (domain == cuda::resource_domain) {
      injection.on_resource(number, *static_cast<const cuda::ResourceData*>(data));
    } else if (domain == cuda::driver_domain && !OwnCalls::are_being_made()) {
      injection.on_call(injection.functions_[number],
                        *static_cast<const cuda::CallbackData*>(data));
    }
  }

  void on_resource(unsigned event, const cuda::ResourceData& data) {
    if (event == cuda::module_loaded) {
      tracer_.code.read_symbols(*static_cast<const cuda::ModuleData*>(data.descriptor));
    } else if (event == cuda::context_ending && !has_failed_) {
      const std::lock_guard lock(mutex_);
      guarded([&] { tracer_.forget(data.context); });
    }
  }

  /// The lock is held throughout a step, so that the GPU gets the steps in the order of the log.
  void on_call(const Function& function, const cuda::CallbackData& data) {
    thread_local int depth = 0;  // The driver may call its own functions.
    thread_local bool is_in_step = false;
    if ((data.is_exit != 0 ? --depth : depth++) != 0) {
      depth = std::max(depth, 0);
      return;
    }
    if (data.is_exit != 0 && std::exchange(is_in_step, false)) {
      const std::lock_guard lock(mutex_, std::adopt_lock);
      OwnCalls own;
      return guarded([&] { tracer_.look_after(*data.status != 0, own); });
    }
    const auto action = data.is_exit != 0 ? function.hook.after_success : function.hook.before;
    if (action == nullptr || has_failed_ || (data.is_exit != 0 && *data.status != 0)) {
      return;
    }
    std::unique_lock lock(mutex_);
    OwnCalls own;
    guarded([&] { action({tracer_, own, function.name, function.is_per_thread, data.arguments}); });
    is_in_step = !has_failed_ && tracer_.is_in_step();
    if (is_in_step) {
      lock.release();
    }
  }

  template <class Work>
  void guarded(const Work& work) {
    try {
      if (!has_failed_) {
        work();
      }
    } catch (const std::exception& error) {
      has_failed_ = true;
      log_.say(EntryKind::failure, error.what());
    }
  }

  Log log_;
  Tracer tracer_;
  pid_t process_ = ::getpid();
  std::optional<Cupti> cupti_;
  Handle subscriber_ = nullptr;
  std::vector<Function> functions_{2048};
  unsigned last_enabled_ = 0;
  std::timed_mutex mutex_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace
}  // namespace ulpscope::trace

extern "C" int InitializeInjection() {
  using namespace ulpscope::trace;
  static Injection* injection = nullptr;
  if (const char* folder = std::getenv(folder_variable);
      folder != nullptr && injection == nullptr) {
    try {
      injection = new Injection(folder);
      injection->start();
      std::atexit([] { injection->finish(); });
    } catch (const std::exception&) {
      // ulpscope finds that this process has no log.
    }
  }
  return 1;
}

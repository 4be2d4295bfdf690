#pragma once

#include <cstring>

#include "device/trace/injected/tracer.h"

// What is done about each of the driver's functions.
namespace ulpscope::trace {

struct Call {
  Tracer& tracer;
  OwnCalls& own;
  std::string_view name;  // Without _ptsz or _ptds.
  bool is_per_thread;     // It had one of those, so that stream 0 is the thread's own.
  const void* arguments;

  /// CUPTI gives the arguments as a struct. This serves if those before it take 8 bytes each.
  template <class Value = Address>
  Value at(std::size_t index) const {
    return value_at<Value>(arguments, 8 * index);
  }

  bool is_async() const { return name.find("Async") != name.npos; }

  Handle stream_from(Handle given) const {
    const std::intptr_t usual = is_per_thread ? cuda::per_thread_stream : cuda::legacy_stream;
    return given != nullptr ? given : reinterpret_cast<Handle>(usual);
  }
  /// The stream at that place, which only the functions named Async have.
  Handle stream_if_async(std::size_t index) const {
    return stream_from(is_async() ? at<Handle>(index) : nullptr);
  }
};

/// A function that begins a step before the call has it ended after the call.
struct Hook {
  std::vector<std::string_view> names;  // One that ends in * stands for all that begin so.
  void (*before)(const Call&);
  void (*after_success)(const Call&) = nullptr;
};

std::vector<Hook> launch_hooks();
std::vector<Hook> graph_hooks();
std::vector<Hook> copy_hooks();
std::vector<Hook> memory_hooks();

/// For a function that may change memory in a way that is not followed.
inline void name_as_unobserved(const Call& call) {
  call.tracer.log.say(EntryKind::unobserved, "calls of " + std::string(call.name));
}

}  // namespace ulpscope::trace

#pragma once

#include <stdexcept>
#include <string>

#include "device/trace/injected/declarations.h"

namespace ulpscope::trace {

using cuda::Address;
using cuda::Handle;

/// Ends the observing. The program goes on.
class Failure : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Converts to whatever function pointer it initialises.
struct Symbol {
  void* address;

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(address);
  }
};

/// Throws if the program's driver lacks it.
Symbol in_driver(const char* name);

struct Driver {
  using Size = std::size_t;

  int (*error_text)(int, const char**) = in_driver("cuGetErrorString");
  int (*device_name)(char*, int, int) = in_driver("cuDeviceGetName");
  int (*device_attribute)(int*, int, int) = in_driver("cuDeviceGetAttribute");
  int (*current_context)(Handle*) = in_driver("cuCtxGetCurrent");
  int (*set_context)(Handle) = in_driver("cuCtxSetCurrent");
  int (*current_device)(int*) = in_driver("cuCtxGetDevice");
  int (*exchange_capture_mode)(int*) = in_driver("cuThreadExchangeStreamCaptureMode");

  int (*create_stream)(Handle*, unsigned) = in_driver("cuStreamCreate");
  int (*stream_context)(Handle, Handle*) = in_driver("cuStreamGetCtx");
  int (*stream_id)(Handle, unsigned long long*) = in_driver("cuStreamGetId");
  int (*is_capturing)(Handle, int*) = in_driver("cuStreamIsCapturing");
  int (*synchronize)(Handle) = in_driver("cuStreamSynchronize");
  int (*wait_for_event)(Handle, Handle, unsigned) = in_driver("cuStreamWaitEvent");
  int (*create_event)(Handle*, unsigned) = in_driver("cuEventCreate");
  int (*record_event)(Handle, Handle) = in_driver("cuEventRecord");
  int (*query_event)(Handle) = in_driver("cuEventQuery");

  int (*allocate)(Address*, Size) = in_driver("cuMemAlloc_v2");
  int (*free)(Address) = in_driver("cuMemFree_v2");
  int (*allocate_pinned)(void**, Size, unsigned) = in_driver("cuMemHostAlloc");
  int (*device_address)(Address*, void*, unsigned) = in_driver("cuMemHostGetDevicePointer_v2");
  int (*address_range)(Address*, Size*, Address) = in_driver("cuMemGetAddressRange_v2");
  int (*pointer_attribute)(void*, int, Address) = in_driver("cuPointerGetAttribute");
  int (*copy)(Address, Address, Size, Handle) = in_driver("cuMemcpyAsync");
  int (*fill)(Address, unsigned char, Size, Handle) = in_driver("cuMemsetD8Async");

  int (*load_module)(Handle*, const char*) = in_driver("cuModuleLoad");
  int (*module_function)(Handle*, Handle, const char*) = in_driver("cuModuleGetFunction");
  int (*variable)(Address*, Size*, Handle, const char*) = in_driver("cuModuleGetGlobal_v2");
  int (*kernel_function)(Handle*, Handle) = in_driver("cuKernelGetFunction");
  int (*load_function)(Handle) = in_driver("cuFuncLoad");
  int (*set_function_attribute)(Handle, int, int) = in_driver("cuFuncSetAttribute");
  int (*function_module)(Handle*, Handle) = in_driver("cuFuncGetModule");
  int (*function_name)(const char**, Handle) = in_driver("cuFuncGetName");
  int (*parameter)(Handle, Size, Size*, Size*) = in_driver("cuFuncGetParamInfo");

  int (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                Handle, void**, void**) = in_driver("cuLaunchKernel");
  int (*launch_cooperative)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                            unsigned, Handle, void**) = in_driver("cuLaunchCooperativeKernel");
  int (*launch_configured)(const cuda::LaunchConfig*, Handle, void**,
                           void**) = in_driver("cuLaunchKernelEx");
  int (*launch_configured_per_thread)(const cuda::LaunchConfig*, Handle, void**,
                                      void**) = in_driver("cuLaunchKernelEx_ptsz");
  int (*launch_graph)(Handle, Handle) = in_driver("cuGraphLaunch");

  int (*graph_nodes)(Handle, Handle*, Size*) = in_driver("cuGraphGetNodes");
  int (*node_type)(Handle, int*) = in_driver("cuGraphNodeGetType");
  int (*kernel_node)(Handle, cuda::KernelNode*) = in_driver("cuGraphKernelNodeGetParams_v2");
  int (*copy_node)(Handle, cuda::Copy3D*) = in_driver("cuGraphMemcpyNodeGetParams");
  int (*fill_node)(Handle, cuda::FillNode*) = in_driver("cuGraphMemsetNodeGetParams");
  int (*allocation_node)(Handle, cuda::AllocationNode*) = in_driver("cuGraphMemAllocNodeGetParams");
  int (*graph_flags)(Handle, std::uint64_t*) = in_driver("cuGraphExecGetFlags");
  int (*child_graph)(Handle, Handle*) = in_driver("cuGraphChildGraphNodeGetGraph");
};

const Driver& driver();

/// Throws unless `status` is success.
void check(int status, const char* doing);

/// While it lives, this thread's calls are the library's own: they are not observed, and they do
/// not spoil a stream capture that is under way.
class OwnCalls {
 public:
  OwnCalls();
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();

  static bool are_being_made();

  /// Makes that the current context until this object ends.
  void use_context(Handle context);

 private:
  int capture_mode_ = cuda::relaxed_capture;
  bool has_changed_context_ = false;
  Handle programs_context_ = nullptr;
};

}  // namespace ulpscope::trace

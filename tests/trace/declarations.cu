// Compiles only if what the injected library declares of CUDA, CUPTI and NVTX fits their headers.
#include <cuda.h>
#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#include <type_traits>

#include "device/trace/injected/driver.h"

namespace ours = ulpscope::trace::cuda;
using ulpscope::trace::Driver;

#define SAME(mine, theirs) static_assert(static_cast<long>(ours::mine) == static_cast<long>(theirs))
SAME(not_ready, CUDA_ERROR_NOT_READY);
SAME(non_blocking_stream, CU_STREAM_NON_BLOCKING);
SAME(event_without_timing, CU_EVENT_DISABLE_TIMING);
SAME(portable_and_mapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
SAME(relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(may_start_early, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
SAME(dynamic_shared_limit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(most_shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(pageable_memory_access, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
SAME(pointer_memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(pointer_is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME(host_memory, CU_MEMORYTYPE_HOST);
SAME(device_memory, CU_MEMORYTYPE_DEVICE);
SAME(array_memory, CU_MEMORYTYPE_ARRAY);
SAME(device_location, CU_MEM_LOCATION_TYPE_DEVICE);
SAME(read_and_write, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
SAME(parameter_buffer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME(kernel_node, CU_GRAPH_NODE_TYPE_KERNEL);
SAME(copy_node, CU_GRAPH_NODE_TYPE_MEMCPY);
SAME(fill_node, CU_GRAPH_NODE_TYPE_MEMSET);
SAME(graph_node, CU_GRAPH_NODE_TYPE_GRAPH);
SAME(empty_node, CU_GRAPH_NODE_TYPE_EMPTY);
SAME(allocation_node, CU_GRAPH_NODE_TYPE_MEM_ALLOC);
SAME(host_node, CU_GRAPH_NODE_TYPE_HOST);
SAME(event_wait_node, CU_GRAPH_NODE_TYPE_WAIT_EVENT);
SAME(event_record_node, CU_GRAPH_NODE_TYPE_EVENT_RECORD);
SAME(semaphore_signal_node, CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL);
SAME(semaphore_wait_node, CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT);
SAME(free_node, CU_GRAPH_NODE_TYPE_MEM_FREE);
SAME(values_node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP);
SAME(conditional_node, CU_GRAPH_NODE_TYPE_CONDITIONAL);
SAME(launch_from_device, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH);
SAME(driver_domain, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(resource_domain, CUPTI_CB_DOMAIN_RESOURCE);
SAME(context_ending, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
SAME(module_loaded, CUPTI_CBID_RESOURCE_MODULE_LOADED);
SAME(already_subscribed, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME(nvtx_ascii, NVTX_MESSAGE_TYPE_ASCII);
SAME(nvtx_registered, NVTX_MESSAGE_TYPE_REGISTERED);
SAME(nvtx_callbacks, NVTX_ETID_CALLBACKS);
SAME(nvtx_core, NVTX_CB_MODULE_CORE);
SAME(nvtx_domains, NVTX_CB_MODULE_CORE2);
SAME(nvtx_push_event, NVTX_CBID_CORE_RangePushEx);
SAME(nvtx_push_text, NVTX_CBID_CORE_RangePushA);
SAME(nvtx_push_wide_text, NVTX_CBID_CORE_RangePushW);
SAME(nvtx_pop, NVTX_CBID_CORE_RangePop);
SAME(nvtx_domain_push, NVTX_CBID_CORE2_DomainRangePushEx);
SAME(nvtx_domain_pop, NVTX_CBID_CORE2_DomainRangePop);
SAME(nvtx_register_text, NVTX_CBID_CORE2_DomainRegisterStringA);

#define MEMBER(Mine, mine, Theirs, theirs)                                \
  static_assert(offsetof(ours::Mine, mine) == offsetof(Theirs, theirs) && \
                sizeof(std::declval<ours::Mine>().mine) == sizeof(std::declval<Theirs>().theirs))
MEMBER(CallbackData, is_exit, CUpti_CallbackData, callbackSite);
MEMBER(CallbackData, arguments, CUpti_CallbackData, functionParams);
MEMBER(CallbackData, status, CUpti_CallbackData, functionReturnValue);
MEMBER(ResourceData, context, CUpti_ResourceData, context);
MEMBER(ResourceData, descriptor, CUpti_ResourceData, resourceDescriptor);
MEMBER(ModuleData, bytes, CUpti_ModuleResourceData, cubinSize);
MEMBER(ModuleData, cubin, CUpti_ModuleResourceData, pCubin);
MEMBER(LaunchArguments, shape.block[0], cuLaunchKernel_params, blockDimX);
MEMBER(LaunchArguments, shape.shared_bytes, cuLaunchKernel_params, sharedMemBytes);
MEMBER(LaunchArguments, stream, cuLaunchKernel_params, hStream);
MEMBER(LaunchArguments, extra, cuLaunchKernel_params, extra);
MEMBER(LaunchArguments, parameters, cuLaunchCooperativeKernel_params, kernelParams);
MEMBER(LaunchConfig, shape.shared_bytes, CUlaunchConfig, sharedMemBytes);
MEMBER(LaunchConfig, stream, CUlaunchConfig, hStream);
MEMBER(LaunchConfig, attributes, CUlaunchConfig, attrs);
MEMBER(LaunchConfig, count, CUlaunchConfig, numAttrs);
MEMBER(LaunchAttribute, value, CUlaunchAttribute, value);
MEMBER(ConfiguredLaunchArguments, function, cuLaunchKernelEx_params, f);
MEMBER(ConfiguredLaunchArguments, extra, cuLaunchKernelEx_params, extra);
MEMBER(KernelNode, parameters, CUDA_KERNEL_NODE_PARAMS, kernelParams);
MEMBER(KernelNode, kernel, CUDA_KERNEL_NODE_PARAMS, kern);
MEMBER(FillNode, value, CUDA_MEMSET_NODE_PARAMS, value);
MEMBER(AllocationNode, bytes, CUDA_MEM_ALLOC_NODE_PARAMS, bytesize);
MEMBER(AllocationNode, start, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);
MEMBER(AnyNode, type, CUgraphNodeParams, type);
MEMBER(AnyNode, kernel.kernel, CUgraphNodeParams, kernel.kern);
MEMBER(AnyNode, copy.copy, CUgraphNodeParams, memcpy.copyParams);
MEMBER(AnyNode, fill.value, CUgraphNodeParams, memset.value);
MEMBER(AnyNode, child, CUgraphNodeParams, graph.graph);
MEMBER(AnyNode, conditional.count, CUgraphNodeParams, conditional.size);
MEMBER(AnyNode, conditional.bodies, CUgraphNodeParams, conditional.phGraph_out);
MEMBER(Copy2D, from.host, CUDA_MEMCPY2D, srcHost);
MEMBER(Copy2D, to.memory, CUDA_MEMCPY2D, dstMemoryType);
MEMBER(Copy2D, to.device, CUDA_MEMCPY2D, dstDevice);
MEMBER(Copy2D, to.pitch, CUDA_MEMCPY2D, dstPitch);
MEMBER(Copy2D, height, CUDA_MEMCPY2D, Height);
MEMBER(Copy3D, from.host, CUDA_MEMCPY3D, srcHost);
MEMBER(Copy3D, to.memory, CUDA_MEMCPY3D, dstMemoryType);
MEMBER(Copy3D, to.device, CUDA_MEMCPY3D, dstDevice);
MEMBER(Copy3D, to.height, CUDA_MEMCPY3D, dstHeight);
MEMBER(Copy3D, depth, CUDA_MEMCPY3D_PEER, Depth);
MEMBER(Access, device, CUmemAccessDesc, location.id);
MEMBER(Access, rights, CUmemAccessDesc, flags);
MEMBER(NvtxEvent, message_type, nvtxEventAttributes_t, messageType);
MEMBER(NvtxEvent, message, nvtxEventAttributes_t, message);
MEMBER(NvtxCallbacks, table_of, NvtxExportTableCallbacks, GetModuleFunctionTable);

// The driver fills in the whole of each.
static_assert(sizeof(ours::KernelNode) == sizeof(CUDA_KERNEL_NODE_PARAMS));
static_assert(sizeof(ours::FillNode) == sizeof(CUDA_MEMSET_NODE_PARAMS));
static_assert(sizeof(ours::AllocationNode) == sizeof(CUDA_MEM_ALLOC_NODE_PARAMS));
static_assert(sizeof(ours::Copy3D) == sizeof(CUDA_MEMCPY3D));
static_assert(sizeof(ours::LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(sizeof(ours::Access) == sizeof(CUmemAccessDesc));

// The places at which `Call::at` takes arguments.
#define PLACE(function, argument, place) \
  static_assert(offsetof(function##_params, argument) == 8 * (place))
PLACE(cuMemcpyAsync, hStream, 3);
PLACE(cuMemcpyHtoDAsync_v2, ByteCount, 2);
PLACE(cuMemcpyPeerAsync, srcDevice, 2);
PLACE(cuMemcpyPeerAsync, hStream, 5);
PLACE(cuMemcpyBatchAsync, hStream, 8);
PLACE(cuMemcpyBatchAsync_v2, count, 3);
PLACE(cuMemcpyBatchAsync_v2, hStream, 7);
PLACE(cuMemcpy2DAsync_v2, hStream, 1);
PLACE(cuMemsetD8Async, N, 2);
PLACE(cuMemsetD32Async, hStream, 3);
PLACE(cuMemsetD2D16Async, us, 2);
PLACE(cuMemsetD2D16Async, Height, 4);
PLACE(cuMemsetD2D16Async, hStream, 5);
PLACE(cuStreamWriteValue32_v2, value, 2);
PLACE(cuMemAllocPitch_v2, Height, 3);
PLACE(cuMemAllocAsync, hStream, 2);
PLACE(cuMemAllocFromPoolAsync, hStream, 3);
PLACE(cuMemFreeAsync, hStream, 1);
PLACE(cuMemMap, handle, 3);
PLACE(cuMemSetAccess, count, 3);
PLACE(cuGraphLaunch, hStream, 1);
PLACE(cuGraphInstantiateWithParams, hGraph, 1);
PLACE(cuGraphExecUpdate_v2, hGraph, 1);
PLACE(cuGraphExecKernelNodeSetParams_v2, nodeParams, 2);
PLACE(cuGraphExecNodeSetParams, nodeParams, 2);
PLACE(cuGraphNodeSetEnabled, isEnabled, 2);
PLACE(cuGraphConditionalHandleCreate, defaultLaunchValue, 3);
PLACE(cuGraphAddNode, nodeParams, 4);
PLACE(cuGraphAddNode_v2, nodeParams, 5);
PLACE(cuLibraryLoadData, code, 1);
PLACE(cuLibraryGetKernel, library, 1);

/// Whether they take as many parameters, each of the same size and a pointer or not alike.
template <class... Mine, class... Theirs>
constexpr bool are_alike(int (*)(Mine...), CUresult (*)(Theirs...)) {
  return (
      (sizeof(Mine) == sizeof(Theirs) && std::is_pointer_v<Mine> == std::is_pointer_v<Theirs>) &&
      ...);
}

// The test defines this from driver.h, so that no function is left out.
#define FUNCTION(mine, theirs) static_assert(are_alike(decltype(Driver::mine){}, &theirs));
#define cuLaunchKernelEx_ptsz cuLaunchKernelEx
FUNCTIONS

#pragma once

#include <cstddef>
#include <cstdint>

// What the library needs of CUDA 13.0, CUPTI and NVTX, so that building it needs no toolkit.
// tests/trace/declarations.cu holds these to NVIDIA's headers. A struct may end early.
namespace ulpscope::trace::cuda {

using Address = unsigned long long;
using Handle = void*;

inline constexpr int not_ready = 600;
inline constexpr int legacy_stream = 1;
inline constexpr int per_thread_stream = 2;
inline constexpr int non_blocking_stream = 1;
inline constexpr int event_without_timing = 2;
inline constexpr int portable_and_mapped = 3;
inline constexpr int relaxed_capture = 2;
inline constexpr int may_start_early = 6;
inline constexpr int dynamic_shared_limit = 8;
inline constexpr int multiprocessors = 16;
inline constexpr int most_shared_bytes = 97;
inline constexpr int capability_major = 75;
inline constexpr int capability_minor = 76;
inline constexpr int pageable_memory_access = 88;
inline constexpr int pointer_memory_type = 2;
inline constexpr int pointer_is_managed = 8;
inline constexpr int host_memory = 1;
inline constexpr int device_memory = 2;
inline constexpr int array_memory = 3;
inline constexpr int device_location = 1;
inline constexpr int read_and_write = 3;
inline constexpr int parameter_buffer = 1;

inline constexpr std::uint64_t launch_from_device = 4;

enum NodeType : std::uint8_t {
  kernel_node = 0,
  copy_node = 1,
  fill_node = 2,
  host_node = 3,
  graph_node = 4,
  empty_node = 5,
  event_wait_node = 6,
  event_record_node = 7,
  semaphore_signal_node = 8,
  semaphore_wait_node = 9,
  allocation_node = 10,
  free_node = 11,
  values_node = 12,
  conditional_node = 13,
};

inline constexpr int driver_domain = 1;
inline constexpr int resource_domain = 3;
inline constexpr unsigned context_ending = 2;
inline constexpr unsigned module_loaded = 6;
inline constexpr int already_subscribed = 39;

struct CallbackData {
  int is_exit;
  const char* name;
  const void* arguments;
  const int* status;
};

struct ResourceData {
  Handle context;
  Handle stream;
  const void* descriptor;
};

struct ModuleData {
  std::uint32_t number;
  std::size_t bytes;
  const char* cubin;
};

struct Shape {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
};

/// A cooperative launch has no `extra`.
struct LaunchArguments {
  Handle function;
  Shape shape;
  Handle stream;
  void** parameters;
  void** extra;
};

struct LaunchAttribute {
  int id;
  int padding;
  int value[16];
};

struct LaunchConfig {
  Shape shape;
  Handle stream;
  const LaunchAttribute* attributes;
  unsigned count;
};

struct ConfiguredLaunchArguments {
  const LaunchConfig* config;
  Handle function;
  void** parameters;
  void** extra;
};

struct KernelNode {
  Handle function;
  Shape shape;
  void** parameters;
  void** extra;
  Handle kernel;
  Handle context;
};

struct FillNode {
  Address start;
  std::size_t pitch;
  unsigned value;
  unsigned element_bytes;
  std::size_t width;
  std::size_t height;
};

struct Side2D {
  std::size_t x;
  std::size_t y;
  int memory;
  Address host;
  Address device;
  Handle array;
  std::size_t pitch;
};

struct Copy2D {
  Side2D from;
  Side2D to;
  std::size_t width;
  std::size_t height;
};

struct Side3D {
  std::size_t x;
  std::size_t y;
  std::size_t z;
  std::size_t level;
  int memory;
  Address host;
  Address device;
  Handle array;
  Handle context;
  std::size_t pitch;
  std::size_t height;
};

struct Copy3D {
  Side3D from;
  Side3D to;
  std::size_t width;
  std::size_t height;
  std::size_t depth;
};

struct AllocationNode {
  std::uint64_t pool_and_access[13];
  std::size_t bytes;
  Address start;
};

struct CopyNode {
  std::uint64_t flags;
  Handle context;
  Copy3D copy;
};

struct ConditionalNode {
  std::uint64_t condition;
  int type;
  unsigned count;
  const Handle* bodies;
};

struct AnyNode {
  int type;
  int reserved[3];
  union {
    KernelNode kernel;
    CopyNode copy;
    FillNode fill;
    Handle child;
    ConditionalNode conditional;
  };
};

struct Access {
  int location;
  int device;
  int rights;
};

struct NvtxEvent {
  std::uint64_t colour_and_payload[4];
  int message_type;
  const char* message;
};

inline constexpr int nvtx_ascii = 1;
inline constexpr int nvtx_registered = 3;
inline constexpr int nvtx_callbacks = 1;
inline constexpr int nvtx_core = 1;
inline constexpr int nvtx_domains = 5;
inline constexpr unsigned nvtx_push_event = 8;
inline constexpr unsigned nvtx_push_text = 9;
inline constexpr unsigned nvtx_push_wide_text = 10;
inline constexpr unsigned nvtx_pop = 11;
inline constexpr unsigned nvtx_domain_push = 4;
inline constexpr unsigned nvtx_domain_pop = 5;
inline constexpr unsigned nvtx_register_text = 10;

struct NvtxCallbacks {
  std::size_t bytes;
  int (*table_of)(int module, void**** table, unsigned* size);
};

}  // namespace ulpscope::trace::cuda

#include "device/opencl/runtime.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "device/library_candidates.h"
#include "device/opencl/device_info.h"
#include "support/error.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace ulpscope::opencl {
namespace {

using Size = std::size_t;
using Release = int (*)(void*);
using Query = int (*)(void*, unsigned, Size, void*, Size*);

/// Declared here, after cl.h of OpenCL 1.2, so that building needs no headers.
struct Api {
  SharedLibrary library{library_candidates("ULPSCOPE_OPENCL", {"libOpenCL.so.1"}),
                        "no OpenCL loader (libOpenCL.so.1) was found; install ocl-icd-libopencl1 "
                        "and your device's driver"};
  int (*platforms)(unsigned, void**, unsigned*) = library["clGetPlatformIDs"];
  int (*devices)(void*, std::uint64_t, unsigned, void**, unsigned*) = library["clGetDeviceIDs"];
  Query platform_info = library["clGetPlatformInfo"];
  Query device_info = library["clGetDeviceInfo"];
  Query event_time = library["clGetEventProfilingInfo"];
  void* (*create_context)(const void*, unsigned, void* const*, void*, void*,
                          int*) = library["clCreateContext"];
  void* (*create_queue)(void*, void*, std::uint64_t, int*) = library["clCreateCommandQueue"];
  void* (*create_buffer)(void*, std::uint64_t, Size, void*, int*) = library["clCreateBuffer"];
  void* (*create_program)(void*, unsigned, const char**, const Size*,
                          int*) = library["clCreateProgramWithSource"];
  void* (*create_kernel)(void*, const char*, int*) = library["clCreateKernel"];
  int (*build)(void*, unsigned, void* const*, const char*, void*,
               void*) = library["clBuildProgram"];
  int (*build_info)(void*, void*, unsigned, Size, void*, Size*) = library["clGetProgramBuildInfo"];
  int (*set_argument)(void*, unsigned, Size, const void*) = library["clSetKernelArg"];
  int (*write)(void*, void*, unsigned, Size, Size, const void*, unsigned, void*,
               void**) = library["clEnqueueWriteBuffer"];
  int (*read)(void*, void*, unsigned, Size, Size, void*, unsigned, void*,
              void**) = library["clEnqueueReadBuffer"];
  int (*fill)(void*, void*, const void*, Size, Size, Size, unsigned, void*,
              void**) = library["clEnqueueFillBuffer"];
  int (*launch)(void*, void*, unsigned, const Size*, const Size*, const Size*, unsigned, void*,
                void**) = library["clEnqueueNDRangeKernel"];
  int (*wait)(unsigned, void* const*) = library["clWaitForEvents"];
  Release release_context = library["clReleaseContext"];
  Release release_queue = library["clReleaseCommandQueue"];
  Release release_buffer = library["clReleaseMemObject"];
  Release release_program = library["clReleaseProgram"];
  Release release_kernel = library["clReleaseKernel"];
  Release release_event = library["clReleaseEvent"];
};

const Api& api() {
  static const Api loaded;
  return loaded;
}

void check(int status, std::string_view doing) {
  if (status != 0) {
    throw Error("OpenCL failed {} (error {})", doing, status);
  }
}

template <class Create, class... Arguments>
std::shared_ptr<void> create(std::string_view what, Release release, Create function,
                             Arguments... arguments) {
  int status = 0;
  void* created = function(arguments..., &status);
  check(status, fmt::format("to create {}", what));
  return {created, release};
}

/// Waits for a command in the queue, and returns its seconds.
double seconds_until(void* event, std::string_view doing) {
  constexpr unsigned command_start = /*CL_PROFILING_COMMAND_START*/ 0x1282;
  constexpr unsigned command_end = /*CL_PROFILING_COMMAND_END*/ 0x1283;
  const std::unique_ptr<void, Release> owner(event, api().release_event);
  check(api().wait(1, &event), doing);
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  check(api().event_time(event, command_start, sizeof start, &start, nullptr), "to give a time");
  check(api().event_time(event, command_end, sizeof end, &end, nullptr), "to give a time");
  return static_cast<double>(end - start) * 1e-9;
}

DeviceInfo info_of(void* platform, void* device) {
  DeviceInfo info{};
  // What a device does not know, such as a format that it lacks, stays zero.
  const auto ask = [&](unsigned name, auto& value) {
    api().device_info(device, name, sizeof value, &value, nullptr);
  };
  api().platform_info(platform, /*CL_PLATFORM_NAME*/ 0x0902, sizeof(Text), &info.platform, nullptr);
  ask(/*CL_DEVICE_TYPE*/ 0x1000, info.type);
  ask(/*CL_DEVICE_MAX_COMPUTE_UNITS*/ 0x1002, info.compute_units);
  ask(/*CL_DEVICE_MAX_CLOCK_FREQUENCY*/ 0x100c, info.mhz);

  ask(/*CL_DEVICE_SINGLE_FP_CONFIG*/ 0x101b, info.f32_config);
  ask(/*CL_DEVICE_GLOBAL_MEM_SIZE*/ 0x101f, info.memory_bytes);
  ask(/*CL_DEVICE_ERROR_CORRECTION_SUPPORT*/ 0x1024, info.has_ecc);
  ask(/*CL_DEVICE_NAME*/ 0x102b, info.name);
  ask(/*CL_DEVICE_VENDOR*/ 0x102c, info.vendor);
  ask(/*CL_DRIVER_VERSION*/ 0x102d, info.driver);
  ask(/*CL_DEVICE_PROFILE*/ 0x102e, info.profile);
  ask(/*CL_DEVICE_VERSION*/ 0x102f, info.version);
  ask(/*CL_DEVICE_DOUBLE_FP_CONFIG*/ 0x1032, info.f64_config);
  std::string extensions(1 << 16, '\0');
  api().device_info(device, /*CL_DEVICE_EXTENSIONS*/ 0x1030, extensions.size(), extensions.data(),
                    nullptr);
  if (extensions.find("cl_khr_fp16") != std::string::npos) {
    ask(/*CL_DEVICE_HALF_FP_CONFIG*/ 0x1033, info.f16_config);
  }
  for (const auto& [extension, name] :
       {std::pair{"cl_nv_device_attribute_query", /*CL_DEVICE_WARP_SIZE_NV*/ 0x4003U},
        {"cl_amd_device_attribute_query", /*CL_DEVICE_WAVEFRONT_WIDTH_AMD*/ 0x4043U}}) {
    if (extensions.find(extension) != std::string::npos) {
      ask(name, info.warp_size);
    }
  }
  return info;
}

/// The handles that `list` gives. It fails where there are none.
template <class List, class... Arguments>
std::vector<void*> handles(List list, Arguments... arguments) {
  unsigned count = 0;
  std::vector<void*> all(list(arguments..., 0, nullptr, &count) == 0 ? count : 0);
  if (!all.empty()) {
    check(list(arguments..., count, all.data(), nullptr), "to list devices");
  }
  return all;
}

struct Device {
  void* handle;
  DeviceInfo info;
};

/// Those of every platform, GPUs first.
std::vector<Device> find_devices() {
  constexpr std::uint64_t any_type = /*CL_DEVICE_TYPE_ALL*/ 0xffffffff;
  std::vector<Device> devices;
  for (void* platform : handles(api().platforms)) {
    for (void* device : handles(api().devices, platform, any_type)) {
      devices.push_back({device, info_of(platform, device)});
    }
  }
  std::ranges::stable_partition(devices, [](const Device& one) { return one.info.is_gpu(); });
  return devices;
}

using Handle = std::shared_ptr<void>;

/// A context, and a queue that keeps its commands in order.
struct Queue {
  explicit Queue(void* of_device)
      : device(of_device),
        context(create("a context", api().release_context, api().create_context, nullptr, 1U,
                       &device, nullptr, nullptr)),
        handle(create("a queue", api().release_queue, api().create_queue, context.get(), device,
                      /*CL_QUEUE_PROFILING_ENABLE*/ 2U)) {}

  void* device;
  Handle context;
  Handle handle;
};

struct Buffer : DeviceMemory {
  Buffer(const Queue& on, Size bytes)
      : queue(on.handle.get()),
        size(bytes),
        handle(create(fmt::format("a buffer of {} bytes", bytes), api().release_buffer,
                      api().create_buffer, on.context.get(), /*CL_MEM_READ_WRITE*/ 1U,
                      std::max<Size>(bytes, 1), nullptr)) {}

  double write(std::span<const std::byte> bytes) override {
    return copy(api().write, bytes, "to copy to the device");
  }
  double read(std::span<std::byte> bytes) override {
    return copy(api().read, bytes, "to copy from the device");
  }

  template <class Enqueue, class Byte>
  double copy(Enqueue enqueue, std::span<Byte> bytes, std::string_view doing) {
    if (bytes.empty()) {
      return 0;
    }
    void* event = nullptr;
    check(enqueue(queue, handle.get(), 0, 0, bytes.size(), bytes.data(), 0, nullptr, &event),
          doing);
    return seconds_until(event, doing);
  }

  /// Puts an array in place before the next command, and does not wait for that.
  void prepare(const Argument& array) const {
    const auto bytes = array.bytes;
    if (bytes.empty()) {
      return;
    }
    if (array.is_sent()) {
      check(api().write(queue, handle.get(), 0, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "to copy to the device");
    } else {
      const unsigned char filling = array.filling();
      check(api().fill(queue, handle.get(), &filling, 1, 0, bytes.size(), 0, nullptr, nullptr),
            "to fill memory");
    }
  }

  void* queue;
  Size size;
  Handle handle;
};

/// Every program has this kernel, since counting on the device is quicker than a copy.
constexpr const char* counting_source = R"(
__kernel void ulpscope_count_up(__global uint* words, uint first) {
  words[get_global_id(0)] = first + (uint)get_global_id(0);
}
)";

/// The buffers for arrays, by the position of their parameter. All programs share them.
using Scratch = std::map<unsigned, std::unique_ptr<Buffer>>;

class Program : public Executable {
 public:
  Program(const Queue& queue, Scratch& scratch, const char* options, const std::string& source)
      : queue_(queue), scratch_(scratch) {
    const char* text = source.data();
    const Size length = source.size();
    handle_ = create("a program", api().release_program, api().create_program, queue.context.get(),
                     1U, &text, &length);
    if (const int status = api().build(handle_.get(), 1, &queue.device, options, nullptr, nullptr);
        status != 0) {
      throw Error("OpenCL's compiler failed: {}",
                  first_complaint().value_or(fmt::format("error {}", status)));
    }
  }

  LaunchResult run(const Launch& launch) override {
    if (launch.shared_bytes != 0) {
      throw Error("OpenCL gives a kernel no shared memory besides what it declares");
    }
    void* kernel = kernel_named(launch.entry);
    for (unsigned position = 0; position < launch.arguments.size(); ++position) {
      pass(kernel, position, launch.arguments[position]);
    }
    const double seconds = enqueue_and_wait(kernel, launch);
    for (unsigned position = 0; position < launch.arguments.size(); ++position) {
      if (launch.arguments[position].is_returned()) {
        scratch_[position]->read(launch.arguments[position].bytes);
      }
    }
    return {seconds};
  }

 private:
  void* kernel_named(const std::string& entry) {
    Handle& kernel = kernels_[entry];
    if (!kernel) {
      kernel =
          create(entry, api().release_kernel, api().create_kernel, handle_.get(), entry.c_str());
    }
    return kernel.get();
  }

  /// The last work-group runs on into the buffer's spare room.
  void count_up(Buffer& buffer, const Argument& counting) {
    void* kernel = kernel_named("ulpscope_count_up");
    const auto first = static_cast<std::uint32_t>(counting.number);
    pass(kernel, 0, argument::resident(buffer));
    pass(kernel, 1, argument::value(std::as_bytes(std::span(&first, 1))));
    const Size local = 128;
    const Size global = (counting.bytes.size() / sizeof first / local + 1) * local;
    check(
        api().launch(queue_.handle.get(), kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr),
        "to make the inputs");
  }

  std::optional<std::string> first_complaint() const {
    constexpr unsigned build_log = /*CL_PROGRAM_BUILD_LOG*/ 0x1183;
    Size size = 0;
    api().build_info(handle_.get(), queue_.device, build_log, 0, nullptr, &size);
    std::string log(size, '\0');
    api().build_info(handle_.get(), queue_.device, build_log, size, log.data(), nullptr);
    auto lines = split(log.c_str(), "\n");
    std::ranges::stable_partition(
        lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
    return lines.empty() ? std::nullopt : std::optional(lines.front());
  }

  void pass(void* kernel, unsigned position, const Argument& one) {
    const auto set = [&](Size bytes, const void* value) {
      check(api().set_argument(kernel, position, bytes, value), "to pass an argument");
    };
    if (one.kind == ArgumentKind::value) {
      set(one.bytes.size(), one.bytes.data());
    } else if (one.kind == ArgumentKind::number || one.kind == ArgumentKind::first_block) {
      set(one.kind == ArgumentKind::number ? 8 : 4, &one.number);
    } else {
      void* memory = buffer_for(position, one).handle.get();
      set(sizeof memory, static_cast<const void*>(&memory));
    }
  }

  const Buffer& buffer_for(unsigned position, const Argument& one) {
    if (one.kind == ArgumentKind::resident) {
      if (one.number != 0) {
        throw Error("OpenCL passes a buffer only from its start");
      }
      return dynamic_cast<const Buffer&>(*one.memory);
    }
    auto& buffer = scratch_[position];
    if (!buffer || buffer->size < one.room()) {
      buffer = std::make_unique<Buffer>(queue_, one.room());
    }
    if (one.kind == ArgumentKind::counting) {
      count_up(*buffer, one);
    } else {
      buffer->prepare(one);
    }
    return *buffer;
  }

  double enqueue_and_wait(void* kernel, const Launch& launch) const {
    const auto& [across, down, deep] = launch.block;
    const std::array<Size, 3> local{across, down, deep};
    const std::array<Size, 3> global{local[0] * launch.grid.x, local[1] * launch.grid.y,
                                     local[2] * launch.grid.z};
    const unsigned dimensions = global[1] * global[2] == 1 ? 1 : 3;
    const auto doing = "to run " + launch.entry;
    void* event = nullptr;
    const int status = api().launch(queue_.handle.get(), kernel, dimensions, nullptr, global.data(),
                                    local.data(), 0, nullptr, &event);
    if (status == /*CL_INVALID_WORK_GROUP_SIZE*/ -54) {
      throw Error("OpenCL failed {}: the device allows no work-group of {} items", doing,
                  local[0] * local[1] * local[2]);
    }
    check(status, doing);
    return seconds_until(event, doing);
  }

  const Queue& queue_;
  Scratch& scratch_;
  Handle handle_;
  std::map<std::string, Handle> kernels_;
};

class OpenClContext : public DeviceContext {
 public:
  explicit OpenClContext(int number) : number_(static_cast<Size>(number)) {}

  std::unique_ptr<Executable> load(const std::string& code) override {
    return std::make_unique<Program>(queue(), scratch_, code.c_str(),
                                     code.substr(code.find('\0') + 1) + counting_source);
  }

  std::unique_ptr<DeviceMemory> allocate(Size bytes) override {
    return std::make_unique<Buffer>(queue(), bytes);
  }

  std::string describe() override {
    std::string bytes;
    for (const Device& device : find_devices()) {
      bytes.append(reinterpret_cast<const char*>(&device.info), sizeof device.info);
    }
    return bytes;
  }

 private:
  /// A context takes time and device memory, which merely listing the devices should not.
  const Queue& queue() {
    return queue_ ? *queue_ : queue_.emplace(find_devices().at(number_).handle);
  }

  Size number_;
  std::optional<Queue> queue_;
  Scratch scratch_;
};

}  // namespace

std::unique_ptr<DeviceContext> open_here(int number) {
  return std::make_unique<OpenClContext>(number);
}

}  // namespace ulpscope::opencl

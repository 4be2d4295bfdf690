#include "device/opencl/runtime.h"

#include <algorithm>

#include "device/library_candidates.h"
#include "device/processor.h"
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
  if (status == /*CL_INVALID_WORK_GROUP_SIZE*/ -54) {
    throw Error("OpenCL failed {}: the device allows no work-group of {} items", doing, group_size);
  }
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

/// Puts a command in the queue, and waits for it.
template <class Enqueue, class... Arguments>
double timed(std::string_view doing, Enqueue enqueue, Arguments... arguments) {
  constexpr unsigned command_start = /*CL_PROFILING_COMMAND_START*/ 0x1282;
  constexpr unsigned command_end = /*CL_PROFILING_COMMAND_END*/ 0x1283;
  void* event = nullptr;
  check(enqueue(arguments..., 0, nullptr, &event), doing);
  const std::unique_ptr<void, Release> owner(event, api().release_event);
  check(api().wait(1, &event), doing);
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  check(api().event_time(event, command_start, sizeof start, &start, nullptr), "to give a time");
  check(api().event_time(event, command_end, sizeof end, &end, nullptr), "to give a time");
  return static_cast<double>(end - start) * 1e-9;
}

DeviceInfo describe(void* platform, void* device) {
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

}  // namespace

std::vector<Device> find_devices() {
  constexpr std::uint64_t any_type = /*CL_DEVICE_TYPE_ALL*/ 0xffffffff;
  std::vector<Device> devices;
  for (void* platform : handles(api().platforms)) {
    for (void* device : handles(api().devices, platform, any_type)) {
      devices.push_back({device, describe(platform, device)});
    }
  }
  std::ranges::stable_partition(devices, [](const Device& one) { return one.info.is_gpu(); });
  return devices;
}

Session::Session(void* device)
    : device_(device),
      context_(create("a context", api().release_context, api().create_context, nullptr, 1U,
                      &device_, nullptr, nullptr)),
      queue_(create("a queue", api().release_queue, api().create_queue, context_.get(), device_,
                    /*CL_QUEUE_PROFILING_ENABLE*/ 2U)) {}

void Session::build(std::uint64_t program, const std::string& options, std::string_view source) {
  const char* text = source.data();
  const Size length = source.size();
  const auto handle = create("a program", api().release_program, api().create_program,
                             context_.get(), 1U, &text, &length);
  if (const int status = api().build(handle.get(), 1, &device_, options.c_str(), nullptr, nullptr);
      status != 0) {
    constexpr unsigned build_log = /*CL_PROGRAM_BUILD_LOG*/ 0x1183;
    Size size = 0;
    api().build_info(handle.get(), device_, build_log, 0, nullptr, &size);
    std::string log(size, '\0');
    api().build_info(handle.get(), device_, build_log, size, log.data(), nullptr);
    auto lines = split(log.c_str(), "\n");
    std::ranges::stable_partition(
        lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
    throw Error("OpenCL's compiler failed: {}",
                lines.empty() ? fmt::format("error {}", status) : lines.front());
  }
  programs_[program] = {handle, {}};
}

void* Session::memory_of(BufferName buffer) {
  Handle& handle = buffers_[buffer.number];
  if (!handle) {
    handle = create(fmt::format("a buffer of {} bytes", buffer.bytes), api().release_buffer,
                    api().create_buffer, context_.get(), /*CL_MEM_READ_WRITE*/ 1U, buffer.bytes,
                    nullptr);
  }
  return handle.get();
}

double Session::write(BufferName buffer, std::span<const std::byte> bytes) {
  return timed("to copy to the device", api().write, queue_.get(), memory_of(buffer), 0U, Size{0},
               bytes.size(), bytes.data());
}

double Session::read(BufferName buffer, std::span<std::byte> bytes) {
  return timed("to copy from the device", api().read, queue_.get(), memory_of(buffer), 0U, Size{0},
               bytes.size(), bytes.data());
}

double Session::launch(const Request& request) {
  const std::string symbol = request.symbol.data();
  Program& program = programs_.at(request.program);
  Handle& kernel = program.kernels[symbol];
  if (!kernel) {
    kernel = create(symbol, api().release_kernel, api().create_kernel, program.handle.get(),
                    symbol.c_str());
  }
  unsigned position = 0;
  const auto pass = [&](const auto& value) {
    check(api().set_argument(kernel.get(), position++, sizeof value, &value),
          "to pass an argument");
  };
  for (const BufferName& buffer : std::span(request.buffers).first(request.buffer_count)) {
    pass(memory_of(buffer));
  }
  std::ranges::for_each(std::span(request.numbers).first(request.number_count), pass);
  const Size threads = request.groups * group_size;
  return timed("to run " + symbol, api().launch, queue_.get(), kernel.get(), 1U, nullptr, &threads,
               &group_size);
}

void Session::release(std::uint64_t program, BufferName buffer) {
  programs_.erase(program);
  buffers_.erase(buffer.number);
}

}  // namespace ulpscope::opencl

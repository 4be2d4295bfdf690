#include <algorithm>
#include <utility>

#include "device/trace/injected/calls.h"
#include "device/trace/injected/whereabouts.h"

namespace ulpscope::trace {
namespace {

/// XLA tries candidates for its kernels in another order each time, with these kernels around them.
/// In a thread that has no part in Python, that is all that happens.
bool is_of_xla_tuner(const Kernel& kernel) {
  const auto has = [&](const char* name) { return kernel.symbol.find(name) != std::string::npos; };
  return kernel.symbol.starts_with("_ZN15stream_executor") &&
         (has("RepeatBufferKernel") || has("RedzoneAllocatorKernel") || has("DelayKernel")) &&
         is_thread_of_library();
}

void begin_kernel(const Call& call, const cuda::LaunchArguments& launch, std::function<int()> again,
                  bool may_start_early = false) {
  Tracer& tracer = call.tracer;
  Step* step = tracer.begin(StepKind::kernel, launch.stream, call.own);
  if (step == nullptr) {
    return;
  }
  const auto kernel = tracer.code.kernel(launch.function, step->watcher.context());
  if (!kernel) {
    throw Failure("the program launched a kernel that the driver cannot load");
  }
  step->kernels = {kernel};
  step->is_new = std::exchange(kernel->is_new, false);
  step->launch_again = std::move(again);
  Arguments& arguments = step->arguments;
  arguments = arguments_of(*kernel, launch.parameters, launch.extra, tracer.memory);

  const auto is_whole = [&](const Pointer& pointer) {
    return kernel->parameters[pointer.parameter].bytes == sizeof(Address);
  };
  for (const Pointer& pointer : arguments.doubtful) {
    if (tracer.allocation_behind(pointer.address, kernel->types.declared[pointer.parameter]) !=
        nullptr) {
      arguments.pointers.push_back(pointer);
    }
  }
  std::erase_if(arguments.pointers,
                [&](const Pointer& one) { return tracer.memory.find(one.address) == nullptr; });
  for (const Pointer& pointer : arguments.pointers) {
    tracer.point_at(pointer.address, *tracer.memory.find(pointer.address), is_whole(pointer));
  }
  for (const Pointer& pointer : arguments.pointers) {
    step->reach.add_just_after(pointer.address);
  }
  for (const Address start : kernel->variables) {
    if (Allocation* variable = tracer.memory.find(start)) {
      step->reach.add(*variable, false);
    }
  }

  if (is_of_xla_tuner(*kernel)) {
    tracer.pass_over_thread();
  }

  StepEntry& entry = step->entry;
  entry.code = kernel->code.hash;
  entry.may_start_early = may_start_early;
  entry.has_plain_address = arguments.has_plain_address;
  std::ranges::copy(launch.shape.grid, entry.grid.begin());
  std::ranges::copy(launch.shape.block, entry.block.begin());
  entry.bytes = launch.shape.shared_bytes;
  entry.numbers = arguments.numbers;
  entry.structures = arguments.structures;
  tracer.look_before(kernel->name);
}

void before_launch(const Call& call) {
  const bool is_cooperative = call.name != "cuLaunchKernel";
  cuda::LaunchArguments launch{};
  std::memcpy(&launch, call.arguments,
              is_cooperative ? offsetof(cuda::LaunchArguments, extra) : sizeof launch);
  launch.stream = call.stream_from(launch.stream);
  begin_kernel(call, launch, [launch, is_cooperative] {
    const auto& [grid, block, shared_bytes] = launch.shape;
    if (is_cooperative) {
      return driver().launch_cooperative(launch.function, grid[0], grid[1], grid[2], block[0],
                                         block[1], block[2], shared_bytes, launch.stream,
                                         launch.parameters);
    }
    return driver().launch(launch.function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                           shared_bytes, launch.stream, launch.parameters, launch.extra);
  });
}

void before_configured_launch(const Call& call) {
  const auto given = call.at<cuda::ConfiguredLaunchArguments>(0);
  const auto launch =
      call.is_per_thread ? driver().launch_configured_per_thread : driver().launch_configured;
  begin_kernel(
      call,
      {given.function, given.config->shape, call.stream_from(given.config->stream),
       given.parameters, given.extra},
      [=] { return launch(given.config, given.function, given.parameters, given.extra); },
      std::ranges::any_of(
          std::span(given.config->attributes, given.config->count),
          [](const auto& one) { return one.id == cuda::may_start_early && one.value[0] != 0; }));
}

void after_loading(const Call& call) {
  if (call.tracer.log.orders().relaunches) {
    call.tracer.code.keep_image(*call.at<Handle*>(0), call.at<const void*>(1));
  }
}

void after_getting_part(const Call& call) {
  if (!call.tracer.log.orders().relaunches) {
    return;
  }
  if (call.name == "cuLibraryGetModule") {
    call.tracer.code.share_image(call.at<Handle>(1), *call.at<Handle*>(0));
  } else {
    call.tracer.code.name_image(call.at<Handle>(1), call.at<const char*>(2));
  }
}

/// A variable that a kernel still uses is found again at that kernel's next launch.
void before_unloading(const Call& call) {
  Tracer& tracer = call.tracer;
  const bool is_library = call.name == "cuLibraryUnload";
  tracer.settle();
  tracer.code.forget_kernels();
  tracer.memory.remove_if([&](const Allocation& one) {
    return is_library ? one.module != nullptr : one.module == call.at<Handle>(0);
  });
}

}  // namespace

std::vector<Hook> launch_hooks() {
  return {
      {{"cuLaunchKernel", "cuLaunchCooperativeKernel"}, before_launch},
      {{"cuLaunchKernelEx"}, before_configured_launch},
      {{"cuLaunchHostFunc*", "cuStreamAddCallback"},
       [](const Call& call) { call.tracer.stray_writes.note_host_function(); }},
      {{"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary", "cuLibraryLoadData"},
       nullptr,
       after_loading},
      {{"cuModuleGetFunction", "cuLibraryGetKernel", "cuLibraryGetModule"},
       nullptr,
       after_getting_part},
      {{"cuModuleUnload", "cuLibraryUnload"}, before_unloading},
      {{"cuLaunch*"}, name_as_unobserved},
  };
}

}  // namespace ulpscope::trace
